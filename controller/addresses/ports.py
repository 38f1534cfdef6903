"""The ports of stable addresses, which are the same on every machine."""

from sqlalchemy.orm import Session


def stable_ports(db: Session) -> set[int]:
    return set()
