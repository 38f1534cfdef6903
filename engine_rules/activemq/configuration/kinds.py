"""The terms in which the table of permitted elements is written.

In ActiveMQ's XML two sorts of element take turns: one makes an object (a Kind), and its children
name that object's properties (each a Slot), which hold objects again.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from engine_rules.activemq.configuration.values import ValueType


@dataclass(frozen=True)
class Slot:
    kinds: tuple[str, ...]
    is_list: bool = False
    needs_target: bool = False  # each member must name a destination
    indivisible: bool = False  # with a member less, its owner would mean something else
    always_written: bool = False  # ActiveMQ fails on its absence, but not on an empty list


@dataclass(frozen=True)
class Kind:
    attributes: Mapping[str, ValueType] = field(default_factory=dict)
    slots: Mapping[str, Slot] = field(default_factory=dict)
    required: tuple[str, ...] = ()  # attributes and slots
    aim: tuple[str, ...] = ()  # the attributes and slots that say what it applies to
    unlimited_without: str | None = None  # it applies to everything if this attribute is absent


def typed(*groups: tuple[ValueType, str]) -> dict[str, ValueType]:
    return {name: value_type for value_type, names in groups for name in names.split()}


def single(kinds: str, *, indivisible: bool = False) -> Slot:
    return Slot(tuple(kinds.split()), indivisible=indivisible)


def many(kinds: str, **traits: bool) -> Slot:
    return Slot(tuple(kinds.split()), is_list=True, **traits)
