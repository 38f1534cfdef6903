import os
import time

from broker_runtime.launchers import UNUSED_SECONDS, prune_launchers
from broker_runtime.layout import NodePaths
from broker_runtime.records import Command, Rendering


def test_only_superseded_launchers_that_nobody_marks_are_removed(tmp_path):
    cache, long_ago = tmp_path / "cache", time.time() - 2 * UNUSED_SECONDS
    names = ["mq-1.0-unused", "mq-1.0-theirs", "mq-1.0-newest", "mq-2.0-only"]
    for age, name in enumerate(names):
        (directory := cache / "launchers" / name).mkdir(parents=True)
        (directory / "launcher").touch()
        for path in (directory / "launcher", directory):
            os.utime(path, (long_ago + age, long_ago + age))
    theirs, ours = NodePaths(tmp_path / "theirs"), NodePaths(tmp_path / "ours")
    used = (cache / "launchers/mq-1.0-theirs",)
    command = Command(arguments=(), environment={}, needed_files=(), shared_directories=used)
    theirs.instance("b-1").records.mkdir(parents=True)
    Rendering(inputs="", files=(), command=command).save(theirs.instance("b-1").rendering)

    prune_launchers(theirs, cache)
    prune_launchers(ours, cache)
    assert sorted(path.name for path in (cache / "launchers").iterdir()) == sorted(names[1:])
