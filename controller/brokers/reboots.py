"""Beginning a reboot, whether a caller or the maintenance window asks for it."""

from contextlib import suppress
from datetime import datetime

from sqlalchemy.orm import Session

from controller.brokers.documents import fit_document
from controller.brokers.models import Broker
from controller.brokers.pending import describe_pending
from controller.brokers.setups import stage
from controller.brokers.situation import newer_patch
from controller.brokers.steps import Step
from controller.brokers.updates import too_small
from controller.catalogue.choices import choose_engine
from controller.core.schemas import Invalid
from controller.core.service import Plane
from controller.events.history import record
from controller.sql.database import now


def begin_reboot(db: Session, plane: Plane, broker: Broker) -> None:
    broker.failure = broker.applying = None
    _withdraw_outgrown_resize(db, broker)
    _restart(db, plane, broker)


def begin_maintenance(db: Session, plane: Plane, broker: Broker, moment: datetime) -> None:
    broker.failure, broker.maintained_at = None, moment
    if patch := newer_patch(broker, choose_engine(db, broker.engine)):
        stage(broker, build=patch.version)
    _withdraw_outgrown_resize(db, broker)
    if words := "; ".join(describe_pending(broker)):
        record(db, broker, "MaintenanceBegan", f"The window is open, so it reboots to: {words}.")
        _restart(db, plane, broker)


def _restart(db: Session, plane: Plane, broker: Broker) -> None:
    # The operator's allow-list may have changed. Nothing may block a reboot, though.
    with suppress(Invalid):
        stage(broker, **fit_document(db, plane, broker, broker.wanted.values))
    broker.roll_instances()
    broker.enter(Step.REBOOTING, "waiting for the controller", now(db))


def _withdraw_outgrown_resize(db: Session, broker: Broker) -> None:
    """A store can grow in the week that a smaller size waits for its window."""
    current, wanted = broker.shown, broker.wanted
    if objection := too_small(broker, wanted.limits.store_bytes):
        broker.failure = f"it cannot become {wanted.host_instance_type}: {objection}"
        stage(
            broker, host_instance_type=current.host_instance_type, limits_json=current.limits_json
        )
        record(db, broker, "ResizeWithdrawn", f"The size stays, as {broker.failure}")
