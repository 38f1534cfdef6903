"""A document's elements, and the one way in which they are written out."""

from collections.abc import Iterator
from dataclasses import dataclass, field

CORE_NAMESPACE = "http://activemq.apache.org/schema/core"

_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})


@dataclass(frozen=True, slots=True)
class Place:
    """Where something stands in its file. The offsets are into the file's text as UTF-8."""

    line: int
    start: int = 0
    end: int = 0


@dataclass(eq=False, slots=True)
class Element:
    name: str  # without its prefix
    place: Place = Place(0)
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element"] = field(default_factory=list)
    attribute_places: dict[str, Place] = field(default_factory=dict)
    texts: list[Place] = field(default_factory=list)  # those that are more than white space
    foreign: bool = False  # in a namespace other than ActiveMQ's

    @property
    def line(self) -> int:
        return self.place.line

    def line_of(self, attribute: str) -> int:
        return self.attribute_places.get(attribute, self.place).line

    def at(self, path: str) -> list["Element"]:
        """The elements at a path such as `plugins/*`."""
        found = [self]
        for name in path.split("/"):
            found = [c for parent in found for c in parent.children if name in ("*", c.name)]
        return found

    def walk(self) -> Iterator["Element"]:
        waiting = [self]
        while waiting:
            element = waiting.pop()
            yield element
            waiting.extend(reversed(element.children))


def write_document(broker: Element) -> str:
    return "".join(_lines(broker, "", f' xmlns="{CORE_NAMESPACE}"'))


def write_elements(elements: list[Element]) -> str:
    """Equal texts mean equal settings."""
    return "".join(line for element in elements for line in _lines(element, "", ""))


def _lines(element: Element, indent: str, declaration: str) -> Iterator[str]:
    attributes = "".join(
        f' {name}="{value.translate(_ESCAPES)}"'
        for name, value in sorted(element.attributes.items())
    )
    opening = f"{indent}<{element.name}{declaration}{attributes}"
    if not element.children:
        yield f"{opening}/>\n"
        return
    yield f"{opening}>\n"
    for child in element.children:
        yield from _lines(child, f"{indent}  ", "")
    yield f"{indent}</{element.name}>\n"
