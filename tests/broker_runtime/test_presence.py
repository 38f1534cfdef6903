"""The proof that a directory is shared, with a real second process for the other node."""

import fcntl
import os
import shutil
import subprocess
import sys
import threading

import pytest

from broker_runtime import presence
from broker_runtime.presence import Presence
from broker_runtime.shared_directory import MARKER, NODES, mark_shared
from tests.support.waiting import wait_until

OTHER_NODE = """
import fcntl, sys
with open(sys.argv[1], "a") as file:
    try:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        sys.exit()
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def shared(tmp_path):
    mark_shared(tmp_path / "shared")
    return tmp_path / "shared"


@pytest.fixture
def take_lock():
    """Returns the process that holds it, or None if it is taken."""
    started = []

    def take(directory, node_id):
        command = [sys.executable, "-IS", "-c", OTHER_NODE, directory / NODES / f"{node_id}.lock"]
        started.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        return started[-1] if started[-1].stdout.readline() else None

    yield take
    for process in started:
        process.stdin.close()
        process.stdout.close()
        process.wait()


@pytest.fixture
def watch():
    watching = []

    def start(directory, node_id="n-1", on_change=lambda: None):
        watching.append(Presence(directory, node_id, on_change))
        return watching[-1]

    yield start
    for each in watching:
        each.close()


def test_a_node_sees_those_that_hold_their_locks_and_keeps_its_own(shared, watch, take_lock):
    changed = threading.Event()
    other, node = take_lock(shared, "n-2"), watch(shared, on_change=changed.set)
    (shared / NODES / "n-3.lock").touch()
    view = node.look(60)
    assert (view.id, view.problem, view.sees) == (mark_shared(shared), "", ("n-2",))
    assert view.free_bytes > 0

    changed.clear()
    other.kill()
    other.wait()
    assert node.look(60).sees == ()
    assert changed.is_set()
    assert take_lock(shared, "n-1") is None


def test_a_copy_has_the_same_id_but_shows_nobody(shared, watch, take_lock, tmp_path):
    take_lock(shared, "n-2")
    view = watch(shutil.copytree(shared, tmp_path / "copy")).look(60)
    assert (view.id, view.sees) == (mark_shared(shared), ())


def test_a_joiner_looks_before_it_has_an_id_and_locks_once_it_has(shared, watch, take_lock):
    take_lock(shared, "n-2")
    node = watch(shared, None)
    assert node.look(60).sees == ("n-2",)
    node.become("n-1")
    node.look(60)
    assert take_lock(shared, "n-1") is None


def test_a_late_or_changed_mount_is_awaited_and_locked(shared, watch, take_lock, tmp_path):
    mount_point = tmp_path / "mount"
    mount_point.mkdir()
    node = watch(mount_point)
    view = node.look(60)
    assert (view.id, "is not mounted" in view.problem) == (None, True)
    assert list(mount_point.iterdir()) == []

    copy = shutil.copytree(shared, tmp_path / "copy")
    for mounted in (shared, copy):
        mount_point.rename(tmp_path / f"before-{mounted.name}")
        mounted.rename(mount_point)
        assert node.look(60).id == mark_shared(mount_point)
        assert take_lock(mount_point, "n-1") is None
    assert take_lock(tmp_path / "before-copy", "n-1")


def test_a_hung_mount_is_reported_without_waiting_for_it(shared, watch, monkeypatch):
    node, marker = watch(shared), shared / MARKER
    assert node.look(60).id
    text = marker.read_text()
    os.mkfifo(shared / "pipe")  # reading it blocks, as on a server that has gone
    os.link(shared / "pipe", shared / "hanging")
    (shared / "hanging").rename(marker)
    with monkeypatch.context() as patch:
        patch.setattr(presence, "HUNG_SECONDS", 0)
        node.look(0)
        with (shared / "pipe").open("w") as pipe:  # opens once the node is reading
            view = wait_until(lambda: node.view().problem and node.view(), "the hang to show")
            assert (view.id, view.problem) == (None, f"{shared} does not answer.")
            marker.unlink()
            marker.write_text(text)
            pipe.write(text)
    assert node.look(60).id


def test_a_clone_of_a_running_node_is_told_so(shared, watch, take_lock):
    take_lock(shared, "n-1")
    view = watch(shared).look(60)
    assert (view.id, "a copy of this node" in view.problem) == (None, True)


def test_locks_that_exclude_nobody_are_found_out(shared, watch, monkeypatch):
    monkeypatch.setattr(fcntl, "lockf", lambda *_: None)
    view = watch(shared).look(60)
    assert (view.id, "does not shut out a second process" in view.problem) == (None, True)


@pytest.mark.root
def test_a_root_that_cannot_give_files_away_is_found_out(shared):
    program = "import sys, broker_runtime.presence as p; p.try_out(p.Path(sys.argv[1]))"
    without_chown = ["setpriv", "--bounding-set=-chown", "--inh-caps=-chown", sys.executable]
    result = subprocess.run([*without_chown, "-c", program, shared], capture_output=True, text=True)
    assert "no_root_squash" in result.stderr
    assert sorted(path.name for path in shared.iterdir()) == [MARKER, NODES, "stores"]
