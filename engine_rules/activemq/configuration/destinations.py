"""Destinations' names and wildcards, and the entry of a map that a destination gets."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, islice
from typing import NamedTuple

from engine_rules.activemq.configuration.tree import Element

_INDEXED_DEPTH = 8
_MAX_CANDIDATES = 64  # keeps a look-up's cost fixed; only contrived maps have more


class Target(NamedTuple):
    sort: str  # queue, topic, tempQueue or tempTopic
    path: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.sort} {'.'.join(self.path)[:100]}"

    @property
    def is_wild(self) -> bool:
        return "*" in self.path or ">" in self.path

    def covers(self, other: "Target") -> bool:
        if self.sort != other.sort:
            return False
        for depth, step in enumerate(self.path):
            if step == ">":
                return True
            if depth == len(other.path) or other.path[depth] == ">":
                return False
            if step not in ("*", other.path[depth]):
                return False
        return len(self.path) == len(other.path)

    def overlaps(self, other: "Target") -> bool:
        if self.sort != other.sort:
            return False
        for mine, theirs in zip(self.path, other.path, strict=False):
            if ">" in (mine, theirs):
                return True
            if mine != theirs and "*" not in (mine, theirs):
                return False
        shared = min(len(self.path), len(other.path))
        return (self.path[shared:] + other.path[shared:])[:1] in ((), (">",))


def named_by(destination: Element) -> list[Target]:
    """Of a <queue>, a <topic> and their like."""
    return _split(destination.name, destination.attributes.get("physicalName", ""))


def targets_of(entry: Element) -> list[Target]:
    """Spring sets attributes in order of name, then children, and the last destination wins."""
    if inner := entry.at("destination/*"):
        return named_by(inner[0])
    for sort in ("topic", "tempTopic", "tempQueue", "queue"):
        if sort in entry.attributes:
            return _split(sort, ">" if sort.startswith("temp") else entry.attributes[sort])
    return []


def _split(sort: str, names: str) -> list[Target]:
    distinct = dict.fromkeys(name.strip() for name in names.split(","))
    return [Target(sort, tuple(name.split("."))) for name in distinct if name]


class PolicyIndex:
    def __init__(self, broker: Element) -> None:
        self.listed = broker.at("destinationPolicy/policyMap/policyEntries/policyEntry")
        self.defaults = broker.at("destinationPolicy/policyMap/defaultEntry/policyEntry")
        self.by_target: dict[Target, list[Element]] = {}
        self._wild_by_stem: defaultdict[Target, list[Target]] = defaultdict(list)
        for entry in self.listed:
            for target in targets_of(entry):
                self.by_target.setdefault(target, []).append(entry)
        for target in self.by_target:
            if target.is_wild:
                stem = next(depth for depth, step in enumerate(target.path) if step in ("*", ">"))
                key = Target(target.sort, target.path[: min(stem, _INDEXED_DEPTH)])
                self._wild_by_stem[key].append(target)

    def entry_for(self, destination: Target) -> Element | None:
        """The most specific one."""
        if destination in self.by_target:
            return self.by_target[destination][0]
        stems = (
            Target(destination.sort, destination.path[:depth])
            for depth in range(min(len(destination.path), _INDEXED_DEPTH), -1, -1)
        )
        candidates = chain.from_iterable(self._wild_by_stem.get(stem, ()) for stem in stems)
        covering = [t for t in islice(candidates, _MAX_CANDIDATES) if t.covers(destination)]
        if covering:
            return self.by_target[narrowest(covering)][0]
        return self.defaults[0] if self.defaults else None


def narrowest(targets: Iterable[Target]) -> Target:
    remaining = iter(targets)
    best = next(remaining)
    for target in remaining:
        if best.covers(target):
            best = target
    return best


def declared_by_entry(broker: Element, policies: PolicyIndex) -> dict[Element, dict[Target, int]]:
    """The destinations in <destinations>, with their lines, under the policy that each gets."""
    declared: dict[Element, dict[Target, int]] = {}
    for element in broker.at("destinations/*"):
        for destination in named_by(element):
            if entry := policies.entry_for(destination):
                declared.setdefault(entry, {}).setdefault(destination, element.line)
    return declared
