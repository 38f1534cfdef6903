"""Where an installed home keeps the certificates of the API and Redis, and their authorities."""

import re
from pathlib import Path

from plumbing.files import make_directory, write_atomically

_CERTIFICATE = re.compile(r"(?s)-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----")


def authorities_file(home: Path) -> Path:
    """Apart from the brokers' `ca.pem`, which changes when their CA is replaced."""
    return home / "tls" / "ca.pem"


def served_file(home: Path, service: str) -> Path:
    """The chain and its key are one file, so that a renewal replaces both or neither."""
    return home / "tls" / f"{service}.pem"


def trust(home: Path, ca_pem: str) -> None:
    """Earlier authorities stay, for the service that has not been renewed yet."""
    path = authorities_file(home)
    make_directory(path.parent, 0o755)
    if found := _CERTIFICATE.findall((path.read_text() if path.exists() else "") + ca_pem):
        write_atomically(path, "\n".join(dict.fromkeys(found)) + "\n", mode=0o644)
