"""The password format that the broker's login module checks."""

import hashlib


def hash_password(password: str, salt: bytes) -> str:
    """One salted round: clients that log in for every message cannot wait for a slow hash."""
    return f"sha256:{salt.hex()}:{hashlib.sha256(salt + password.encode()).hexdigest()}"
