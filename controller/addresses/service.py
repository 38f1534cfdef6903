"""Giving a pair a stable address, showing it, and taking it away. None restarts the broker."""

from sqlalchemy.orm import Session

from controller.addresses.ports import hold_ports, ports_of, release_ports
from controller.addresses.schemas import AddressChange, AddressView
from controller.addresses.views import address_view
from controller.brokers.lookup import find_by_name_or_id, lock_named_for_change
from controller.brokers.models import Broker
from controller.brokers.validation import check_ports
from controller.certificates.identities import held_identity, issue_identity
from controller.core.schemas import Caller, Conflict, Invalid, NotFound, quoted
from controller.core.service import Plane
from controller.events.history import record
from controller.installation import pem
from controller.sql.database import now
from engine_rules.registry import ENGINES


def view_address(plane: Plane, caller: Caller, name_or_id: str) -> AddressView:
    with plane.database.read() as db:
        broker = find_by_name_or_id(db, caller, name_or_id)
        return address_view(db, caller, broker, _host_name_of(broker))


def set_address(
    plane: Plane, caller: Caller, name_or_id: str, request: AddressChange
) -> AddressView:
    with plane.database.write() as db:
        broker = lock_named_for_change(db, caller, name_or_id)
        if not broker.is_pair:
            raise Conflict(
                f"Broker [{broker.name}] is a single broker, and only a pair has a stable address. "
                "Make it a pair first.",
                "broker-id",
            )
        _check_ports(plane, broker, request.ports)
        before = broker.stable_host_name, ports_of(db, broker)
        host_name = request.host_name or broker.stable_host_name or broker.host_name
        hold_ports(db, broker, plane.settings.ports, request.ports)
        _rename(db, plane, broker, host_name)
        view = address_view(db, caller, broker, host_name)
        if before != (host_name, ports_of(db, broker)):
            ports = ", ".join(f"{each.protocol} {each.port}" for each in view.endpoints)
            record(db, broker, "SetAddress", f"Its stable address is {host_name}: {ports}.", caller)
    plane.wake_controller()
    return view


def remove_address(plane: Plane, caller: Caller, name_or_id: str) -> AddressView:
    """Returns the address as it was."""
    with plane.database.write() as db:
        broker = lock_named_for_change(db, caller, name_or_id)
        view = address_view(db, caller, broker, _host_name_of(broker))
        release_ports(db, broker)
        _rename(db, plane, broker, None)
        record(db, broker, "RemoveAddress", f"Removed its stable address {view.host_name}.", caller)
    plane.wake_controller()
    return view


def _host_name_of(broker: Broker) -> str:
    if broker.stable_host_name is None:
        raise NotFound(f"Broker [{broker.name}] has no stable address.", "broker-id")
    return broker.stable_host_name


def _check_ports(plane: Plane, broker: Broker, ports: dict[str, int]) -> None:
    for name in ports:
        if name.endswith("-plain"):
            raise Invalid(f"A stable address carries only TLS, so not {quoted(name)}.", "ports")
    check_ports(ports, ENGINES[broker.engine], plane.settings, plaintext=False)


def _rename(db: Session, plane: Plane, broker: Broker, host_name: str | None) -> None:
    """Clients check the broker's own certificate, since the proxy passes TLS through."""
    names = {broker.stable_host_name, host_name}
    if len(names) == 1:
        return
    broker.stable_host_name = host_name
    reissued = False
    for instance in broker.instances:
        if instance.has_own_certificate:
            chain = held_identity(plane, instance).certificate_pem
            if host_name and not pem.covers(chain, host_name):
                raise Conflict(
                    f"The broker's own certificate has no alternative name [{host_name}]. "
                    "Give it one that has, or renew it from the installation's CA.",
                    "host_name",
                )
        elif names != {None, instance.host_name}:
            issue_identity(db, plane, broker, instance)
            reissued = True
    if reissued:
        broker.update_instances(now(db))
