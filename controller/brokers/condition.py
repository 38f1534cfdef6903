"""What every view of a broker shows: its problems, and where it serves."""

from datetime import datetime

from controller.brokers.health import Circumstances, Problem, problems_of
from controller.brokers.listeners import endpoint_url, listeners_of
from controller.brokers.models import Broker, Instance, Standing
from controller.brokers.pair_steps import lead_of, partner_of
from controller.brokers.schemas import native
from controller.brokers.situation import whole_of
from controller.nodes.models import Duty
from engine_rules.registry import ENGINES


def broker_problems(broker: Broker, moment: datetime) -> list[Problem]:
    expiries = [
        instance.certificate_expires_at - moment
        for instance in broker.instances
        if instance.certificate_expires_at and (instance.certificate_renews_at or moment) <= moment
    ]
    pending = broker.pending
    unconsented = pending.wiping if pending and pending.revision_name != broker.wipe_consent else []
    nodes = [instance.node for instance in broker.instances]
    keepers = [
        instance.node
        for instance in broker.instances
        if not broker.is_pair or instance.id == broker.bringing_store
    ]
    should_move = any(node.duty == Duty.DRAINING or node.silence(moment) for node in nodes)
    known = Circumstances(
        failure=broker.failure,
        certificate_left=min(expiries, default=None),
        unconsented=tuple(unconsented),
        missing_bridge_users=tuple(
            sorted(set(broker.shown.bridge_users) - {u.username for u in broker.users if u.current})
        ),
        left_out=tuple(broker.shown.left_out),
        store_lost_with=next((node.name for node in keepers if node.duty == Duty.LOST), None),
        old_store_on=next((old.node.name for old in broker.standing_as(Standing.OUTGOING)), None),
        move_problem=broker.move_problem if should_move else None,
    )
    members = whole_of(broker, ENGINES[broker.engine], moment).members
    lead = lead_of(members)
    return problems_of(lead, known, partner_of(members, lead) if broker.is_pair else None)


def endpoints_of(broker: Broker, instance: Instance) -> list[native.Endpoint]:
    if broker.current is None:
        return []
    return [
        native.Endpoint(
            protocol=kind.protocol,
            tls=kind.tls,
            host=instance.host_name,
            port=port,
            url=endpoint_url(kind.scheme, instance.host_name, port),
        )
        for kind, port in listeners_of(broker, instance, plaintext=broker.current.plaintext)
    ]
