"""Turns a network's shape and members into one-way links, as pure functions of brokers' names."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import permutations

from controller.core.schemas import Conflict, Invalid

MAX_MEMBERS = 20

Arrow = tuple[str, str]  # messages go from the first to the second


class Shape(StrEnum):
    MESH = "mesh"
    HUB_AND_SPOKE = "hub-and-spoke"
    CONCENTRATOR = "concentrator"
    LINKS = "links"

    @property
    def has_centres(self) -> bool:
        return self in (Shape.HUB_AND_SPOKE, Shape.CONCENTRATOR)


@dataclass(frozen=True)
class Layout:
    shape: Shape
    members: frozenset[str]
    centres: frozenset[str] = frozenset()
    links: frozenset[Arrow] = frozenset()  # only for the shape `links`
    leaving: frozenset[str] = frozenset()

    @property
    def staying(self) -> frozenset[str]:
        return self.members - self.leaving

    @property
    def arrows(self) -> frozenset[Arrow]:
        """What the shape asks for, as if no member were leaving."""
        return frozenset(arrow for arrow in permutations(self.members, 2) if self._asks_for(arrow))

    def _asks_for(self, arrow: Arrow) -> bool:
        source, target = arrow
        match self.shape:
            case Shape.MESH:
                return True
            case Shape.HUB_AND_SPOKE:
                return source in self.centres or target in self.centres
            case Shape.CONCENTRATOR:
                return target in self.centres
            case Shape.LINKS:
                return arrow in self.links

    def without(self, gone: Collection[str]) -> "Layout":
        return replace(
            self,
            members=self.members.difference(gone),
            centres=self.centres.difference(gone),
            links=frozenset(link for link in self.links if set(link).isdisjoint(gone)),
            leaving=self.leaving.difference(gone),
        )


@dataclass(frozen=True)
class Plan:
    arrows: frozenset[Arrow]
    drains: frozenset[Arrow]  # one for each member that leaves
    hops: int


def plan(layout: Layout, draining: Collection[Arrow] = (), down: Collection[str] = ()) -> Plan:
    """Nothing flows into a member that leaves, and all of its queues flow to one heir.

    An heir that serves comes first, and then the one that it is `draining` to already.
    """
    drains = set()
    for leaver in sorted(layout.leaving):
        ranked = [
            (heir in down, (leaver, heir) not in draining, heir not in layout.centres, heir)
            for heir in _heirs(layout, leaver)
        ]
        drains.add((leaver, min(ranked)[-1]))
    arrows = frozenset(arrow for arrow in layout.arrows if arrow[1] in layout.staying) | drains
    # Every link gets the longest route, because a route is as short as its strictest link.
    lengths = (n for member in layout.members for n in distances(arrows, member).values())
    return Plan(arrows, frozenset(drains), hops=max(1, *lengths))


def distances(arrows: Collection[Arrow], start: str) -> dict[str, int]:
    """The fewest links from `start` to each broker that it can reach, itself included."""
    found, frontier, length = {start: 0}, {start}, 0
    while frontier:
        length += 1
        frontier = {end for begin, end in arrows if begin in frontier and end not in found}
        found |= dict.fromkeys(frontier, length)
    return found


def _heirs(layout: Layout, leaver: str) -> list[str]:
    """The neighbours from which its messages can still reach every consumer that they could."""
    before, after = layout.arrows, layout.without(layout.leaving).arrows
    reached = layout.staying.intersection(distances(before, leaver))
    heirs = [
        heir
        for heir in layout.staying
        if {(leaver, heir), (heir, leaver)} & before and reached <= distances(after, heir).keys()
    ]
    if not heirs:
        raise Conflict(
            f"Broker [{leaver}] cannot be drained: none of its neighbours that stay reaches "
            f"{listed(reached) or 'it'}. Change the links, or remove it by force, which leaves "
            "its messages on it.",
            "links",
        )
    return heirs


def check(layout: Layout) -> None:
    if len(layout.members) > MAX_MEMBERS:
        raise Invalid(f"A network has at most {MAX_MEMBERS} members.", "members")
    if layout.centres and not layout.shape.has_centres:
        raise Invalid(f"The shape [{layout.shape}] has no centres.", "centres")
    if layout.shape.has_centres and not layout.centres - layout.leaving:
        raise Invalid(f"The shape [{layout.shape}] needs a centre that stays.", "centres")
    if layout.links and layout.shape is not Shape.LINKS:
        raise Invalid(f"The shape [{layout.shape}] makes its own links.", "links")
    if looped := [source for source, target in layout.links if source == target]:
        raise Invalid(f"A broker cannot be linked to itself: {listed(looped)}.", "links")
    if unlinked := _unlinked(layout):
        raise Invalid(f"Every member needs a link. These have none: {listed(unlinked)}.", "links")


def check_departure(layout: Layout, leaver: str) -> None:
    """Refuses what would strand messages on the members that stay."""
    before, after = layout.without(layout.leaving), layout.without({leaver, *layout.leaving})
    if not after.members:
        raise Conflict(f"Broker [{leaver}] is the last member. Delete the network.", "broker")
    if layout.shape.has_centres and not after.centres:
        raise Conflict(
            f"Broker [{leaver}] is the only centre. Make another member a centre first.", "broker"
        )
    old_arrows, new_arrows = before.arrows, after.arrows
    for source in sorted(after.members):
        reached = after.members.intersection(distances(old_arrows, source))
        if cut_off := reached.difference(distances(new_arrows, source)):
            raise Conflict(
                f"Messages from [{source}] reach {listed(cut_off)} only through [{leaver}]. "
                "Add a link around it first.",
                "broker",
            )
    if unlinked := _unlinked(after):
        raise Conflict(
            f"Without [{leaver}], {listed(unlinked)} would have no link. Add one first.", "broker"
        )


def _unlinked(layout: Layout) -> frozenset[str]:
    rest = layout.without(layout.leaving)
    return rest.members - _ends(rest.arrows) if len(rest.members) > 1 else frozenset()


def _ends(arrows: Iterable[Arrow]) -> frozenset[str]:
    return frozenset(end for arrow in arrows for end in arrow)


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"[{name}]" for name in sorted(names))
