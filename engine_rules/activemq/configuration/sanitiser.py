"""From a <broker> as it was written to the settings that may run, and what was left out."""

import re
from dataclasses import dataclass, field, replace
from functools import cache

from engine_rules.activemq.configuration import rights
from engine_rules.activemq.configuration.bridge_uri import peers_of
from engine_rules.activemq.configuration.explanations import (
    Guesser,
    explain_attribute,
    explain_element,
)
from engine_rules.activemq.configuration.kinds import Kind, Slot
from engine_rules.activemq.configuration.permitted import (
    FIRST_LINE,
    IGNORED,
    KINDS,
    LDAP_MAP,
    RESPELT,
)
from engine_rules.activemq.configuration.permitted_policies import TARGET_AIM
from engine_rules.activemq.configuration.platform_parts import MANAGED_ATTRIBUTES
from engine_rules.activemq.configuration.tree import Element, Place
from engine_rules.activemq.configuration.values import InvalidValue
from engine_rules.configuration import BadDocument, Removal, RemovalReason, Surroundings

MAX_BRIDGES = 64


@dataclass
class Sanitised:
    broker: Element = field(default_factory=lambda: Element("broker"))  # in canonical form
    removals: list[Removal] = field(default_factory=list)
    cuts: list[Place] = field(default_factory=list)
    merged: list[Element] = field(default_factory=list)  # lists that continue an earlier one


class _Unusable(Exception):
    """The element must go as a whole. The text says why."""


def sanitise(broker: Element, surroundings: Surroundings) -> Sanitised:
    return _Sanitiser(surroundings).run(broker)


