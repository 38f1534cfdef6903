"""The types of attributes. Each gives a value's one spelling, or raises InvalidValue.

No message repeats a value, which may be a secret in the wrong place.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

MAX_VALUE_LENGTH = 8192

_UNITS = {"g": 1024**3, "m": 1024**2, "k": 1024, "": 1}
_SIZE = re.compile(r"([0-9]{1,19}) *([kmg]?)b?", re.ASCII | re.IGNORECASE)
_DECIMAL = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_QUALIFIER = re.compile(r"^(temp-)?(queue|topic)://")
# The part of regular expressions that Python and Java read alike.
_PLAIN_REGEX = re.compile(
    r"(\\[.dwDW$*+?()|-]|\[\^?(\w-\w|[\w.])++-?\]|\{\d{1,3}(,\d{0,3})?\}"
    r"|\((?!\?)|[\w.*+?|)^$:/>-]){1,200}+",
    re.ASCII,
)


class InvalidValue(ValueError):
    """Its text completes a sentence that starts with the attribute's name."""


@dataclass(frozen=True)
class ValueType:
    spell: Callable[[str], str]
    java_type: str = "String"  # of the setter that gets it

    def parse(self, value: str) -> str:
        if len(value) > MAX_VALUE_LENGTH:
            raise InvalidValue(f"has more than {MAX_VALUE_LENGTH} characters")
        value = re.sub(r"[\t\r\n]", " ", value).strip(" ")
        if "#{" in value or "${" in value:
            raise InvalidValue("holds an expression or a variable; write the value itself")
        if value.startswith("#"):
            raise InvalidValue("starts with #, which refers to a Spring bean")
        if _CONTROL.search(value):
            raise InvalidValue("holds a control character")
        return self.spell(value)


def whole(low: int, high: int, java_type: str = "int") -> ValueType:
    def spell(value: str) -> str:
        if not re.fullmatch(r"[+-]?[0-9]{1,20}", value) or not low <= int(value) <= high:
            raise InvalidValue(f"must be a whole number from {low} to {high}")
        return str(int(value))

    return ValueType(spell, java_type)


def one_of(*choices: str) -> ValueType:
    def spell(value: str) -> str:
        if value.lower() not in choices:
            raise InvalidValue(f"must be one of {', '.join(choices)}")
        return value.lower()

    return ValueType(spell)


def matching(pattern: str, description: str) -> ValueType:
    compiled = re.compile(pattern)

    def spell(value: str) -> str:
        if not compiled.fullmatch(value):
            raise InvalidValue(f"must be {description}")
        return value

    return ValueType(spell)


def size_in_bytes(value: str) -> int:
    size = _SIZE.fullmatch(value)
    if not size or (total := int(size[1]) * _UNITS[size[2].lower()]) >= 2**63:
        raise InvalidValue("must be a whole number of bytes, kb, mb or gb, such as 64 mb")
    return total


def _size(value: str) -> str:
    total = size_in_bytes(value)
    unit = next(unit for unit, factor in _UNITS.items() if total % factor == 0)
    return f"{total // _UNITS[unit]}{unit}b" if total and unit else str(total)


def _flag(truths: tuple[str, ...], falsehoods: tuple[str, ...]) -> ValueType:
    def spell(value: str) -> str:
        if value.lower() not in truths + falsehoods:
            raise InvalidValue("must be true or false")
        return "true" if value.lower() in truths else "false"

    return ValueType(spell, "boolean")


def _decimal(value: str) -> str:
    if not _DECIMAL.fullmatch(value) or not math.isfinite(float(value)):
        raise InvalidValue("must be a number, such as 1.5")
    return repr(float(value))


def _destination(value: str) -> str:
    if "?" in value:
        raise InvalidValue("may not carry ?options")
    names = [name.strip(" ") for name in value.split(",") if name.strip(" ")]
    if not names or not all(_QUALIFIER.sub("", name).strip(" ") for name in names):
        raise InvalidValue("must name a destination")
    return value


def _regexes(value: str) -> str:
    problem = InvalidValue("must be names or plain regular expressions, with spaces between")
    for pattern in value.split(" "):
        if pattern and not _PLAIN_REGEX.fullmatch(pattern):
            raise problem
        try:
            re.compile(pattern)
        except re.error:
            raise problem from None
    return value


FLAG = _flag(("true", "yes", "on", "1"), ("false", "no", "off", "0"))
STRICT_FLAG = _flag(("true",), ("false",))  # ActiveMQ reads a few with an editor of its own
SHORT = whole(-(2**15), 2**15 - 1, "short")
INT = whole(-(2**31), 2**31 - 1)
COUNT = whole(0, 2**31 - 1)
POSITIVE = whole(1, 2**31 - 1)
LONG = whole(-(2**63), 2**63 - 1, "long")
PERIOD = whole(1, 2**63 - 1, "long")
DECIMAL = ValueType(_decimal, "double")
SIZE = ValueType(_size, "long")
TEXT = ValueType(str)
DESTINATION = ValueType(_destination)
REGEXES = ValueType(_regexes)
# ActiveMQ pastes these into destinations' names and, unquoted, into a regular expression.
AFFIX = matching(r"[\w.*>:/@~ -]*", "letters, digits and . * > : / @ ~ _ -")
NAME = matching(r"[^\\]{1,200}", "a name of 1 to 200 characters, without a backslash")
