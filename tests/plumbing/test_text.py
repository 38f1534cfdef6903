import pytest

from plumbing.errors import ActionableError
from plumbing.text import MAX_TOML_BYTES, decode_text, human_bytes, one_line, read_toml

MARKED = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("\ufeff", name) for name in MARKED] + [("", name) for name in [*MARKED[:3], "cp1252"]],
)
def test_decoding(mark, encoding):
    assert decode_text(f"{mark}a\r\n€\rü\n".encode(encoding)) == "a\n€\nü\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a = 1\na = 2", "line 2"),
        ("a =\u00a01".encode(), "no-break spaces"),
        (b"\x89PNG\0\0", "not valid TOML"),
        (b"#" * (MAX_TOML_BYTES + 1), "larger than 1 MiB"),
        (b"a = " + b"[" * 5000, "too deep"),
        (b"a = " + b"9" * 5000, "too long"),
    ],
    ids=["repeated key", "pasted", "binary", "large", "deep", "long number"],
)
def test_unreadable_toml(tmp_path, content, message):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(ActionableError, match=message):
        read_toml(tmp_path / "a.toml")


def test_a_directory_is_no_file(tmp_path):
    with pytest.raises(ActionableError, match="Is a directory"):
        read_toml(tmp_path)


@pytest.mark.parametrize(
    ("count", "shown"),
    [(0, "0 bytes"), (1536, "1.5 KiB"), (1024**3 - 1, "1 GiB"), (1024**5, "1024 TiB")],
)
def test_human_bytes(count, shown):
    assert human_bytes(count) == shown


def test_one_line():
    assert one_line("ü\0\n\x1b\ud800z and more", limit=6) == "ü    z..."
