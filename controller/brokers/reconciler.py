"""Runs one leased step: reads the rows, carries out the decision, and says what to send."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from contracts.routing import spec_purpose
from controller.brokers import leases, steps
from controller.brokers.live_changes import LiveChange, confirm_live_change
from controller.brokers.models import Broker, Instance
from controller.brokers.pending import describe_pending
from controller.brokers.reboots import begin_reboot
from controller.brokers.setups import change_current, promote_setup, stage
from controller.brokers.situation import newer_patch, situation_of
from controller.brokers.specs import assign_spec, assigned_spec
from controller.brokers.steps import Step
from controller.catalogue.choices import choose_engine
from controller.certificates.identities import issue_identity
from controller.core.schemas import Invalid
from controller.core.service import Plane
from controller.events.history import record
from controller.installation.models import Installation
from controller.nodes.placement import reserve_ports
from controller.sql.database import now
from controller.tags.store import remove_tags
from controller.users.profiles import promote_users
from engine_rules.engine import version_numbers
from plumbing.sealing import seal

RESEND = timedelta(seconds=steps.POLL_SECONDS)


@dataclass(frozen=True)
class Delivery:
    node_id: str
    sealed_spec: str


def run_step(plane: Plane, lease: leases.Lease) -> list[Delivery]:
    """The deliveries are for after the commit, so no node hears of what SQL does not hold."""
    with plane.database.write() as db:
        broker = leases.use(db, lease)
        moment = now(db)
        engine = choose_engine(db, broker.engine)
        while True:
            seen = situation_of(broker, engine, moment)
            decision = steps.decide(seen)
            if isinstance(decision, steps.Forget):
                _forget(db, broker)
                return []
            if isinstance(decision, steps.Wait):
                break
            _carry_out(db, plane, broker, decision, moment)
        broker.reason = decision.reason
        broker.next_run_at = moment + timedelta(seconds=decision.seconds)
        # A silent node's queue would only grow; its next report makes the broker due.
        if seen.report or seen.node_silence:
            return []
        return [
            _delivery(plane, broker, instance, moment)
            for instance in broker.instances
            if instance.sent_at is None or moment - instance.sent_at >= RESEND
        ]


def _carry_out(
    db: Session,
    plane: Plane,
    broker: Broker,
    decision: steps.Change,
    moment: datetime,
) -> None:
    match decision:
        case steps.Assign():
            for instance in broker.instances:
                assign_spec(db, plane, broker, instance)
        case steps.MovePorts(ports):
            try:
                _move_ports(db, plane, broker, ports)
            except Invalid as no_ports_left:
                _carry_out(db, plane, broker, steps.Fail(no_ports_left.message), moment)
        case steps.Finish(reason, promote):
            action = "BrokerCreated" if broker.step == Step.CREATING else "RebootEnded"
            if promote:
                promote_setup(broker)
                promote_users(broker)
            broker.enter(Step.RUNNING, "", moment)
            record(db, broker, action, reason)
        case steps.Fail(cause):
            broker.failure = cause
            broker.generation += 1
            broker.enter(Step.FAILED, "", moment)
            record(db, broker, "CreationFailed", f"The broker could not be created: {cause}")
        case steps.RollBack(cause):
            broker.failure = cause
            broker.restart_instances()
            broker.enter(Step.ROLLING_BACK, "", moment)
            record(db, broker, "RollingBack", f"The pending changes did not start: {cause}")
        case steps.ConfirmLiveChange():
            words = "; ".join(LiveChange.of(broker).words)
            confirm_live_change(broker)
            record(db, broker, "ChangesApplied", f"In force with no restart: {words}.")
        case steps.AbandonLiveChange(cause):
            broker.failure, broker.applying = cause, None
            broker.update_instances(moment)
            record(db, broker, "ChangesRefused", f"The broker did not take the changes: {cause}")
        case steps.KeepUpgrade(build):
            _keep_upgrade(db, broker, build, moment)
        case steps.RenewCertificate():
            for instance in broker.instances:
                issue_identity(db, plane, broker, instance)
            broker.update_instances(moment)
            record(db, broker, "CertificateRenewed", "The broker has a new certificate.")
        case steps.Maintain():
            if patch := newer_patch(broker, choose_engine(db, broker.engine)):
                stage(broker, build=patch.version)
            broker.maintained_at = moment
            words = "; ".join(describe_pending(broker))
            record(
                db, broker, "MaintenanceBegan", f"The window is open, so it reboots to: {words}."
            )
            begin_reboot(db, plane, broker)


def _keep_upgrade(db: Session, broker: Broker, build: str, moment: datetime) -> None:
    asked = broker.wanted.engine_version if broker.wanted.build == build else build
    upgraded = {"build": build, "engine_version": asked}
    change_current(broker, **upgraded)
    if version_numbers(broker.wanted.build) < version_numbers(build):
        stage(broker, **upgraded)
    broker.applying = None
    broker.restart_instances()
    if broker.step == Step.RUNNING:
        broker.enter(Step.ROLLING_BACK, "", moment)
    record(db, broker, "UpgradeKept", f"It stays on {build}, because clients have used its store.")


def _move_ports(db: Session, plane: Plane, broker: Broker, busy: frozenset[int]) -> None:
    installation = Installation.lock(db)
    (instance,) = broker.instances
    old = [port for port in instance.ports if port.number in busy]
    new = reserve_ports(
        db,
        installation,
        plane.settings.ports,
        instance.node.machine_id,
        [port.listener for port in old],
        chosen={},
    )
    instance.ports = [port for port in instance.ports if port not in old] + new
    broker.restart_instances()
    numbers = ", ".join(map(str, sorted(busy)))
    record(db, broker, "PortsMoved", f"Another program holds port {numbers}, so others were taken.")


def _forget(db: Session, broker: Broker) -> None:
    record(db, broker, "BrokerDeleted", f"Deleted {broker.name}; its ports and disk are free.")
    remove_tags(db, broker.id)
    db.delete(broker)


def _delivery(plane: Plane, broker: Broker, instance: Instance, moment: datetime) -> Delivery:
    instance.sent_at = moment
    spec = assigned_spec(plane, broker, instance).model_dump_json()
    node = instance.node
    return Delivery(node.id, seal(node.open_key(plane.vault), spec, spec_purpose(node.id)))
