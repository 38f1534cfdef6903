"""Restarts that nobody asks for: the maintenance window, and the way back from a bad change."""

from datetime import UTC, datetime, timedelta

import pytest

from contracts.reports import Phase
from controller.brokers.maintenance import DAYS
from engine_rules.registry import DEFAULT_ENGINE
from tests.support.played_node import GIB, let_time_pass, storing
from tests.support.served_api import document, refusal

NEWEST, *_, OLDEST = DEFAULT_ENGINE.builds
PATCH = f"{NEWEST.line}.99"
DYING = {"phase": Phase.FAILING, "failures": 3, "detail": "bad XML"}


def open_window(api, broker):
    began = datetime.now(UTC) - timedelta(hours=1)
    window = {"DayOfWeek": DAYS[began.weekday()], "TimeOfDay": f"{began:%H:%M}"}
    api.update(broker, MaintenanceWindowStartTime=window)


def test_a_window_restarts_once_and_only_for_something(api, node, broker):
    api.update(broker, Logs={"Audit": True})
    assert node.wait(minutes=2) == []
    api.update(broker, Logs={"Audit": False})
    open_window(api, broker)
    assert node.wait(minutes=2) == []
    api.update(broker, Logs={"Audit": True}, SecurityGroups=["sg"])
    assert node.step() == []  # the caller may have more calls to make
    (spec,) = node.wait(minutes=2)
    assert spec.boot == spec.generation
    node.say(broker, Phase.READY)
    assert api.describe(broker)["Logs"]["Audit"]
    api.update(broker, Logs={"Audit": False})
    assert node.wait(minutes=2) == []
    assert len(node.wait(weeks=1)) == 1


def test_a_silent_node_is_given_no_reboot_and_polled_slowly(api, node, broker):
    api.update(broker, Logs={"Audit": True})
    open_window(api, broker)
    let_time_pass(api.plane, minutes=2)
    node.step()
    (row,) = api.rows()["brokers"]
    assert row.step == "running"
    assert row.next_run_at - row.lease_until > timedelta(seconds=30)


def test_what_was_rolled_back_waits_until_it_is_changed(api, node, broker, on_both_databases):
    before = node.specs[broker].workload.configuration
    api.update(broker, Configuration={"Id": api.configuration(document())})
    open_window(api, broker)
    node.wait(minutes=2)
    (back,) = node.say(broker, **DYING)
    assert (back.workload.configuration, back.boot) == (before, back.generation)
    node.say(broker, Phase.READY)
    (problem,) = api.describe(broker)["ActionsRequired"]
    assert "bad XML" in problem["ActionRequiredInfo"]
    assert node.wait(weeks=1) == []
    api.update(broker, Configuration={"Id": api.configuration(document("<plugins/>"))})
    assert (api.problems(broker), len(node.wait(minutes=2))) == ([], 1)


def test_a_window_does_not_restart_for_a_resize_that_it_withdraws(api, node):
    broker = api.create(HostInstanceType="mq.m5.large")
    node.converge()
    node.say(broker, Phase.READY, limits=storing(GIB))
    api.update(broker, HostInstanceType="mq.t3.micro")
    node.say(broker, Phase.READY, limits=storing(21 * GIB))
    open_window(api, broker)
    assert node.wait(minutes=2) == []
    assert api.actions(broker)[-1] == "ResizeWithdrawn"
    api.mq.delete_user(BrokerId=broker, Username="app")
    assert len(node.wait(weeks=1)) == 1


@pytest.mark.parametrize("automatic", [True, False])
def test_an_added_patch(api, node, broker, automatic):
    api.update(broker, AutoMinorVersionUpgrade=automatic)
    addition = {"build": PATCH, "lock": "sums"}
    added, older, *_ = api.call("POST", "/engines", addition)["items"]
    assert (added["added"], added["default"], older["behind"]) == (True, True, ["orders"])
    api.call("POST", "/engines", addition, status=409)
    api.call("POST", "/engines", addition | {"build": "9.9.9"}, status=400)
    open_window(api, broker)
    sent = [(spec.workload.build, spec.workload.package_lock) for spec in node.wait(minutes=2)]
    assert sent == ([(PATCH, "sums")] if automatic else [])
    node.say(broker, Phase.READY)
    assert api.describe(broker)["EngineVersion"] == NEWEST.line
    assert any(each["behind"] for each in api.call("GET", "/engines")["items"]) != automatic


