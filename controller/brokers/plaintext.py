"""Turning listeners without TLS on and off."""

from sqlalchemy.orm import Session

from controller.brokers.listeners import listener_kinds
from controller.brokers.models import Broker, Instance
from controller.brokers.schemas import native
from controller.brokers.setups import stage
from controller.brokers.validation import check_ports
from controller.core.schemas import Invalid
from controller.core.service import Plane
from controller.installation.models import Installation
from controller.nodes.placement import reserve_ports
from engine_rules.registry import ENGINES


def stage_plaintext(
    db: Session, plane: Plane, broker: Broker, request: native.PlaintextChange
) -> bool:
    """Returns whether what is pending has changed."""
    engine = ENGINES[broker.engine]
    check_ports(request.ports, engine, plane.settings, plaintext=request.plaintext)
    (instance,) = broker.instances
    _release_replaced_ports(broker, instance, request.ports)
    db.flush()
    held = instance.port_numbers
    kinds = listener_kinds(engine, plaintext=request.plaintext)
    instance.ports += reserve_ports(
        db,
        Installation.lock(db),
        plane.settings.ports,
        instance.node.machine_id,
        [kind.name for kind in kinds if kind.name not in held],
        {name: number for name, number in request.ports.items() if name not in held},
    )
    return stage(broker, plaintext=request.plaintext)


def _release_replaced_ports(broker: Broker, instance: Instance, chosen: dict[str, int]) -> None:
    """A listener that is off may move: its port may be one that another program holds."""
    in_force = listener_kinds(ENGINES[broker.engine], plaintext=broker.shown.plaintext)
    for port in list(instance.ports):
        if chosen.get(port.listener, port.number) == port.number:
            continue
        if any(kind.name == port.listener for kind in in_force):
            raise Invalid(
                f"[{port.listener}] is in use, so it keeps port [{port.number}].",
                f"ports.{port.listener}",
            )
        instance.ports.remove(port)
