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
    machines = set()
    for instance in broker.instances:
        # On one machine, the ports that the user chose are the first instance's.
        chosen = {} if instance.node.machine_id in machines else request.ports
        machines.add(instance.node.machine_id)
        _reserve(db, plane, broker, instance, request.model_copy(update={"ports": chosen}))
    return stage(broker, plaintext=request.plaintext)


def _reserve(
    db: Session, plane: Plane, broker: Broker, instance: Instance, request: native.PlaintextChange
) -> None:
    _release_replaced_ports(broker, instance, request.ports)
    db.flush()
    held = instance.port_numbers
    kinds = listener_kinds(ENGINES[broker.engine], plaintext=request.plaintext)
    instance.ports += reserve_ports(
        db,
        Installation.lock(db),
        plane.settings.ports,
        instance.node.machine_id,
        [kind.name for kind in kinds if kind.name not in held],
        {name: number for name, number in request.ports.items() if name not in held},
    )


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
