"""Reads a broker's rows into the plain value that steps and health are decided from."""

from datetime import datetime

from controller.brokers.models import Broker
from controller.brokers.steps import Situation, Step


def situation_of(broker: Broker, now: datetime) -> Situation:
    (instance,) = broker.instances
    report = instance.observed
    return Situation(
        step=Step(broker.step),
        time_in_step=now - broker.step_began_at,
        node_name=instance.node.name,
        node_silence=instance.node.silence(now),
        spec_is_stale=instance.generation < broker.generation,
        report=report if report and report.generation == broker.generation else None,
        movable_ports=frozenset(port.number for port in instance.ports if not port.chosen),
        has_pending_changes=broker.has_pending_changes,
    )
