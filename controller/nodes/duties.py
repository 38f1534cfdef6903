"""Taking a node out of service, and out of the installation."""

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from controller.brokers.models import Broker, Instance, Standing
from controller.core.schemas import Caller, Conflict, NotFound, quoted
from controller.events.history import record
from controller.installation.models import Installation
from controller.nodes.models import Duty, JoinToken, Node
from controller.sql.database import now
from plumbing.text import one_line

_NAMES_LISTED = 10


def find_node(db: Session, name_or_id: str, *, lock: bool = False) -> Node:
    for column in (Node.id, Node.name):
        query = select(Node).where(column == one_line(name_or_id))
        if node := db.scalar(query.with_for_update(key_share=True) if lock else query):
            return node
    raise NotFound(f"There is no node {quoted(name_or_id)}.", "node")


def set_duty(db: Session, caller: Caller, node: Node, duty: Duty) -> None:
    """Asking for a drain again also tries again what could not move."""
    if node.duty == Duty.LOST:
        raise Conflict(f"Node [{node.name}] was declared lost. It must join again.", "node")
    _wake_brokers(db, node)
    node.duty = duty
    record(db, Installation.lock(db), "ChangeNode", f"Node {node.name} is now {duty}.", caller)


def remove_node(db: Session, caller: Caller, node: Node, *, lost: bool) -> None:
    _wake_brokers(db, node)
    installation = Installation.lock(db)  # so that nothing is being placed on it
    on_it = select(Broker.name).join(Instance).where(Instance.node_id == node.id)
    silent = node.silence(now(db)) is not None
    # A silent node would never say that it has removed its retired instances.
    needed = on_it.where(Instance.standing != Standing.RETIRED) if silent else on_it
    brokers = set(db.scalars(needed))
    if held := sorted({*brokers, *node.strays}):
        names = ", ".join(held[:_NAMES_LISTED]) + " and more" * (len(held) > _NAMES_LISTED)
        if brokers and not silent:
            raise Conflict(
                f"Node [{node.name}] reports, and holds {names}. Drain it first.", "node"
            )
        if not lost:
            raise Conflict(
                f"Node [{node.name}] holds {names}. "
                + ("Bring it back and drain it, or" if brokers else "No drain moves that; you can")
                + " declare it lost, and with it the messages of its single brokers.",
                "node",
            )
    node.duty, node.strays = Duty.LOST, {}
    db.execute(delete(JoinToken).where(JoinToken.node_name == node.name))
    spent = (Standing.RETIRED, Standing.OUTGOING)
    db.execute(delete(Instance).where(Instance.node_id == node.id, Instance.standing.in_(spent)))
    how = "Declared lost:" if held else "Removed"
    record(db, installation, "RemoveNode", f"{how} node {node.name}.", caller)
    prune_lost_nodes(db)


def prune_lost_nodes(db: Session) -> None:
    in_use = exists().where(Instance.node_id == Node.id)
    db.execute(delete(Node).where(Node.duty == Duty.LOST, ~in_use))


def _wake_brokers(db: Session, node: Node) -> None:
    on_it = select(Broker).where(Broker.all_instances.any(node_id=node.id)).order_by(Broker.id)
    for broker in db.scalars(on_it.with_for_update(key_share=True)):
        broker.next_run_at = now(db)
        broker.move_problem = broker.move_retry_at = None
