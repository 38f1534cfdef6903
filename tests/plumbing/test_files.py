import errno
import os

import pytest

from plumbing.files import make_directory, write_atomically


@pytest.fixture(autouse=True)
def _strict_umask():
    former = os.umask(0o077)
    yield
    os.umask(former)


def mode_of(path):
    return path.stat().st_mode & 0o777


def test_a_write_replaces_content_and_mode(tmp_path):
    path = tmp_path / "file"
    write_atomically(path, b"old", mode=0o644)
    assert mode_of(path) == 0o644
    write_atomically(path, "nü")
    assert (path.read_bytes(), mode_of(path)) == ("nü".encode(), 0o600)


def test_a_full_disk_leaves_the_old_content_and_no_litter(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "file"
    write_atomically(path, "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_atomically(path, "new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_only_directories_that_we_make_get_our_mode(tmp_path):
    made = make_directory(tmp_path / "parent" / "child", 0o750)
    make_directory(made, 0o777)
    assert [mode_of(path) for path in (tmp_path, made.parent, made)] == [0o700, 0o755, 0o750]


def test_a_file_is_not_taken_for_a_directory(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FileExistsError):
        make_directory(tmp_path / "file" / "child", 0o700)
