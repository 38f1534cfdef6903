"""Which removals would let users do more than the document allows."""

import re

from engine_rules.activemq.configuration.tree import Element
from engine_rules.configuration import BadDocument

_ABOUT_RIGHTS = re.compile(r"authori[sz]", re.IGNORECASE)
# Entries only grant, so fewer are safe. The one for temporary destinations is the exception:
# without it, they are open to all.
_GRANTS = "authorizationEntries"
_TEMPORARY = re.compile(r"temp", re.IGNORECASE)
_TEMPORARY_RIGHTS = "tempDestinationAuthorizationEntry"
_HOLDERS = ("authorizationPlugin", "map", "authorizationMap", _TEMPORARY_RIGHTS)
_BEAN_NAMES = ("bean", "class", "id", "ref")


def refuse_if_element_restricts(element: Element, parent: str, guess: str, why: str) -> None:
    names = [guess]
    for part in element.walk():
        names += (part.name, *(part.attributes.get(key, "") for key in _BEAN_NAMES))
    if parent == _GRANTS:
        restricts = any(map(_TEMPORARY.search, names))
    else:
        restricts = parent in _HOLDERS or any(map(_ABOUT_RIGHTS.search, names))
    if restricts:
        raise _refusal(why, element.line)


def refuse_if_attribute_restricts(element: Element, attribute: str, why: str) -> None:
    if _ABOUT_RIGHTS.search(attribute) or attribute == "plugins":
        raise _refusal(why, element.line_of(attribute))


def refuse_if_holder_restricts(holder: Element, why: str) -> None:
    """For settings on the outer of two elements, where they have no effect."""
    if holder.name == _TEMPORARY_RIGHTS:
        raise _refusal(why, holder.line)


def _refusal(why: str, line: int) -> BadDocument:
    return BadDocument(
        f"{why} Leaving it out could give users more rights than the document does, "
        "so correct it or take it out yourself.",
        line,
    )
