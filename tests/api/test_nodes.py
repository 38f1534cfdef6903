"""Joining, draining and removing nodes, with played ones."""

import random

import httpx
import pytest

from contracts.joining import JOIN_PATH, JoinRequest
from contracts.reports import HandoverReport, Phase, SharedDirectory
from contracts.specs import Desired
from tests.support.played_fleet import PlayedFleet
from tests.support.played_node import let_time_pass, node_facts, run_due_steps
from tests.support.served_api import refusal


@pytest.fixture
def single(api, fleet):
    broker_id = api.create()
    fleet.settle()
    fleet.starts.clear()
    return broker_id


def states(api):
    return {node["name"]: node["state"] for node in api.call("GET", "/nodes")["items"]}


def drain(api, fleet, name):
    api.call("POST", f"/nodes/{name}/drain")
    fleet.settle()
    return states(api)[name]


def test_a_token_joins_one_node_in_its_zone(api):
    token = api.call("POST", "/join-tokens", {"node_name": "x", "zone": "rack-7"})["token"]
    request = JoinRequest(token=token, facts=node_facts())
    api.send_join(request)
    assert api.call("GET", "/nodes/x")["zone"] == "rack-7"
    with pytest.raises(httpx.HTTPStatusError, match="403"):
        api.send_join(request)
    api.call("POST", "/join-tokens", {"node_name": "x", "zone": "other"}, status=409)


def test_a_join_whose_reply_was_lost_can_be_repeated_by_that_node_alone(api, on_both_databases):
    token = api.call("POST", "/join-tokens", {"node_name": "x"})["token"]
    request = JoinRequest(token=token, facts=node_facts(), attempt="a" * 32)
    assert api.send_join(request) == api.send_join(request)
    with pytest.raises(httpx.HTTPStatusError, match="403"):
        api.send_join(request.model_copy(update={"attempt": "b" * 32}))


def test_a_copy_of_the_shared_directory_is_refused_at_the_join(api, fleet):
    fleet.wait(seconds=16)
    token = api.call("POST", "/join-tokens", {"node_name": "x"})["token"]

    def join(*sees):
        facts = node_facts(shared_directory=SharedDirectory(id="nfs", sees=sees))
        body = JoinRequest(token=token, facts=facts).model_dump_json()
        return api.http.post(JOIN_PATH, content=body, auth=None)

    assert "does not show on this machine" in join().json()["detail"]
    assert join(fleet.nodes["a"].id).is_success


def test_a_cordoned_node_takes_nothing_new(api, fleet, single):
    for name in "abc":
        api.call("POST", f"/nodes/{name}/cordon")
    fleet.settle()
    assert "a is cordoned" in refusal(api.create, name="second")[2]
    assert api.phases(single) == [("a", "ready")]
    api.call("POST", "/nodes/c/uncordon")
    assert api.phases(api.create("second")) == [("c", None)]


def test_a_drain_fails_a_pair_over_and_replaces_its_member(api, fleet, pair, on_both_databases):
    api.call("DELETE", "/nodes/a?lost=true", status=409)
    assert drain(api, fleet, "a") == "drained"
    assert (api.phases(pair), fleet.outages) == ([("c", "standby"), ("b", "ready")], 0)
    old = fleet.spec(f"{pair}-1")
    assert (old.desired, old.discards_shared_store) == (Desired.ABSENT, None)
    assert fleet.spec(f"{pair}-2").workload.pairing.members == (f"{pair}-3", f"{pair}-2")
    api.call("DELETE", "/nodes/a")
    assert states(api) == {"b": "ready", "c": "ready"}
    assert not fleet.nodes["a"].report()


def test_with_no_other_node_a_drained_member_stays_as_the_standby(api, fleet, pair):
    api.call("POST", "/nodes/c/cordon")
    assert drain(api, fleet, "a") == "draining"
    assert api.phases(pair) == [("a", "standby"), ("b", "ready")]
    assert api.problems(pair) == ["CANNOT_MOVE"]
    assert "c is cordoned" in api.call("GET", "/nodes/a")["brokers"][0]["move_problem"]
    api.call("POST", "/nodes/c/uncordon")
    fleet.wait(seconds=31)
    assert (states(api)["a"], api.problems(pair)) == ("drained", [])


