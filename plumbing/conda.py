"""Installing conda-forge packages into a directory of their own."""

import json
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from plumbing.cache import (
    DIRECTORY_MODE,
    FILE_MODE,
    changing,
    disk_full,
    mentions_full_disk,
    scratch_directory,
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
    leaving_out: Sequence[str] = (),
    needed_file: Path | None = None,
    archives: Sequence[Path] = (),
) -> None:
    """Make `prefix` hold `specs`. It is ours: an unfinished or different install is replaced.

    With `archives`, those package files are installed and the network is not used. `leaving_out`
    names dependencies to do without, and so without whatever only they need.
    """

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
            "leaving_out": list(leaving_out),
            "archives": [str(path.resolve()) for path in archives],
        }
        try:
            _run_worker(request, title or ", ".join(specs), cache, progress)
            share_read_only(prefix)
            write_atomically(prefix / _MARKER, _marker_content(specs), mode=FILE_MODE)
        except BaseException:
            shutil.rmtree(prefix, ignore_errors=True)
            raise


def download_conda(
    specs: Sequence[str], directory: Path, cache: Path, progress: ProgressSink, *, title: str
) -> list[Path]:
    """Save the package files that `specs` need on this platform, for an install elsewhere."""
    with changing(cache, "conda", progress):
        make_directory(directory, DIRECTORY_MODE)
        request = {"specs": specs, "with_dependencies": True, "save_in": str(directory.resolve())}
        _run_worker(request, title, cache, progress)
    return sorted(directory.iterdir())


def _marker_content(specs: Sequence[str]) -> bytes:
    return "".join(f"{spec}\n" for spec in specs).encode()


def _run_worker(
    request: Mapping[str, object], title: str, cache: Path, progress: ProgressSink
) -> None:
    verb = "unpacking" if request.get("archives") else "downloading"
    last_words = "the installer was killed"

    def on_line(line: str) -> None:
        nonlocal last_words
        match line.split():
            case ["progress", done, total]:
                progress(Progress(f"{verb} {title}", int(done), int(total)))
            case [_, *_]:
                last_words = line

    progress(Progress(f"looking up {title}"))
    command = [sys.executable, "-P", str(_WORKER), json.dumps(request)]
    # Nothing is kept between runs, so no retry meets half a package or a remembered failure.
    with scratch_directory(cache / "conda") as downloads:
        status = run_tethered(command, os.environ, downloads, on_line)
    if status != 0:
        if mentions_full_disk(last_words):
            raise disk_full(cache)
        if request.get("archives"):
            raise ActionableError(f"Cannot unpack {title}: {last_words.rstrip('.')}.")
        raise ActionableError(
            f"Cannot get {title} from conda-forge: {last_words.rstrip('.')}. Check the network "
            "and proxy, or set MQPLANE_CONDA_CHANNEL to a mirror, and try again."
        )
