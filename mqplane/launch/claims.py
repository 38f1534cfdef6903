"""Gives each installation on a machine its own block of ports and uids, even while it is stopped.

A claim is a file in a directory that every user shares, and names the home that holds it.
"""

import fcntl
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from plumbing.errors import ActionableError

CLAIMS_DIRECTORY = Path("/var/tmp")  # unlike /tmp, it outlives a reboot
BLOCKS = 22  # the last ends below 32768, where the kernel's own ephemeral ports begin
_BLOCK_SIZE = 1000
_FIRST_PORT = 10_000
_FIRST_UID = 1_900_000_000  # in a range that neither distributions nor systemd hand out


@dataclass(frozen=True)
class Block:
    number: int

    @property
    def port_range(self) -> str:
        first = _FIRST_PORT + self.number * _BLOCK_SIZE
        return f"{first}-{first + _BLOCK_SIZE - 1}"

    @property
    def first_uid(self) -> int:
        return _FIRST_UID + self.number * 100 * _BLOCK_SIZE


def claim_block(home: Path, held: int | None, directory: Path = CLAIMS_DIRECTORY) -> Block:
    """The block that `home` had if it still can, else an unused one, else an abandoned one."""
    lock = os.open(directory, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        paths = [directory / f"mqplane-block-{number}" for number in range(BLOCKS)]
        holders = [_holder(path) for path in paths]

        def preference(number: int) -> tuple[bool, bool, bool]:
            return number != held, holders[number] != home, os.path.lexists(paths[number])

        for number in sorted(range(BLOCKS), key=preference):
            holder = holders[number]
            if holder == home:
                return Block(number)
            if (holder is None or _is_gone(holder)) and _take(paths[number], home):
                return Block(number)
    finally:
        os.close(lock)
    raise ActionableError(
        f"Other installations hold all {BLOCKS} blocks of ports (see {directory}/mqplane-block-*). "
        "Uninstall one, or set both MQPLANE_PORT_RANGE and MQPLANE_FIRST_UID."
    )


def refresh_claim(home: Path, directory: Path = CLAIMS_DIRECTORY) -> None:
    """Cleaners of temporary directories go by age."""
    for path in directory.glob("mqplane-block-*"):
        if _holder(path) == home:
            with suppress(OSError):
                os.utime(path, follow_symlinks=False)


def _holder(path: Path) -> Path | None:
    try:
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            return Path(json.loads(file.read(8192))["home"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _is_gone(home: Path) -> bool:
    try:
        home.stat()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return True
    except OSError:
        pass  # another user's, which we may not look at
    return False


def _take(path: Path, home: Path) -> bool:
    try:
        path.unlink(missing_ok=True)
    except (PermissionError, IsADirectoryError):
        return False
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL), "w") as file:
        os.fchmod(file.fileno(), 0o644)
        json.dump({"version": 1, "home": str(home)}, file)
    return True
