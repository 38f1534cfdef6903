"""Removing the compiled launchers that newer ones replaced and no broker has used for a month.

Installations share the cache and cannot see each other's brokers, so each node marks its own
daily. A node that was away for longer makes again what it misses.
"""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from broker_runtime.layout import NodePaths
from broker_runtime.records import Rendering
from plumbing.errors import ActionableError

UNUSED_SECONDS = 30 * 24 * 3600.0


def prune_launchers(node: NodePaths, cache: Path) -> None:
    launchers = cache / "launchers"
    ours = {path for path in _directories_in_use(node) if path.parent == launchers}
    for directory in ours:
        with suppress(OSError):
            os.utime(directory)
    with suppress(OSError):
        for directory in _superseded(launchers):
            if directory not in ours and time.time() - _last_used(directory) > UNUSED_SECONDS:
                shutil.rmtree(directory, ignore_errors=True)


def _directories_in_use(node: NodePaths) -> set[Path]:
    directories: set[Path] = set()
    for instance_id in node.instance_ids():
        with suppress(ActionableError, OSError):
            rendering = Rendering.load(node.instance(instance_id).rendering)
            if rendering is not None and rendering.command is not None:
                directories.update(rendering.command.shared_directories)
    return directories


def _superseded(launchers: Path) -> list[Path]:
    """All but the newest of each build. They are named ENGINE-BUILD-DIGEST."""
    oldest_first = sorted(filter(Path.is_dir, launchers.iterdir()), key=_made)
    newest = {path.name.rpartition("-")[0]: path for path in oldest_first}
    return [path for path in oldest_first if path not in newest.values()]


def _made(directory: Path) -> float:
    return max((file.stat().st_mtime for file in directory.iterdir()), default=0.0)


def _last_used(directory: Path) -> float:
    """A node that may not write to the cache leaves only access times."""
    reads = (file.stat().st_atime for file in directory.iterdir())
    return max([directory.stat().st_mtime, *reads])
