"""Hands out a node, a uid and ports. The caller holds the installation's row."""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from contracts.reports import NodeFacts
from contracts.specs import Limits
from controller.addresses.ports import stable_ports
from controller.brokers.models import Instance, Port
from controller.core.schemas import Conflict, Invalid
from controller.installation.models import Installation
from controller.nodes.capacity import Candidate, choose_node
from controller.nodes.models import Node
from controller.sql.database import now


def place(db: Session, size_name: str, limits: Limits, resizing: Instance | None = None) -> Node:
    """An instance that is being resized stays on its node, where its own share counts as free."""
    moment = now(db)
    nodes = {node.id: node for node in db.scalars(select(Node))}
    instances: Counter[str] = Counter()
    memory: Counter[str] = Counter()
    disk: Counter[str] = Counter()
    held = select(
        Instance.node_id,
        func.count(),
        func.sum(Instance.reserved_memory_bytes),
        func.sum(Instance.reserved_disk_bytes),
    )
    if resizing:
        held = held.where(Instance.id != resizing.id)
    for node_id, count, memory_bytes, disk_bytes in db.execute(held.group_by(Instance.node_id)):
        instances[node_id] = count
        memory[nodes[node_id].machine_id] += int(memory_bytes)
        disk[nodes[node_id].machine_id] += int(disk_bytes)
    candidates = [
        Candidate(
            id=node.id,
            name=node.name,
            facts=_facts_without(node, resizing),
            reporting=node.silence(moment) is None,
            instances=instances[node.id],
            reserved_memory_bytes=memory[node.machine_id],
            reserved_disk_bytes=disk[node.machine_id],
        )
        for node in ([resizing.node] if resizing else nodes.values())
    ]
    return nodes[choose_node(candidates, size_name, limits).id]


def _facts_without(node: Node, resizing: Instance | None) -> NodeFacts:
    report = resizing.observed if resizing else None
    stored = report.limits.store_used_bytes if report and report.limits else 0
    return node.facts.model_copy(update={"disk_free_bytes": node.facts.disk_free_bytes + stored})


def free_uid(db: Session, first_uid: int) -> int:
    taken = set(db.scalars(select(Instance.uid)))
    taken.update(uid for strays in db.scalars(select(Node.strays)) for uid in strays.values())
    return next(uid for uid in itertools.count(first_uid) if uid not in taken)


def reserve_ports(
    db: Session,
    installation: Installation,
    pool: range,
    machine_id: str,
    listeners: Iterable[str],
    chosen: Mapping[str, int],
) -> list[Port]:
    """A port for each listener: the one that the user chose, or the pool's next free one."""
    taken = set(db.scalars(select(Port.number).where(Port.machine_id == machine_id)))
    taken |= stable_ports(db)
    for listener, number in chosen.items():
        if number in taken:
            raise Conflict(f"Port [{number}] is taken by another listener.", f"ports.{listener}")
        taken.add(number)
    start = pool.index(installation.last_port) + 1 if installation.last_port in pool else 0
    free = (n for n in itertools.chain(pool[start:], pool[:start]) if n not in taken)
    ports = []
    for listener in listeners:
        given = chosen.get(listener) or next(free, None)
        if given is None:
            raise Invalid(
                f"No node has room: ports {pool[0]}-{pool[-1]} are all taken. "
                "Delete a broker, or ask the operator to widen the setting port_range."
            )
        if listener not in chosen:
            installation.last_port = given
        ports.append(
            Port(machine_id=machine_id, number=given, listener=listener, chosen=listener in chosen)
        )
    return ports
