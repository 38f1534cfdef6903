"""Knowing our own processes again, even after the one that started them has died.

Each holds a lock on a file that has its pid. The kernel drops the lock when the process ends, so
a pid that is read under a held lock is never a stranger's.
"""

import fcntl
import os
import signal
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from plumbing.errors import ActionableError

_PROBE_SECONDS = 0.2  # a mere look at the lock holds it for an instant


def acquire(path: Path) -> int | None:
    """A descriptor that holds the lock, or None if a living process does."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    deadline = time.monotonic() + _PROBE_SECONDS
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                os.close(descriptor)
                return None
            time.sleep(0.01)
        else:
            break
    try:
        record(descriptor, 0)
    except OSError as error:
        os.close(descriptor)
        raise OSError(error.errno, error.strerror, str(path)) from None
    return descriptor


def record(descriptor: int, pid: int) -> None:
    # Written in place and at one length, so that it works on a full disk once the file exists.
    os.pwrite(descriptor, f"{pid:<10}\n".encode(), 0)


def holder(path: Path) -> int | None:
    """The pid of the process that holds the lock; 0 if it has not recorded one yet."""
    try:
        with path.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(file.read().strip() or 0)
    except FileNotFoundError:
        pass
    return None


def stop(paths: Iterable[Path], first: signal.Signals, grace_seconds: float) -> bool:
    """Signal the holders and wait; kill those that linger. Returns whether there were any."""
    running = [path for path in paths if holder(path) is not None]
    found = bool(running)
    for number, seconds in ((first, grace_seconds), (signal.SIGKILL, 10.0)):
        deadline = time.monotonic() + seconds
        signalled = set()
        while running and time.monotonic() < deadline:
            for pid in filter(None, map(holder, running)):
                if pid not in signalled:
                    signalled.add(pid)
                    with suppress(ProcessLookupError):
                        os.kill(pid, number)
            time.sleep(0.02)
            running = [path for path in running if holder(path) is not None]
    if running:
        raise ActionableError(f"The process that holds {running[0]} did not end, even on SIGKILL.")
    return found