def test_a_drain_says_when_a_pair_has_no_standby_to_fail_over_to(api, fleet, pair):
    fleet.switch_off("b")
    assert (drain(api, fleet, "a"), fleet.starts) == ("draining", [])
    (held,) = api.call("GET", "/nodes/a")["brokers"]
    assert "node b has not reported" in held["move_problem"]


def test_a_single_broker_keeps_its_old_store_until_it_serves_from_the_copy(
    api, fleet, single, on_both_databases
):
    old, new = f"{single}-1", f"{single}-2"
    starting = {"phase": Phase.STARTING}
    fleet.fault = lambda s: s.instance_id == new and s.desired is Desired.RUNNING and starting
    assert drain(api, fleet, "a") == "draining"
    assert fleet.spec(old).desired is Desired.STOPPED
    assert fleet.spec(new).workload.expects_store
    fleet.fault = lambda _: None
    fleet.settle()
    assert (states(api)["a"], api.phases(single)) == ("drained", [("b", "ready")])
    assert api.view(single)["host_name"] == "192.0.2.2"


def test_on_one_machine_a_move_keeps_the_endpoints(api, on_both_databases):
    fleet = PlayedFleet(api)
    for name in "abc":
        fleet.join(name, machine_id="local", ip_address="127.0.0.1")
    brokers = [api.create(), api.create("pair", DeploymentMode="ACTIVE_STANDBY_MULTI_AZ")]
    fleet.settle()
    before = [api.view(broker)["endpoints"] for broker in brokers]
    for name in "ab":
        assert drain(api, fleet, name) == "drained"
        api.call("POST", f"/nodes/{name}/uncordon")
    assert [api.view(broker)["endpoints"] for broker in brokers] == before


@pytest.mark.parametrize("outcome", [{"digest": "other"}, {"failure": "no space"}])
def test_a_bad_copy_leaves_the_broker_where_it_was(api, fleet, single, outcome):
    receiver = f"{single}-2"
    report = {"phase": Phase.STOPPED, "handover": HandoverReport(id=receiver, **outcome)}
    fleet.fault = lambda spec: spec.instance_id == receiver and report
    assert drain(api, fleet, "a") == "draining"
    fleet.wait(hours=1)
    assert (api.phases(single), fleet.starts) == ([("a", "ready")], [f"{single}-1"])
    assert api.problems(single) == ["CANNOT_MOVE"]
    assert drain(api, fleet, "a") == "drained"


def test_a_busy_port_on_the_new_node_is_swapped(api, fleet, single):
    port = api.view(single)["endpoints"][0]["port"]

    def fault(spec):
        arrived = spec.desired is Desired.RUNNING and spec.instance_id.endswith("-2")
        if arrived and port in [listener.port for listener in spec.workload.listeners]:
            return {"phase": Phase.FAILING, "busy_ports": (port,)}
        return None

    fleet.fault = fault
    assert drain(api, fleet, "a") == "drained"
    assert api.view(single)["endpoints"][0]["port"] != port


def test_silence_never_starts_a_second_writer(api, fleet, single, on_both_databases):
    fleet.switch_off("a")
    assert (drain(api, fleet, "a"), api.problems(single)) == ("unreachable", ["NODE_UNREACHABLE"])
    api.call("DELETE", "/nodes/a", status=409)
    api.call("DELETE", "/nodes/a?lost=true")
    fleet.wait(days=1)
    assert (states(api)["a"], api.problems(single), fleet.starts) == ("lost", ["STORE_LOST"], [])
    api.mq.delete_broker(BrokerId=single)
    fleet.settle()
    assert api.call("GET", "/brokers")["items"] == []


