"""Runs one leased step: reads the rows, carries out the decision, and says what to send."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from contracts.routing import spec_purpose
from controller.brokers import leases, steps
from controller.brokers.consent import drop_stale_consent
from controller.brokers.effects import carry_out, forget
from controller.brokers.models import Broker, Instance
from controller.brokers.situation import situation_of
from controller.brokers.specs import assigned_spec
from controller.catalogue.choices import choose_engine
from controller.core.service import Plane
from controller.sql.database import now
from plumbing.sealing import seal

RESEND = timedelta(seconds=steps.POLL_SECONDS)
_MOST_DECISIONS = 50  # a step that went round for ever would hold the database's write lock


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
        for _ in range(_MOST_DECISIONS):
            seen = situation_of(broker, engine, moment)
            decision = steps.decide(seen)
            if isinstance(decision, steps.Forget):
                forget(db, broker)
                return []
            if isinstance(decision, steps.Wait):
                break
            carry_out(db, plane, broker, decision, moment)
        else:
            raise RuntimeError(f"The steps do not come to rest: {decision}")
        drop_stale_consent(broker)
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


def _delivery(plane: Plane, broker: Broker, instance: Instance, moment: datetime) -> Delivery:
    instance.sent_at = moment
    spec = assigned_spec(plane, broker, instance).model_dump_json()
    node = instance.node
    return Delivery(node.id, seal(node.open_key(plane.vault), spec, spec_purpose(node.id)))
