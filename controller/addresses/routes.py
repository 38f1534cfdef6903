"""Which nodes serve an address, and what each of them is told."""

from collections.abc import Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from contracts.front import Backend, FrontReport, Route
from controller.brokers.models import Broker
from controller.brokers.steps import Step
from controller.core.hosts import is_loopback
from controller.nodes.models import Duty, Node


def living_nodes(db: Session) -> Sequence[Node]:
    return db.scalars(select(Node).where(Node.duty != Duty.LOST).order_by(Node.name)).all()


def front_of(node: Node) -> FrontReport | None:
    """None for a node that has not reported, or whose release has no proxies."""
    return None if node.front_json is None else FrontReport.model_validate(node.front_json)


def exclusion(broker: Broker, node: Node, nodes: Sequence[Node]) -> str | None:
    """Why this node is not to serve the address. Silence is no reason, or it would flap."""
    if broker.step == Step.DELETING:
        return "The broker is being deleted."
    public = broker.publicly_accessible
    if node.facts.public != public and any(other.facts.public == public for other in nodes):
        if public:
            return "The broker is publicly accessible, and the node is private."
        return "The broker is private, and the node is public."
    if not _backends(broker, node, ()):
        return "The broker's nodes have no address that this node can reach."
    return None


def route_of(broker: Broker, ports: Mapping[str, int], node: Node) -> Route:
    in_order = dict(sorted(ports.items()))  # equal routes must have equal digests
    return Route(
        broker_id=broker.id,
        uid=broker.instances[0].uid,
        connections=broker.shown.limits.connections,
        ports=in_order,
        backends=_backends(broker, node, tuple(in_order)),
    )


def _backends(broker: Broker, node: Node, protocols: Sequence[str]) -> tuple[Backend, ...]:
    backends = []
    for instance in broker.instances:
        address, numbers = instance.node.facts.ip_address, instance.port_numbers
        # Another machine's loopback address would lead to a stranger's broker on this one.
        is_astray = instance.node.machine_id != node.machine_id and is_loopback(address)
        if not is_astray and "%" not in address:  # a scope names an interface of that node
            ports = {protocol: numbers[protocol] for protocol in protocols}
            backends.append(Backend(ip_address=address, ports=ports))
    return tuple(backends)
