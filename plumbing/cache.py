"""Changing the download cache, which installations share and brokers read under other uids."""

import errno
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from plumbing.errors import ActionableError
from plumbing.files import make_directory
from plumbing.progress import Progress, ProgressSink

DIRECTORY_MODE = 0o755
FILE_MODE = 0o644

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def changing(cache: Path, part: str, progress: ProgressSink) -> Iterator[None]:
    """Hold the lock on one part of the cache, and explain any failure to write."""
    try:
        # Private, because whoever can open a lock file can hold it.
        lock = FileLock(make_directory(cache / "locks", DIRECTORY_MODE) / part, mode=0o600)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress(Progress("waiting for another download to finish"))
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise disk_full(cache) from error
        raise ActionableError(
            f"Cannot write to {error.filename or cache}: {error.strerror or error}. "
            "Fix that, or set MQPLANE_CACHE to another directory."
        ) from error


def mentions_full_disk(output: str) -> bool:
    return any(os.strerror(code) in output for code in _NO_ROOM)


def disk_full(cache: Path) -> ActionableError:
    return ActionableError(
        f"The disk that holds {cache} is full. "
        "Free some space, or set MQPLANE_CACHE to a directory on another disk."
    )


@contextmanager
def scratch_directory(path: Path) -> Iterator[Path]:
    """A private directory, removed afterwards. Its name is fixed, so a crash leaks only one."""
    shutil.rmtree(path, ignore_errors=True)
    try:
        yield make_directory(path, 0o700)
    finally:
        shutil.rmtree(path, ignore_errors=True)


def share_read_only(tree: Path) -> None:
    """Let everyone read the tree and only its owner write, whatever modes its archives had."""
    for path in (tree, *tree.rglob("*")):
        mode = path.lstat().st_mode
        if not stat.S_ISLNK(mode):
            path.chmod(DIRECTORY_MODE if stat.S_ISDIR(mode) or mode & stat.S_IXUSR else FILE_MODE)
