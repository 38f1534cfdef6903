"""Steps and health, as tables."""

from datetime import timedelta

import pytest

from contracts.reports import InstanceReport, Phase
from controller.brokers.decisions import Assign, Fail, Finish, Forget, MovePorts, RollBack, Wait
from controller.brokers.health import Circumstances, health_of, problems_of
from controller.brokers.steps import IDLE_SECONDS, STEP_DEADLINE, Situation, Step, decide

LATE = STEP_DEADLINE + timedelta(seconds=1)
UNHEARD = "waiting for node n1 to take the request"
DYING = {"phase": Phase.FAILING, "failures": 3, "detail": "bad XML"}
BACK = "The broker is running again."
NOT_BACK = "The broker is not back yet: "


def seen(step, phase=None, *, age=timedelta(0), silence=None, stale=False, pending=False, **report):
    heard = phase and InstanceReport(instance_id="i", epoch=1, generation=1, phase=phase, **report)
    return Situation(
        step=step,
        time_in_step=age,
        node_name="n1",
        node_silence=silence,
        spec_is_stale=stale,
        report=heard,
        process=heard,
        movable_ports=frozenset({1, 2}),
        has_pending_changes=pending,
    )


@pytest.mark.parametrize(
    ("situation", "decision"),
    [
        *((seen(step, Phase.READY, stale=True), Assign()) for step in Step),
        (seen(Step.CREATING), Wait(UNHEARD)),
        (seen(Step.CREATING, silence="n1 is silent"), Wait("n1 is silent")),
        (seen(Step.CREATING, Phase.PREPARING, detail="fetching Java"), Wait("fetching Java")),
        (seen(Step.CREATING, Phase.STARTING), Wait("the broker is starting on node n1")),
        (seen(Step.CREATING, Phase.READY, age=LATE), Finish("The broker is running.", True)),
        (seen(Step.CREATING, **DYING | {"failures": 2}), Wait("bad XML")),
        (seen(Step.CREATING, **DYING), Fail("bad XML")),
        (seen(Step.CREATING, Phase.STARTING, failures=3, last_death="killed"), Fail("killed")),
        (seen(Step.CREATING, Phase.STARTING, failures=3), Fail("it failed to start 3 times")),
        (seen(Step.CREATING, age=LATE), Fail(f"it did not start in time ({UNHEARD})")),
        (seen(Step.CREATING, Phase.FAILING, busy_ports=(1,)), MovePorts(frozenset({1}))),
        (
            seen(Step.CREATING, Phase.FAILING, busy_ports=(1, 9)),
            Fail("another program on node n1 holds port 9"),
        ),
        (
            seen(Step.CREATING, Phase.FAILING, busy_ports=(1,), age=LATE),
            Fail("another program on node n1 holds port 1"),
        ),
        (seen(Step.REBOOTING), Wait(UNHEARD)),
        (seen(Step.REBOOTING, Phase.READY), Finish(BACK, promote=True)),
        (seen(Step.REBOOTING, Phase.FAILING, busy_ports=(1,), detail="busy"), Wait("busy")),
        (seen(Step.REBOOTING, pending=True, **DYING), RollBack("bad XML")),
        (seen(Step.REBOOTING, **DYING), Finish(NOT_BACK + "bad XML", promote=True)),
        (seen(Step.REBOOTING, age=LATE), Finish(NOT_BACK + UNHEARD, promote=True)),
        (seen(Step.ROLLING_BACK, Phase.READY, pending=True), Finish(BACK, promote=False)),
        (seen(Step.ROLLING_BACK, pending=True, **DYING), Finish(NOT_BACK + "bad XML", False)),
        (seen(Step.DELETING, age=LATE), Wait(UNHEARD)),
        (seen(Step.DELETING, Phase.STOPPED, detail="removing"), Wait("removing")),
        (seen(Step.DELETING, Phase.ABSENT), Forget()),
        (seen(Step.RUNNING), Wait("")),
        (seen(Step.RUNNING, **DYING), Wait("", IDLE_SECONDS)),
        (seen(Step.FAILED, Phase.READY), Wait("", IDLE_SECONDS)),
    ],
)
def test_decide(situation, decision):
    assert decide(situation) == decision


@pytest.mark.parametrize(
    ("situation", "failure", "days_left", "codes", "health"),
    [
        (seen(Step.RUNNING, Phase.READY), None, 30, [], "healthy"),
        (seen(Step.CREATING), None, 300, [], "changing"),
        (seen(Step.REBOOTING, **DYING), None, 300, [], "changing"),
        (seen(Step.DELETING), "bad XML", 300, [], "changing"),
        (seen(Step.FAILED), "bad XML", 300, ["CREATION_FAILED"], "impaired"),
        (seen(Step.RUNNING), None, 300, ["BROKER_DOWN"], "impaired"),
        (seen(Step.RUNNING, Phase.UNRESPONSIVE), None, 300, ["BROKER_UNRESPONSIVE"], "impaired"),
        (seen(Step.RUNNING, Phase.READY, silence="?"), None, 300, ["NODE_UNREACHABLE"], "impaired"),
        (seen(Step.RUNNING, Phase.READY), "bad XML", 300, ["CHANGES_ROLLED_BACK"], "healthy"),
        (seen(Step.RUNNING, Phase.READY), None, 29, ["CERTIFICATE_EXPIRING"], "healthy"),
        (seen(Step.RUNNING, Phase.READY), None, -1, ["CERTIFICATE_EXPIRING"], "impaired"),
    ],
)
def test_health(situation, failure, days_left, codes, health):
    problems = problems_of(situation, Circumstances(failure, timedelta(days=days_left)))
    assert [problem.code for problem in problems] == codes
    assert health_of(situation.step, problems) == health
