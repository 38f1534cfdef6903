"""Small file systems that only this process and its children see."""

import ctypes
import errno
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plumbing.errors import ActionableError

_CLONE_NEWNS = 0x20000
_PAGE = 4096


def keep_mounts_private() -> None:
    """Call it before any thread starts."""
    if ctypes.CDLL(None, use_errno=True).unshare(_CLONE_NEWNS):
        reason = os.strerror(ctypes.get_errno())
        raise ActionableError(f"Cannot make a mount namespace, which needs root: {reason}.")
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)


@contextmanager
def small_disk(path: Path, megabytes: int) -> Iterator[Path]:
    path.mkdir(parents=True)
    options = f"size={megabytes}m,mode=711"
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "chaos", path], check=True)
    try:
        yield path
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)
        path.rmdir()


def fill(filler: Path) -> None:
    """Others write to the disk meanwhile, so the free space is measured again after each miss."""
    with filler.open("ab") as file:
        while (free := shutil.disk_usage(filler.parent).free) >= _PAGE:
            try:
                os.posix_fallocate(file.fileno(), os.fstat(file.fileno()).st_size, free)
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
