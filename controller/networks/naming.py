"""Reads the names and ids by which a request speaks of brokers."""

from collections.abc import Iterable

from sqlalchemy.orm import Session

from controller.brokers.lookup import find_by_name_or_id
from controller.brokers.models import Broker
from controller.core.schemas import Caller, Invalid, NotFound, quoted
from controller.networks.planner import Arrow
from controller.networks.schemas import LinkChoice


def find_brokers(db: Session, caller: Caller, asked: Iterable[str], field: str) -> list[str]:
    """Their ids. Another account's broker is refused in the same words as one that never was."""
    ids: list[str] = []
    for name_or_id in asked:
        try:
            broker = find_by_name_or_id(db, caller, name_or_id)
        except NotFound:
            raise Invalid(f"This account has no broker {quoted(name_or_id)}.", field) from None
        if broker.id in ids:
            raise Invalid(f"Broker [{broker.name}] is named twice.", field)
        ids.append(broker.id)
    return ids


class Names:
    """Of one network's members."""

    def __init__(self, members: Iterable[Broker]) -> None:
        brokers = list(members)
        self._known = {each.name: each for each in brokers} | {each.id: each for each in brokers}

    def find(self, name_or_id: str) -> Broker | None:
        return self._known.get(name_or_id)

    def centres(self, asked: Iterable[str]) -> frozenset[str]:
        names: set[str] = set()
        for name in (self._name(each, "centres") for each in asked):
            if name in names:
                raise Invalid(f"The centre [{name}] is named twice.", "centres")
            names.add(name)
        return frozenset(names)

    def links(self, asked: Iterable[LinkChoice]) -> frozenset[Arrow]:
        arrows: set[Arrow] = set()
        for link in asked:
            source, target = self._name(link.source, "links"), self._name(link.target, "links")
            if (source, target) in arrows:
                raise Invalid(f"The link from [{source}] to [{target}] is named twice.", "links")
            arrows.add((source, target))
        return frozenset(arrows)

    def _name(self, name_or_id: str, field: str) -> str:
        if broker := self.find(name_or_id):
            return broker.name
        raise Invalid(f"{quoted(name_or_id)} is not a member of the network.", field)
