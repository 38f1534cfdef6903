"""An address as its owner sees it: where it is served, by the nodes' own reports."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy.orm import Session

from controller.addresses.ports import ports_of
from controller.addresses.routes import exclusion, front_of, living_nodes
from controller.addresses.schemas import AddressEndpoint, AddressNode, AddressView, Serving
from controller.brokers.listeners import endpoint_url, listener_kinds
from controller.brokers.models import Broker
from controller.core.schemas import Caller
from controller.nodes.models import Node
from controller.sql.database import now
from engine_rules.registry import ENGINES
from plumbing.text import one_line


def address_view(db: Session, caller: Caller, broker: Broker, host_name: str) -> AddressView:
    ports, nodes, moment = ports_of(db, broker), living_nodes(db), now(db)
    listed = []
    for node in nodes:
        if reason := exclusion(broker, node, nodes):
            if not caller.owns_installation:  # a tenant sees only the nodes that concern it
                continue
            state = Serving.EXCLUDED
        else:
            state, reason = _state(broker, ports.values(), node, moment)
        listed.append(
            AddressNode(
                name=node.name,
                zone=node.zone,
                ip_address=node.facts.ip_address,
                state=state,
                reason=one_line(reason),
            )
        )
    return AddressView(
        broker_id=broker.id,
        host_name=host_name,
        endpoints=[
            AddressEndpoint(
                protocol=kind.protocol, port=port, url=endpoint_url(kind.scheme, host_name, port)
            )
            for kind in listener_kinds(ENGINES[broker.engine], plaintext=False)
            if (port := ports.get(kind.name))
        ],
        ip_addresses=sorted({each.ip_address for each in listed if each.state is Serving.SERVING}),
        nodes=listed,
    )


def _state(
    broker: Broker, ports: Collection[int], node: Node, moment: datetime
) -> tuple[Serving, str]:
    if silence := node.silence(moment):
        return Serving.UNREACHABLE, f"It may well be serving, but {silence}."
    if (front := front_of(node)) is None:
        return Serving.FAILED, "Its release of mqplane serves no stable address. Upgrade it."
    route = next((each for each in front.routes if each.broker_id == broker.id), None)
    if route and set(route.ports) == set(ports) and not route.failed:
        return Serving.SERVING, front.detail
    if route and route.failed and set(route.ports) <= set(ports):
        return Serving.FAILED, route.detail
    return Serving.STARTING, (route and route.detail) or "The node has yet to take the address."