def test_a_lost_node_that_joins_again_brings_its_broker_back(api, fleet, single):
    fleet.switch_off("a")
    api.call("DELETE", "/nodes/a?lost=true")
    fleet.silent.clear()
    fleet.settle()
    assert api.problems(single) == ["STORE_LOST"]
    fleet.join("a")
    fleet.settle()
    assert api.view(single)["health"] == "healthy"


def test_a_lost_member_is_replaced(api, fleet, pair, on_both_databases):
    fleet.switch_off("a")
    api.call("DELETE", "/nodes/a?lost=true")
    fleet.settle()
    assert (api.phases(pair), api.problems(pair)) == ([("c", "standby"), ("b", "ready")], [])


def test_a_long_silent_member_is_replaced_and_removed_when_its_node_returns(api, fleet, pair):
    fleet.switch_off("a")
    fleet.wait(hours=1)  # nobody was heard, as when the plane is down
    assert api.problems(pair) == ["NO_STANDBY"]
    for _ in range(36):
        fleet.wait(seconds=19)
    assert api.phases(pair) == [("c", "standby"), ("b", "ready")]
    fleet.silent.clear()
    fleet.wait(seconds=3)
    assert fleet.spec(f"{pair}-1").desired is Desired.ABSENT
    assert api.call("GET", "/nodes/a")["instances"] == 0


def test_a_drain_fails_over_only_once_to_a_standby_that_cannot_serve(api, fleet, pair):
    fleet.fault = lambda spec: spec.instance_id.endswith("-2") and {"phase": Phase.STANDBY}
    assert (drain(api, fleet, "a"), fleet.starts) == ("draining", [f"{pair}-1"])
    assert api.problems(pair) == ["CANNOT_MOVE"]


def test_a_broker_that_is_becoming_a_pair_is_lost_with_its_first_node(api, fleet, single):
    api.call("POST", f"/brokers/{single}/make-pair")
    waiting = {"phase": Phase.FAILING, "failures": 3, "detail": "no store"}
    fleet.fault = lambda spec: spec.instance_id.endswith("-2") and waiting
    fleet.switch_off("a")
    api.call("DELETE", "/nodes/a?lost=true")
    fleet.wait(hours=1)
    assert api.problems(single) == ["STORE_LOST"]
    fleet.silent.clear()
    fleet.fault = lambda _: None
    fleet.join("a")
    fleet.settle()
    assert api.view(single)["health"] == "healthy"


@pytest.mark.parametrize("steps_before_the_backup", [0, 1])
def test_a_database_from_before_a_move_deletes_no_store(
    api, fleet, single, steps_before_the_backup
):
    api.call("POST", "/nodes/a/drain")
    for _ in range(steps_before_the_backup):
        run_due_steps(api.plane)
        let_time_pass(api.plane, seconds=3)
    backup = api.rows()
    fleet.settle()
    api.restore(backup)
    let_time_pass(api.plane, hours=1)
    run_due_steps(api.plane)
    fleet.wait(seconds=3)
    drain(api, fleet, "a")
    assert fleet.spec(f"{single}-2").desired is Desired.RUNNING
    assert any(f"{single}-2" in each for each in api.call("GET", "/status")["problems"])


@pytest.mark.parametrize("seed", range(3))
def test_no_mix_of_requests_stops_a_pair_that_has_no_standby(api, fleet, pair, seed):
    chance = random.Random(seed)
    requests = [
        f"/v1/brokers/{pair}/reboot",
        f"/api/v1/brokers/{pair}/failover",
        f"/api/v1/brokers/{pair}/certificate/renew",
        *(f"/api/v1/nodes/{name}/{verb}" for name in "abc" for verb in ("drain", "uncordon")),
    ]
    for _ in range(25):
        assert api.http.post(chance.choice(requests)).status_code in (200, 202, 400, 409)
        for _ in range(chance.randrange(3)):
            fleet.step()
    fleet.settle()
    assert (fleet.outages, api.view(pair)["health"]) == (0, "healthy")
    assert len(fleet.starts) > 2
