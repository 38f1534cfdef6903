"""Java's properties files, and Spring's ${placeholders} that refer to them."""

import re
from collections.abc import Iterator, Mapping

from engine_rules.activemq.configuration.decoding import decode
from engine_rules.activemq.configuration.values import MAX_VALUE_LENGTH
from engine_rules.configuration import MAX_DOCUMENT_BYTES, BadDocument

_SPACE = " \t\f"
_ENTRY = re.compile(r"((?:\\.|[^\\=: \t\f])*+)[ \t\f]*+[=:]?[ \t\f]*+(.*)", re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_PLACEHOLDER = re.compile(r"\$\{([^${}:]*+)(?::([^${}]*+))?\}")
_MAX_INDIRECTIONS = 8


def read_properties(name: str, data: bytes) -> dict[str, str]:
    if len(data) > MAX_DOCUMENT_BYTES:
        raise BadDocument(f"{name} has more than {MAX_DOCUMENT_BYTES:,} bytes")
    try:
        text = decode(data)[0].removeprefix("\ufeff")
    except BadDocument as problem:
        raise BadDocument(f"{name}, {problem}") from None
    entries = (_ENTRY.fullmatch(line) for line in _logical_lines(text))
    return {_unescape(entry[1]): _unescape(entry[2]) for entry in entries if entry}


def resolve(value: str, properties: Mapping[str, str]) -> str:
    """A placeholder that the properties do not give stays as it is."""
    for _ in range(_MAX_INDIRECTIONS):
        pieces, position, length = [], 0, len(value)
        for placeholder in _PLACEHOLDER.finditer(value):
            default = placeholder[0] if placeholder[2] is None else placeholder[2]
            replacement = properties.get(placeholder[1], default)
            pieces += [value[position : placeholder.start()], replacement]
            position = placeholder.end()
            length += len(replacement) - len(placeholder[0])
        if length > MAX_VALUE_LENGTH:
            break
        previous, value = value, "".join(pieces) + value[position:]
        if value == previous:
            break
    return value


def is_encrypted(value: str) -> bool:
    return value.strip().startswith("ENC(")


def _logical_lines(text: str) -> Iterator[str]:
    parts: list[str] = []
    for natural in re.split(r"\r\n?|\n", text):
        line = natural.lstrip(_SPACE)
        if not parts and (not line or line[0] in "#!"):
            continue
        continues = (len(line) - len(line.rstrip("\\"))) % 2 == 1
        parts.append(line[:-1] if continues else line)
        if not continues:
            yield "".join(parts)
            parts = []
    if parts:
        yield "".join(parts)


def _unescape(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)

    # Java writes a character beyond 16 bits as two escapes.
    halves = _ESCAPE.sub(character, text).encode("utf-16-le", "surrogatepass")
    return halves.decode("utf-16-le", "replace")
