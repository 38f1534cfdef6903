"""Installing conda-forge packages into a directory of their own."""

import json
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from plumbing.cache import (
    DIRECTORY_MODE,
    FILE_MODE,
    changing,
    disk_full,
    mentions_full_disk,
    share_read_only,
)
from plumbing.errors import ActionableError
from plumbing.files import make_directory, write_atomically
from plumbing.progress import Progress, ProgressSink
from plumbing.tethered import run_tethered

_MARKER = ".installed"
_WORKER = Path(__file__).with_name("conda_worker.py")


def is_complete(prefix: Path, specs: Sequence[str]) -> bool:
    try:
        return (prefix / _MARKER).read_bytes() == _marker_content(specs)
    except OSError:
        return False


def install_conda(
    specs: Sequence[str],
    prefix: Path,
    cache: Path,
    progress: ProgressSink,
    *,
    title: str | None = None,
    with_dependencies: bool = True,
    needed_file: Path | None = None,
) -> None:
    """Make `prefix` hold `specs`. It is ours: an unfinished or different install is replaced."""

    def is_ready() -> bool:
        return is_complete(prefix, specs) and (needed_file is None or needed_file.exists())

    if is_ready():
        return
    with changing(cache, "conda", progress):
        if is_ready():
            return
        # Packages have their prefix written into them, so they cannot be staged elsewhere.
        (prefix / _MARKER).unlink(missing_ok=True)
        shutil.rmtree(prefix, ignore_errors=True)
        make_directory(prefix, DIRECTORY_MODE)
        request = {
            "specs": list(specs),
            "prefix": str(prefix.resolve()),
            "with_dependencies": with_dependencies,
        }
        try:
            _run_worker(request, title or ", ".join(specs), cache, progress)
            share_read_only(prefix)
            write_atomically(prefix / _MARKER, _marker_content(specs), mode=FILE_MODE)
        except BaseException:
            shutil.rmtree(prefix, ignore_errors=True)
            raise


def _marker_content(specs: Sequence[str]) -> bytes:
    return "".join(f"{spec}\n" for spec in specs).encode()


def _run_worker(
    request: dict[str, object], title: str, cache: Path, progress: ProgressSink
) -> None:
    last_words = "the installer was killed"

    def on_line(line: str) -> None:
        nonlocal last_words
        match line.split():
            case ["progress", done, total]:
                progress(Progress(f"downloading {title}", int(done), int(total)))
            case [_, *_]:
                last_words = line

    progress(Progress(f"looking up {title}"))
    downloads = make_directory(cache / "conda", DIRECTORY_MODE)
    command = [sys.executable, "-P", str(_WORKER), json.dumps(request)]
    if run_tethered(command, os.environ, downloads, on_line) != 0:
        if mentions_full_disk(last_words):
            raise disk_full(cache)
        raise ActionableError(
            f"Cannot get {title} from conda-forge: {last_words.rstrip('.')}. Check the network "
            "and proxy, or set MQPLANE_CONDA_CHANNEL to a mirror, and try again."
        )