class _Sanitiser:
    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        self._engine_line = tuple(map(int, re.findall(r"[0-9]+", surroundings.build)[:2]))
        self._may_reach = cache(surroundings.may_reach)
        self._guesser = Guesser()
        self._result = Sanitised()
        self._bridges = 0
        self._tuned_protocols: set[str] = set()

    def run(self, broker: Element) -> Sanitised:
        self._result.broker = self._object(broker, needs_target=False)
        self._result.removals.sort(key=lambda removal: removal.line)
        return self._result

    def _object(self, written: Element, needs_target: bool) -> Element:
        kind = KINDS[written.name]
        if written.name == LDAP_MAP and not self._surroundings.uses_ldap:
            raise _Unusable("it needs a configuration whose authentication strategy is LDAP.")
        kept = Element(written.name, written.place, attribute_places=written.attribute_places)
        self._remove_texts(written)
        lost = self._keep_attributes(written, kind, kept) | self._keep_slots(written, kind, kept)

        present = {*kept.attributes, *(slot.name for slot in kept.children)}
        for name, why in lost.items():
            vital = name in kind.aim or (name in kind.required and name not in present)
            if vital or (kind.unlimited_without and kind.unlimited_without not in present):
                raise _Unusable(why)
        if missing := [name for name in kind.required if name not in present]:
            raise _Unusable(f"it needs {' and '.join(missing)}.")
        needs_target = needs_target or written.name == "filteredDestination"
        if needs_target and present.isdisjoint(TARGET_AIM):
            raise _Unusable('it names no queue or topic. For all queues, write queue=">".')
        if written.name == "networkConnector":
            self._admit_bridge(kept)
        elif written.name == "transportConnector":
            self._admit_tuning(kept.attributes["name"])
        return kept

    def _keep_attributes(self, written: Element, kind: Kind, kept: Element) -> dict[str, str]:
        """Returns what was lost, by the name that was probably meant, and why."""
        lost: dict[str, str] = {}
        for name, value in sorted(written.attributes.items()):
            reason, meant = RemovalReason.ATTRIBUTE, name
            if name not in kind.attributes:
                guess = None
                if name not in MANAGED_ATTRIBUTES.get(written.name, ()):
                    guess = self._guesser.guess(name, kind.attributes, written.line_of(name))
                meant, why = guess or name, explain_attribute(written.name, name, guess)
            elif self._engine_line < FIRST_LINE.get(name, ()):
                major, minor = FIRST_LINE[name]
                build = self._surroundings.build
                why = f"{name} needs ActiveMQ {major}.{minor} or later, and this is {build}."
            else:
                try:
                    spelt = kind.attributes[name].parse(value)
                except InvalidValue as problem:
                    reason, why = RemovalReason.VALUE, f"{name} {problem}."
                else:
                    if (written.name, name) not in IGNORED:
                        kept.attributes[RESPELT.get(name, name)] = spelt
                    continue
            self._remove_attribute(written, name, reason, why)
            lost.setdefault(meant, why)
        return lost

    def _keep_slots(self, written: Element, kind: Kind, kept: Element) -> dict[str, str]:
        """Returns what was lost, as `_keep_attributes` does."""
        lost: dict[str, str] = {}
        filled: dict[str, Element] = {}
        for child in written.children:
            slot = None if child.foreign else kind.slots.get(child.name)
            if slot is None:
                guess, why = self._remove_unknown(child, written.name, tuple(kind.slots))
                # A stray destination in a bridge may be one that it was meant to keep back.
                stray = written.name == "networkConnector" and child.name != "sslContext"
                lost.setdefault(kind.aim[0] if stray else guess or child.name, why)
                continue
            members, problem = self._members(child, slot)
            if problem and (slot.indivisible or child.name in kind.required):
                lost.setdefault(child.name, problem)
            earlier = filled.get(child.name)
            if members and earlier and slot.is_list:
                earlier.children += members
                self._result.merged.append(child)
            elif members:
                if earlier:
                    why = f"<{child.name}> is given again in line {child.line}, which replaces it."
                    self._remove(earlier, written.name, why)
                filled[child.name] = replace(child, attributes={}, children=members)
        for name, slot in kind.slots.items():
            if slot.always_written:
                filled.setdefault(name, Element(name, written.place))
        kept.children = [filled[name] for name in sorted(filled)]
        return lost

    def _members(self, holder: Element, slot: Slot) -> tuple[list[Element], str | None]:
        """Those that stay, and why the first of the others does not."""
        problem = None
        if holder.attributes or holder.texts:
            problem = f"<{holder.name}> only holds elements here, such as <{slot.kinds[0]}>."
            rights.refuse_if_holder_restricts(holder, problem)
            self._remove_texts(holder)
            for name in holder.attributes:
                self._remove_attribute(holder, name, RemovalReason.ATTRIBUTE, problem)
        members: list[Element] = []
        for child in holder.children:
            if child.foreign or child.name not in slot.kinds:
                _, why = self._remove_unknown(child, holder.name, slot.kinds)
            elif members and not slot.is_list:
                why = f"<{holder.name}> holds one element, and <{child.name}> is a second."
                self._remove(child, holder.name, why)
            else:
                try:
                    members.append(self._object(child, slot.needs_target))
                    continue
                except _Unusable as unusable:
                    why = f"<{child.name}> cannot be used: {unusable}"
                    self._remove(child, holder.name, why)
            problem = problem or why
        return members, problem

    def _admit_bridge(self, connector: Element) -> None:
        self._bridges += 1
        if self._bridges > MAX_BRIDGES:
            raise BadDocument(f"there are over {MAX_BRIDGES} network connectors", connector.line)
        for host, port in peers_of(connector.attributes["uri"]):
            if not self._may_reach(host, port):
                raise _Unusable(
                    f"port {port} of {host} is not one of this account's brokers. "
                    "The operator can permit it with the setting allowed_hosts."
                )

    def _admit_tuning(self, protocol: str) -> None:
        if protocol in self._tuned_protocols:
            raise _Unusable(f"an earlier one already has the name {protocol}.")
        self._tuned_protocols.add(protocol)

    def _remove_unknown(
        self, element: Element, parent: str, permitted: tuple[str, ...]
    ) -> tuple[str | None, str]:
        guess = self._guesser.guess(element.name, permitted, element.line)
        why = explain_element(element, parent, guess)
        self._remove(element, parent, why, guess)
        return guess, why

    def _remove(self, element: Element, parent: str, why: str, guess: str | None = None) -> None:
        rights.refuse_if_element_restricts(element, parent, guess or "", why)
        self._record(RemovalReason.ELEMENT, element.name, None, element.place, why)

    def _remove_attribute(
        self, element: Element, name: str, reason: RemovalReason, why: str
    ) -> None:
        rights.refuse_if_attribute_restricts(element, name, why)
        self._record(reason, element.name, name, element.attribute_places[name], why)

    def _remove_texts(self, element: Element) -> None:
        for place in element.texts:
            why = f"Text is not permitted in <{element.name}>; settings are attributes."
            self._record(RemovalReason.ELEMENT, "#text", None, place, why)

    def _record(
        self, reason: RemovalReason, element: str, attribute: str | None, place: Place, why: str
    ) -> None:
        self._result.removals.append(Removal(reason, element, attribute, place.line, why))
        self._result.cuts.append(place)
