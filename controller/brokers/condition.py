"""What every view of a broker shows: its problems, and where it serves."""

from datetime import datetime

from controller.brokers.health import Circumstances, Problem, problems_of
from controller.brokers.listeners import endpoint_url, listeners_of
from controller.brokers.models import Broker, Instance
from controller.brokers.schemas import native
from controller.brokers.situation import situation_of
from engine_rules.registry import ENGINES


def broker_problems(broker: Broker, moment: datetime) -> list[Problem]:
    expiries = [
        instance.certificate_expires_at - moment
        for instance in broker.instances
        if instance.certificate_expires_at and (instance.certificate_renews_at or moment) <= moment
    ]
    pending = broker.pending
    unconsented = pending.wiping if pending and pending.revision_name != broker.wipe_consent else []
    known = Circumstances(
        failure=broker.failure,
        certificate_left=min(expiries, default=None),
        unconsented=tuple(unconsented),
        missing_bridge_users=tuple(
            sorted(set(broker.shown.bridge_users) - {u.username for u in broker.users if u.current})
        ),
        left_out=tuple(broker.shown.left_out),
    )
    return problems_of(situation_of(broker, ENGINES[broker.engine], moment), known)


def endpoints_of(broker: Broker, instance: Instance) -> list[native.Endpoint]:
    if broker.current is None:
        return []
    return [
        native.Endpoint(
            protocol=kind.protocol,
            tls=kind.tls,
            host=broker.host_name,
            port=port,
            url=endpoint_url(kind.scheme, broker.host_name, port),
        )
        for kind, port in listeners_of(broker, instance, plaintext=broker.current.plaintext)
    ]
