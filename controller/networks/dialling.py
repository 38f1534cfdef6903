"""Where one broker dials another, and which certificates it must expect there."""

from contracts.specs import Address
from controller.brokers.models import Broker
from controller.certificates.identities import held_identity
from controller.core.hosts import is_loopback
from controller.core.service import Plane
from controller.installation import pem
from engine_rules.registry import ENGINES


def addresses_of(target: Broker, *, seen_from: Broker) -> tuple[Address, ...]:
    """Nodes' own addresses, because a host name that the tenant chose may lead anywhere."""
    protocol = ENGINES[target.engine].bridge_protocol
    machines = {instance.node.machine_id for instance in seen_from.instances}
    addresses = []
    for instance in target.instances:
        host, port = instance.node.facts_json["ip_address"], instance.port_numbers.get(protocol)
        # On another machine, the same loopback port may be anybody's.
        if port and (machines == {instance.node.machine_id} or not is_loopback(host)):
            addresses.append(Address(host=host, port=port))
    return tuple(addresses)


def no_route(source: Broker, target: Broker) -> str | None:
    if addresses_of(target, seen_from=source):
        return None
    return f"{target.name} listens only on the loopback address of another machine"


def own_certificates(plane: Plane, broker: Broker) -> tuple[str, ...]:
    """One that the owner brought names no node, and may be from any CA, so it is pinned."""
    leaves = []
    for instance in broker.instances:
        if instance.has_own_certificate:
            chain = pem.read_chain(held_identity(plane, instance).certificate_pem)
            leaves.append(pem.chain_pem(chain[:1]))
    return tuple(dict.fromkeys(leaves))
