import os

import pytest

from broker_runtime.tree_copy import allocated_bytes, copy_tree
from plumbing.errors import ActionableError
from tests.broker_runtime.specs import MIB


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source/journal").mkdir(parents=True)
    return tmp_path / "source"


def steps(source):
    return copy_tree(source, source.with_name("copy"), lambda name: name != "left-out")


def copied(source):
    list(steps(source))
    return source.with_name("copy")


def test_holes_stay_holes(source):
    with (source / "journal/1").open("wb") as file:
        file.write(b"head")
        file.seek(8 * MIB)
        file.write(b"middle")
        file.truncate(16 * MIB)
    copy = copied(source)
    assert (copy / "journal/1").read_bytes() == (source / "journal/1").read_bytes()
    assert allocated_bytes(copy) <= allocated_bytes(source)


def test_links_are_not_followed_and_pipes_are_not_opened(source, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/key").write_bytes(os.urandom(MIB))
    (source / "journal/to-directory").symlink_to(tmp_path / "private")
    (source / "journal/to-file").symlink_to(tmp_path / "private/key")
    os.mkfifo(source / "journal/pipe")
    (source / "left-out").touch()
    copy = copied(source)
    assert [path.name for path in copy.iterdir()] == ["journal"]
    kinds = {path.name: path.is_symlink() for path in (copy / "journal").iterdir()}
    assert kinds == {"to-directory": True, "to-file": True}
    assert allocated_bytes(source) < MIB


def test_a_second_run_keeps_whole_files_and_mends_the_rest(source):
    for name in "12":
        (source / "journal" / name).write_bytes(os.urandom(2 * MIB))
    copy, abandoned = source.with_name("copy"), steps(source)
    while not (copy / "journal/2").exists():
        next(abandoned)
    abandoned.close()
    finished = (copy / "journal/1").stat().st_ctime_ns
    copied(source)
    assert (copy / "journal/1").stat().st_ctime_ns == finished
    assert (copy / "journal/2").read_bytes() == (source / "journal/2").read_bytes()


def test_endless_nesting_is_refused(source):
    source.joinpath(*"d" * 40).mkdir(parents=True)
    with pytest.raises(ActionableError, match="nests directories"):
        copied(source)


@pytest.mark.root
def test_owners_and_modes_are_kept_but_not_set_uid(source):
    (source / "journal/1").touch()
    for name in ("journal", "journal/1"):
        os.chown(source / name, 59001, 59002)
        (source / name).chmod(0o4750)
    copy = copied(source)
    for status in ((copy / "journal").stat(), (copy / "journal/1").stat()):
        assert (status.st_uid, status.st_gid, status.st_mode & 0o7777) == (59001, 59002, 0o750)
