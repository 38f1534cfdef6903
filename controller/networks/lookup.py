"""Finding and locking networks. Another account's are not found, like those that never were."""

from collections.abc import Iterable

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, joinedload, selectinload

from controller.brokers.models import Broker, Instance
from controller.core.schemas import Caller, NotFound, quoted
from controller.networks.models import Member, Network


def whole_networks() -> Select[Network]:
    """In the same few queries, however many there are."""
    instances = selectinload(Network.members).joinedload(Member.broker)
    return select(Network).options(
        selectinload(Network.links),
        instances.selectinload(Broker.all_instances).options(
            joinedload(Instance.ports), selectinload(Instance.node)
        ),
    )


def networks_of(db: Session, broker_ids: Iterable[str]) -> list[Network]:
    joined = select(Member.network_id).where(Member.broker_id.in_(broker_ids))
    return list(db.scalars(whole_networks().where(Network.id.in_(joined)).order_by(Network.name)))


def find_network_id(db: Session, caller: Caller, name_or_id: str) -> str:
    mine = select(Network.id).where(Network.account_id == caller.account_id)
    for column in (Network.id, Network.name):
        if found := db.scalar(mine.where(column == name_or_id)):
            return found
    raise no_such_network(name_or_id)


def no_such_network(name_or_id: str) -> NotFound:
    return NotFound(f"There is no network {quoted(name_or_id)}.", "network")


def load_network(db: Session, network_id: str) -> Network:
    return db.scalars(whole_networks().where(Network.id == network_id)).one()


def lock_network(db: Session, network_id: str) -> bool:
    """Returns whether it still exists."""
    row = select(Network.id).where(Network.id == network_id).with_for_update()
    return db.scalar(row) is not None


def lock_members(db: Session, network_id: str, joining: Iterable[str] = ()) -> dict[str, Broker]:
    """After the network's own lock. Whatever the session had read before is read again."""
    members = db.scalars(select(Member.broker_id).where(Member.network_id == network_id))
    query = select(Broker).where(Broker.id.in_({*members, *joining})).order_by(Broker.id)
    db.expire_all()
    return {broker.id: broker for broker in db.scalars(query.with_for_update(key_share=True))}
