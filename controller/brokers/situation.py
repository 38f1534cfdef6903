"""Reads a broker's rows into the plain value that steps and health are decided from."""

from datetime import datetime, timedelta

from contracts.reports import InstanceReport
from controller.brokers.maintenance import Window
from controller.brokers.models import Broker
from controller.brokers.steps import IDLE_SECONDS, POLL_SECONDS, Situation, Step
from engine_rules.engine import Build, Engine, version_numbers

# Terraform makes a change in several calls, and does not retry one that a reboot refuses.
QUIET_BEFORE_MAINTENANCE = timedelta(seconds=30)


def situation_of(broker: Broker, engine: Engine, now: datetime) -> Situation:
    (instance,) = broker.instances
    report = instance.observed
    maintenance_at = _maintenance_time(broker, engine, now)
    duties = [at for at in (maintenance_at, instance.certificate_renews_at) if at and at > now]
    next_duty = (min(duties) - now).total_seconds() if duties else IDLE_SECONDS
    return Situation(
        step=Step(broker.step),
        time_in_step=now - broker.step_began_at,
        node_name=instance.node.name,
        node_silence=instance.node.silence(now),
        spec_is_stale=instance.generation < broker.generation,
        report=report if report and report.generation == broker.generation else None,
        movable_ports=frozenset(port.number for port in instance.ports if not port.chosen),
        has_pending_changes=broker.has_pending_changes,
        process=report if report and report.generation >= broker.boot else None,
        applying=broker.applying is not None,
        on_trial=broker.fallback is not None,
        certificate_is_due=(instance.certificate_renews_at or now) < now,
        maintenance_is_due=maintenance_at <= now,
        store_is_ahead=_store_ahead(broker, report),
        seconds_to_next_duty=max(POLL_SECONDS, next_duty),
    )


def newer_patch(broker: Broker, engine: Engine) -> Build | None:
    """The build that automatic upgrades would move it to."""
    build = Build(broker.wanted.build)
    newest = engine.build_for_line(build.line)
    wanted = broker.auto_minor_version_upgrade and newest and newest.numbers > build.numbers
    return newest if wanted else None


def _maintenance_time(broker: Broker, engine: Engine, now: datetime) -> datetime:
    window = Window.of(broker.maintenance_window)
    opened = window.opened_at(now)
    # What was rolled back would fail again, at the cost of an outage every week.
    has_work = not broker.failure if broker.has_pending_changes else newer_patch(broker, engine)
    if opened and has_work and not (broker.maintained_at and broker.maintained_at >= opened):
        return broker.changed_at + QUIET_BEFORE_MAINTENANCE
    return window.next_start(now)


def _store_ahead(broker: Broker, report: InstanceReport | None) -> str | None:
    if report is None or report.store_build is None:
        return None
    meant = broker.wanted if broker.step == Step.REBOOTING else broker.shown
    ahead = version_numbers(report.store_build)[:2] > version_numbers(meant.build)[:2]
    return report.store_build if ahead else None
