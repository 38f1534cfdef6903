"""XML into elements that know their place in the user's own file."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from xml.parsers import expat

from engine_rules.activemq.configuration.decoding import decode, encode
from engine_rules.activemq.configuration.tree import CORE_NAMESPACE, Element, Place
from engine_rules.configuration import MAX_DOCUMENT_BYTES, BadDocument

MAX_DEPTH = 32
MAX_NAME_LENGTH = 200

_SCHEMA_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance"
_SCHEMA_HINTS = ("schemaLocation", "noNamespaceSchemaLocation")
_LEAD = re.compile(rb"(?:\xef\xbb\xbf|[ \t\r\n])*+")
_LINE_END = re.compile(rb"\r\n?|\n")
# Expat gives no place for an attribute. These run only on a tag that it has accepted.
_TAG_NAME = re.compile(rb"<[^\s/>]++")
_ATTRIBUTE = re.compile(rb"\s++([^\s=]++)\s*+=\s*+(?:\"[^\"]*+\"|'[^']*+')")
_REST_OF_LINE = re.compile(rb"[ \t]*+(?:\r\n?|\n)")
_HINTS = {
    expat.errors.XML_ERROR_INVALID_TOKEN: (
        "this character cannot stand here (in a value, write & as &amp; and < as &lt;)"
    ),
    expat.errors.XML_ERROR_UNDEFINED_ENTITY: "entities are not permitted; write the character",
    expat.errors.XML_ERROR_MISPLACED_XML_PI: "nothing may come before the <?xml ...?> declaration",
}


@dataclass(frozen=True)
class Source:
    root: Element
    utf8: bytes
    encoding: str

    def without(self, cuts: Iterable[Place]) -> bytes:
        """The file as it was saved, less these parts and the lines that they leave empty."""
        kept = bytearray()
        position = 0
        for cut in sorted(cuts, key=lambda place: (place.start, -place.end)):
            if cut.end <= position:
                continue
            before = self.utf8[position : cut.start]
            position = cut.end
            unindented = before.rstrip(b" \t")
            starts_line = (unindented or kept).endswith((b"\n", b"\r"))
            if starts_line and (rest := _REST_OF_LINE.match(self.utf8, position)):
                before, position = unindented, rest.end()
            kept += before
        return encode((kept + self.utf8[position:]).decode(), self.encoding)


def read_file(data: bytes) -> Source:
    if len(data) > MAX_DOCUMENT_BYTES:
        raise BadDocument(
            f"the document has {len(data):,} bytes, and the limit is {MAX_DOCUMENT_BYTES:,}"
        )
    text, encoding = decode(data)
    utf8 = text.encode()
    return Source(_Reader(utf8).read(), utf8, encoding)


def read_text(text: str) -> Element:
    return _Reader(text.encode(errors="surrogatepass")).read()


class _Reader:
    """Resolves prefixes itself: Expat would copy a long namespace into every name."""

    def __init__(self, utf8: bytes) -> None:
        self._utf8 = utf8
        self._lead = _end_of(_LEAD, utf8, 0)
        self._line_starts = [0, *(end.end() for end in _LINE_END.finditer(utf8))]
        self._document = Element("")
        self._open = [self._document]
        self._namespaces: defaultdict[str, list[str]] = defaultdict(list)
        self._declared: list[list[str]] = []
        self._text_start: int | None = None
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        parser.StartCdataSectionHandler = self._start_text
        parser.CommentHandler = parser.ProcessingInstructionHandler = self._end_text

    def read(self) -> Element:
        if self._lead == len(self._utf8):
            raise BadDocument("the document is empty", 1)
        try:
            self._parser.Parse(self._utf8[self._lead :], True)
        except expat.ExpatError as error:
            offset = self._lead + max(self._parser.ErrorByteIndex, 0)
            raise self._refusal(f"malformed XML: {self._explain(error)}", offset) from None
        return self._document.children[0]

    def _explain(self, error: expat.ExpatError) -> str:
        cause = expat.errors.messages[error.code]
        unclosed = (expat.errors.XML_ERROR_TAG_MISMATCH, expat.errors.XML_ERROR_NO_ELEMENTS)
        if cause in unclosed and len(self._open) > 1:
            return f"<{self._open[-1].name}> of line {self._open[-1].line} is not closed"
        return _HINTS.get(cause, cause)

    def _refusal(self, reason: str, offset: int) -> BadDocument:
        line = self._line(offset)
        before = self._utf8[self._line_starts[line - 1] : offset].decode(errors="replace")
        return BadDocument(reason, line, len(before.removeprefix("\ufeff")) + 1)

    def _line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def _offset(self) -> int:
        return self._lead + self._parser.CurrentByteIndex

    def _refuse_doctype(self, *_: object) -> None:
        start = self._utf8.rfind(b"<!DOCTYPE", 0, self._offset())
        raise self._refusal("DTDs and entities are not permitted; take out <!DOCTYPE>", start)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._end_text()
        start = self._offset()
        if len(self._open) > MAX_DEPTH:
            raise self._refusal(f"elements are nested more than {MAX_DEPTH} deep", start)
        if any(len(name) > MAX_NAME_LENGTH for name in (tag, *attributes)):
            raise self._refusal(f"a name has more than {MAX_NAME_LENGTH} characters", start)
        declarations = [name for name in attributes if name == "xmlns" or name[:6] == "xmlns:"]
        for name in declarations:
            self._namespaces[name[6:]].append(attributes[name])
        self._declared.append(declarations)

        prefix, _, name = tag.rpartition(":")
        namespace = self._namespace(prefix)
        if prefix and not namespace:
            raise self._refusal(f"malformed XML: the prefix {prefix} is not declared", start)
        element = Element(name, foreign=namespace not in ("", CORE_NAMESPACE))
        position = _end_of(_TAG_NAME, self._utf8, start)
        for name, value in attributes.items():
            found = _ATTRIBUTE.match(self._utf8, position)
            assert found
            if self._is_setting(name):
                element.attributes[name] = value
                place = Place(self._line(found.start(1)), position, found.end())
                element.attribute_places[name] = place
            position = found.end()
        element.place = Place(self._line(start), start, self._utf8.index(b">", position) + 1)
        self._open[-1].children.append(element)
        self._open.append(element)

    def _end(self, _: str) -> None:
        self._end_text()
        element = self._open.pop()
        if not self._utf8.endswith(b"/>", 0, element.place.end):
            end = self._utf8.index(b">", self._offset()) + 1
            element.place = Place(element.line, element.place.start, end)
        for name in self._declared.pop():
            self._namespaces[name[6:]].pop()

    def _namespace(self, prefix: str) -> str:
        scopes = self._namespaces.get(prefix)
        return scopes[-1] if scopes else ""

    def _is_setting(self, attribute: str) -> bool:
        prefix, _, name = attribute.rpartition(":")
        if attribute == "xmlns" or prefix == "xmlns":
            return False
        return not (name in _SCHEMA_HINTS and self._namespace(prefix) == _SCHEMA_INSTANCE)

    def _characters(self, text: str) -> None:
        if text.strip(" \t\r\n"):
            self._start_text()

    def _start_text(self) -> None:
        if self._text_start is None:
            self._text_start = self._offset()

    def _end_text(self, *_: object) -> None:
        if self._text_start is None:
            return
        text = self._utf8[self._text_start : self._offset()]
        start = self._text_start + len(text) - len(text.lstrip())
        end = self._text_start + len(text.rstrip())
        self._open[-1].texts.append(Place(self._line(start), start, end))
        self._text_start = None


def _end_of(pattern: re.Pattern[bytes], utf8: bytes, start: int) -> int:
    found = pattern.match(utf8, start)
    return found.end() if found else start
