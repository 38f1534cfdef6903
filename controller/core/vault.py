"""Secrets at rest, sealed with the master key, which is kept outside the database."""

from pathlib import Path

from plumbing.errors import ActionableError
from plumbing.files import make_directory, write_atomically
from plumbing.sealing import Key, seal, unseal
from plumbing.text import decode_text


class Vault:
    def __init__(self, keys: list[Key]) -> None:
        self._keys = keys

    @classmethod
    def load(cls, path: Path) -> "Vault":
        """One key a line. The first seals; the others still open what they once sealed."""
        try:
            keys = [Key.from_text(line) for line in decode_text(path.read_bytes()).split()]
        except FileNotFoundError:
            raise ActionableError(
                f"The master key {path} is missing. Restore it from a backup: "
                "the database's secrets cannot be opened without it."
            ) from None
        except OSError as error:
            raise ActionableError(f"Cannot read the master key {path}: {error.strerror}.") from None
        except ValueError as error:
            raise ActionableError(f"The master key {path} is damaged: {error}.") from None
        if not keys:
            raise ActionableError(f"The master key {path} is empty. Restore it from a backup.")
        return cls(keys)

    @staticmethod
    def create(path: Path) -> None:
        make_directory(path.parent, 0o700)
        write_atomically(path, Key.generate().to_text() + "\n")

    def seal(self, secret: str, purpose: str) -> str:
        return seal(self._keys[0], secret, purpose)

    def open(self, sealed: str, purpose: str) -> str:
        return unseal(self._keys, sealed, purpose)
