"""The owner's consent to a setting that wipes stored messages. It is for one revision."""

from sqlalchemy.orm import Session

from controller.brokers.live_changes import LiveChange
from controller.brokers.models import Broker
from controller.core.schemas import Caller, Invalid
from controller.events.history import record
from controller.sql.database import now


def set_consent(db: Session, caller: Caller, broker: Broker, *, allowed: bool) -> None:
    """For the pending revision, else the current one."""
    wanted = broker.wanted
    if allowed and broker.is_pair:
        raise Invalid("A pair never wipes its store: each failover would.", "allowed")
    if allowed and not wanted.wiping:
        raise Invalid(f"Nothing in [{wanted.revision_name}] would wipe messages.", "allowed")
    consent = wanted.revision_name if allowed else None
    if consent != broker.wipe_consent:
        broker.wipe_consent = consent
        broker.update_instances(now(db))
        words = f"Let {consent} wipe" if consent else "Withdrew the consent to wipe"
        record(db, broker, "ConsentToWipe", f"{words} stored messages.", caller)


def drop_stale_consent(broker: Broker) -> None:
    """Or going back to an old revision, months later, would wipe the store unasked."""
    on_its_way = LiveChange.of(broker).revision_name
    in_use = (broker.shown.revision_name, broker.wanted.revision_name, on_its_way)
    if broker.wipe_consent not in in_use:
        broker.wipe_consent = None
