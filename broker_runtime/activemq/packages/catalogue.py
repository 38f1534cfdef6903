"""Which builds are known: those that ship with mqplane, and those that the operator added."""

import re
from contextlib import suppress
from pathlib import Path

from broker_runtime.activemq.packages.lock_file import Jar, parse_lock
from plumbing.cache import DIRECTORY_MODE, FILE_MODE
from plumbing.errors import ActionableError
from plumbing.files import make_directory, write_atomically

LOCKS = Path(__file__).with_name("locks")

_VERSION = re.compile(r"(0|[1-9][0-9]{0,2})(\.(0|[1-9][0-9]{0,2})){2}")
# It outranks the cache's copy, which another installation may replace with a lock of its own.
_learnt: dict[tuple[Path, str], str] = {}


def shipped_builds() -> list[str]:
    return sorted(path.stem for path in LOCKS.glob("*.lock"))


def find_lock(build: str, cache: Path) -> str | None:
    if build in shipped_builds():
        return (LOCKS / f"{build}.lock").read_text()
    if (cache, build) in _learnt:
        return _learnt[cache, build]
    if _VERSION.fullmatch(build):
        with suppress(OSError, UnicodeDecodeError):
            return _added_lock(build, cache).read_text()
    return None


def lock_of(build: str, cache: Path) -> str:
    if (lock := find_lock(build, cache)) is None:
        raise ActionableError(
            f"This mqplane has no ActiveMQ build {build!r}; it has {', '.join(shipped_builds())}."
            " `mqplane engines add` adds another release of those lines."
        )
    return lock


def check_version(build: str) -> None:
    if not _VERSION.fullmatch(build):
        raise ActionableError(
            f"{build[:40]!r} is not the number of an ActiveMQ release. Give all three parts,"
            f" as in {shipped_builds()[-1]}."
        )


def jars_in(build: str, lock: str) -> list[Jar]:
    check_version(build)
    jars = parse_lock(lock, f"The lock of ActiveMQ {build}")
    if not jars or jars[0].artifact.version != build:
        raise ActionableError(f"The lock of ActiveMQ {build} does not begin with that release.")
    return jars


def learn_build(build: str, lock: str, cache: Path) -> None:
    """Know an added build from now on. A shipped one keeps its own lock."""
    if _learnt.get((cache, build)) == lock or build in shipped_builds():
        return
    jars_in(build, lock)
    _learnt[cache, build] = lock
    with suppress(OSError):  # the copy only serves other processes, and the cache may be read-only
        path = _added_lock(build, cache)
        make_directory(path.parent, DIRECTORY_MODE)
        write_atomically(path, lock, mode=FILE_MODE)


def _added_lock(build: str, cache: Path) -> Path:
    return cache / "activemq" / f"{build}.lock"
