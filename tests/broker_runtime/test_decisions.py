import pytest

from broker_runtime.decisions import (
    MAX_BACKOFF_SECONDS,
    STOP_GRACE_SECONDS,
    Action,
    Situation,
    backoff_seconds,
    decide,
)
from broker_runtime.driver import Answer, ProbeResult
from broker_runtime.health import Health
from contracts.reports import LimitsInForce, Phase
from contracts.specs import Desired

RUNNING, STOPPED, ABSENT = Desired.RUNNING, Desired.STOPPED, Desired.ABSENT


@pytest.mark.parametrize(
    ("desired", "facts", "action"),
    [
        (RUNNING, {}, Action.LAUNCH),
        (RUNNING, {"prepared": False}, Action.PREPARE),
        (RUNNING, {"prepared": False, "backing_off": True}, Action.BACK_OFF),
        (RUNNING, {"running_boot": 2}, Action.WATCH),
        (RUNNING, {"running_boot": 2, "prepared": False, "backing_off": True}, Action.WATCH),
        (RUNNING, {"running_boot": 1}, Action.TERMINATE),
        (RUNNING, {"running_boot": 3}, Action.TERMINATE),
        (RUNNING, {"running_boot": 1, "prepared": False}, Action.PREPARE),
        (RUNNING, {"running_boot": 1, "stopping_for": 1}, Action.TERMINATE),
        (RUNNING, {"running_boot": 2, "stopping_for": 1}, Action.TERMINATE),
        (RUNNING, {"running_boot": 1, "stopping_for": STOP_GRACE_SECONDS}, Action.KILL),
        (STOPPED, {"running_boot": 2, "backing_off": True}, Action.TERMINATE),
        (STOPPED, {"running_boot": 2, "stopping_for": STOP_GRACE_SECONDS}, Action.KILL),
        (STOPPED, {"running_boot": 2, "stopping_for": 10}, Action.TERMINATE),
        (STOPPED, {"running_boot": 2, "stopping_for": 10, "paired": True}, Action.KILL),
        (STOPPED, {"prepared": False}, Action.REST),
        (ABSENT, {"running_boot": 2, "stopping_for": 0}, Action.KILL),
        (ABSENT, {"prepared": False, "backing_off": True}, Action.REMOVE),
    ],
)
def test_decision(desired, facts, action):
    assert decide(Situation(desired=desired, boot=2, **facts)) is action


def test_backoff_starts_at_nothing_then_grows_to_a_cap():
    waits = [backoff_seconds(failures, jitter=1) for failures in (1, 2, 3, 4, 10, 10**6)]
    assert waits == [0, 0.5, 1, 2, MAX_BACKOFF_SECONDS, MAX_BACKOFF_SECONDS]
    assert backoff_seconds(10, jitter=0) == 0.75 * MAX_BACKOFF_SECONDS


LIMITS = LimitsInForce(**dict.fromkeys(LimitsInForce.model_fields, 1))
SERVING = ProbeResult(Answer.LOGGED_IN, limits=LIMITS)
SILENT, REFUSED = ProbeResult(Answer.SILENT), ProbeResult(Answer.REFUSED)
WAITING = ProbeResult(Answer.STANDING_BY)


@pytest.mark.parametrize(
    ("probes", "phase"),
    [
        ([SILENT] * 100, Phase.STARTING),
        ([ProbeResult(Answer.LOGGED_IN)], Phase.STARTING),
        ([ProbeResult(Answer.REFUSED, limits=LIMITS)], Phase.STARTING),
        ([REFUSED, SERVING], Phase.READY),
        ([WAITING, SILENT, SILENT], Phase.STANDBY),
        ([WAITING, SILENT, SILENT, SILENT], Phase.UNRESPONSIVE),
        ([WAITING, REFUSED], Phase.STARTING),
        ([WAITING, SERVING], Phase.READY),
        ([SERVING, *[REFUSED] * 5], Phase.READY),
        ([SERVING, SILENT, SILENT], Phase.READY),
        ([SERVING, SILENT, SILENT, REFUSED, SILENT], Phase.READY),
        ([SERVING, SILENT, SILENT, SILENT], Phase.UNRESPONSIVE),
        ([SERVING, SILENT, SILENT, SILENT, REFUSED], Phase.READY),
    ],
)
def test_phase_after_probes(probes, phase):
    health = Health()
    for probe in probes:
        health = health.after(probe)
    assert health.phase is phase
