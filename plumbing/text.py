"""Reading text as people save it, and writing sizes as people read them."""

import codecs
import tomllib
from pathlib import Path
from typing import Any

from plumbing.errors import ActionableError

MAX_TOML_BYTES = 1024 * 1024

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def decode_text(raw: bytes) -> str:
    """Decode by the byte-order mark, else as UTF-8, else as Windows-1252; lines end in LF."""
    marked = next((name for mark, name in _BYTE_ORDER_MARKS if raw.startswith(mark)), None)
    try:
        text = raw.decode(marked or "utf-8")
    except UnicodeDecodeError:
        text = raw.decode(marked or "cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_TOML_BYTES + 1)
    except OSError as error:
        raise ActionableError(f"Cannot read {path}: {error.strerror}.") from error
    if len(raw) > MAX_TOML_BYTES:
        raise ActionableError(f"{path} is larger than {human_bytes(MAX_TOML_BYTES)}.")
    try:
        return tomllib.loads(decode_text(raw))
    except tomllib.TOMLDecodeError as error:
        raise ActionableError(f"{path} is not valid TOML: {error}.") from error


def human_bytes(count: float) -> str:
    for unit in ("bytes", "KiB", "MiB", "GiB"):
        if abs(count) < 1024:
            return f"{round(count, 1):g} {unit}"
        count /= 1024
    return f"{round(count, 1):g} TiB"
