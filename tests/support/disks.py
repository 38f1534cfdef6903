"""Filling a small disk that the test mounted."""

import errno
import os
import shutil

_PAGE = 4096


def fill(filler, leaving=0):
    """Others write to the disk meanwhile, so the free space is measured again after each miss."""
    with filler.open("ab") as file:
        while (excess := shutil.disk_usage(filler.parent).free - leaving) >= _PAGE:
            try:
                os.posix_fallocate(file.fileno(), os.fstat(file.fileno()).st_size, excess)
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