@pytest.fixture
def upgrading(api, node):
    broker = api.create(EngineVersion=OLDEST.line)
    node.converge()
    api.update(broker, EngineVersion=NEWEST.line, Logs={"Audit": True})
    api.mq.reboot_broker(BrokerId=broker)
    node.step()
    return broker


def test_an_upgrade_goes_back_if_the_node_can(api, node, upgrading):
    (back,) = node.say(upgrading, **DYING, store_build=NEWEST.version)
    assert back.workload.build == OLDEST.version
    assert node.say(upgrading, Phase.STARTING, store_build=NEWEST.version) == []
    node.say(upgrading, Phase.READY, store_build=OLDEST.version)
    described = api.describe(upgrading)
    assert (described["BrokerState"], described["EngineVersion"]) == ("RUNNING", OLDEST.line)


def test_an_upgrade_that_clients_used_is_kept(api, node, upgrading, on_both_databases):
    node.say(upgrading, **DYING, store_build=NEWEST.version)
    (kept,) = node.say(upgrading, Phase.FAILING, failures=1, store_build=NEWEST.version)
    assert (kept.workload.build, kept.boot) == (NEWEST.version, kept.generation)
    assert node.say(upgrading, Phase.READY, store_build=NEWEST.version) == []
    view = api.view(upgrading)
    assert (view["state"], view["engine_version"]) == ("RUNNING", NEWEST.line)
    assert view["pending_changes"] == ["turn audit logs on"]


def test_a_store_ahead_of_a_restored_database_sets_the_build(api, node):
    broker = api.create(EngineVersion=OLDEST.line)
    node.converge()
    (kept,) = node.say(broker, Phase.READY, store_build=NEWEST.version)
    assert kept.workload.build == NEWEST.version
    node.say(broker, Phase.READY, store_build=NEWEST.version)
    view = api.view(broker)
    assert (view["engine_version"], view["pending_changes"]) == (NEWEST.line, [])


def test_an_upgrade_that_fails_after_the_deadline_is_rolled_back(api, node, upgrading):
    node.say(upgrading, Phase.PREPARING, store_build=OLDEST.version)
    node.wait(minutes=21)
    (back,) = node.say(upgrading, **DYING, store_build=OLDEST.version)
    assert back.workload.build == OLDEST.version
    node.say(upgrading, Phase.READY, store_build=OLDEST.version)
    assert api.problems(upgrading) == ["CHANGES_ROLLED_BACK"]
    assert api.describe(upgrading)["PendingEngineVersion"] == NEWEST.line


def test_an_upgrade_that_clients_used_is_kept_when_it_fails_its_trial(api, node, upgrading):
    node.say(upgrading, Phase.READY, store_build=NEWEST.version)
    node.say(upgrading, **DYING, store_build=NEWEST.version)
    (kept,) = node.say(upgrading, Phase.FAILING, failures=1, store_build=NEWEST.version)
    assert kept.workload.build == NEWEST.version
    node.say(upgrading, Phase.READY, store_build=NEWEST.version)
    assert api.describe(upgrading)["Logs"]["Pending"]["Audit"]  # the rest was rolled back
    assert refusal(api.update, broker_id=upgrading, EngineVersion=OLDEST.line)[1] == "engineVersion"


@pytest.mark.parametrize(("minutes_steady", "rolled_back"), [(2, True), (6, False)])
def test_a_change_that_starts_and_soon_keeps_dying(
    api, node, broker, on_both_databases, minutes_steady, rolled_back
):
    before = node.specs[broker].workload.configuration
    changed = {"Id": api.configuration(document()), "Revision": 2}
    api.update(broker, Configuration=changed)
    api.reboot(node, broker)
    node.say(broker, Phase.READY)
    node.wait(minutes=minutes_steady)
    sent = node.say(broker, **DYING)
    assert [spec.workload.configuration for spec in sent] == [before] * rolled_back
    node.say(broker, Phase.READY)
    assert (
        api.describe(broker)["Configurations"]["Pending" if rolled_back else "Current"] == changed
    )
    assert node.say(broker, **DYING) == []  # there is no further way back


def test_an_added_build_can_be_removed_while_no_broker_needs_it(api, node, broker):
    api.call("POST", "/engines", {"build": PATCH, "lock": "sums"})
    api.update(broker, EngineVersion=PATCH)
    assert "orders" in api.call("DELETE", f"/engines/activemq/{PATCH}", status=409)["detail"]
    api.update(broker, EngineVersion=NEWEST.line)
    assert api.call("DELETE", f"/engines/activemq/{PATCH}")["items"][0]["build"] == NEWEST.version
    api.call("DELETE", f"/engines/activemq/{NEWEST.version}", status=404)
