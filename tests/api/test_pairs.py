"""Pairs through the API, with played nodes."""

import pytest

from contracts.reports import Phase, SharedDirectory
from controller.nodes.zones import subnet_of
from tests.support.authorities import authority, certify
from tests.support.installations import PASSWORD
from tests.support.played_fleet import PlayedFleet
from tests.support.played_node import GIB
from tests.support.served_api import native_request, refusal

PAIR = {"DeploymentMode": "ACTIVE_STANDBY_MULTI_AZ"}
DYING = {"phase": Phase.FAILING, "failures": 3, "detail": "bad XML"}
LARGE = "mq.m5.large"


def is_large(spec):
    return spec.workload and spec.workload.limits.memory_bytes > GIB


def test_a_pair_has_two_instances_on_one_store(api, fleet, pair, on_both_databases):
    described, view = api.describe(pair), api.view(pair)
    assert (described["BrokerState"], described["ActionsRequired"]) == ("RUNNING", [])
    assert described["SubnetIds"] == [subnet_of("a"), subnet_of("b")]
    first, second = (each["Endpoints"][0] for each in described["BrokerInstances"])
    assert second == first.replace("192.0.2.1", "192.0.2.2") != first
    assert view["failover_url"].startswith(f"failover:({first},{second})")
    assert api.phases(pair) == [("a", "ready"), ("b", "standby")]
    assert not {"subnetIds", "publiclyAccessible"} & set(view["recorded_only"])
    one, other = (fleet.spec(f"{pair}-{n}").workload for n in (1, 2))
    assert (one.uid, one.store_id, one.pairing) == (other.uid, other.store_id, other.pairing)
    assert one.management_secret != other.management_secret

    api.mq.delete_broker(BrokerId=pair)
    fleet.settle()
    assert api.call("GET", "/brokers")["items"] == []
    assert {spec.discards_shared_store for _, spec in fleet.specs.values()} == {one.store_id}


def test_on_one_node_they_share_it_and_the_api_says_so(api):
    fleet = PlayedFleet(api)
    fleet.join("only")
    pair = api.create(**PAIR)
    fleet.settle()
    assert (api.view(pair)["health"], api.problems(pair)) == ("healthy", ["PAIR_SHARES_NODE"])
    assert len({each["port"] for each in api.view(pair)["endpoints"]}) == 10
    api.create("again", SubnetIds=api.describe(pair)["SubnetIds"], **PAIR)


@pytest.mark.parametrize(
    ("second", "members", "words"),
    [
        ({"shared": None}, {}, "b has no shared_directory"),
        ({"shared": "other"}, {}, "b has another shared directory"),
        ({"shared_directory": SharedDirectory(id="nfs")}, {}, "does not see the file locks"),
        ({"shared_directory": SharedDirectory(problem="Not mounted.")}, {}, "(Not mounted)"),
        ({"memory_bytes": GIB // 2}, {}, "b is short of memory"),
        ({}, {"Tags": {"mqplane:store": "jdbc"}}, "store_database_url"),
        ({}, {"Tags": {"mqplane:store": "local"}}, "shared or jdbc"),
        ({}, {"StorageType": "ebs", "HostInstanceType": LARGE}, "[ebs] is not available"),
        ({}, {"SubnetIds": ["s", "s"]}, "two different subnets"),
        ({}, {"SubnetIds": [subnet_of("a")]}, "not in the subnet's zone"),
        ({}, {"DataReplicationMode": "CRDR"}, "not offered"),
    ],
)
def test_a_pair_with_no_place_is_refused(api, second, members, words):
    fleet = PlayedFleet(api)
    fleet.join("a", zone="a")
    fleet.join("b", zone="b", **second)
    before = api.rows()
    code, _, message = refusal(api.create, **PAIR | members)
    assert (code, words in message) == ("BadRequestException", True), message
    assert api.rows() == before


def test_subnets_and_public_access_choose_nodes(api, fleet):
    pair = api.create(SubnetIds=[subnet_of("c"), subnet_of("b")], **PAIR)
    assert [node for node, _ in api.phases(pair)] == ["c", "b"]
    foreign = api.create("foreign", SubnetIds=["subnet-0fromaws"], PubliclyAccessible=True)
    assert {"subnetIds", "publiclyAccessible"} <= set(api.view(foreign)["recorded_only"])

    fleet.join("edge", public=True, host_name="edge.example.test", memory_bytes=999 * GIB)
    public = api.view(api.create("public", PubliclyAccessible=True))
    assert (public["instances"][0]["node"], public["host_name"]) == ("edge", "edge.example.test")
    assert api.phases(api.create("private"))[0][0] != "edge"


def test_a_reboot_rolls_standby_first(api, fleet, pair, on_both_databases):
    api.update(pair, HostInstanceType=LARGE)
    api.mq.reboot_broker(BrokerId=pair)
    fleet.settle()
    assert (fleet.starts, fleet.outages) == ([f"{pair}-2", f"{pair}-1"], 0)
    assert api.phases(pair) == [("a", "standby"), ("b", "ready")]
    assert (api.view(pair)["size"], api.view(pair)["health"]) == (LARGE, "healthy")


def test_a_change_that_the_standby_cannot_take_never_reaches_the_active_one(api, fleet, pair):
    fleet.fault = lambda spec: is_large(spec) and DYING
    api.update(pair, HostInstanceType=LARGE)
    api.mq.reboot_broker(BrokerId=pair)
    fleet.settle()
    assert fleet.starts == [f"{pair}-2"] * 2
    assert not is_large(fleet.spec(f"{pair}-1"))
    assert api.phases(pair) == [("a", "ready"), ("b", "standby")]
    assert api.problems(pair) == ["CHANGES_ROLLED_BACK"]
    assert api.describe(pair)["PendingHostInstanceType"] == LARGE


def test_a_change_that_fails_only_on_taking_over_is_rolled_back_on_both(api, fleet, pair):
    fleet.fault = lambda _: all(is_large(spec) for _, spec in fleet.specs.values()) and DYING
    api.update(pair, HostInstanceType=LARGE)
    api.mq.reboot_broker(BrokerId=pair)
    fleet.settle()
    assert not any(is_large(spec) for _, spec in fleet.specs.values())
    assert (api.view(pair)["health"], api.problems(pair)) == ("healthy", ["CHANGES_ROLLED_BACK"])


def test_without_a_standby_the_active_one_is_left_alone(api, fleet, pair):
    fleet.switch_off("b")
    assert (api.view(pair)["health"], api.problems(pair)) == ("impaired", ["NO_STANDBY"])
    api.call("POST", f"/brokers/{pair}/failover", status=409)
    api.mq.reboot_broker(BrokerId=pair)
    fleet.settle()
    assert (fleet.starts, api.view(pair)["state"]) == ([], "RUNNING")
    assert "RollingStopped" in api.actions(pair)


def test_a_reboot_spares_the_survivor_of_a_host_that_has_only_just_died(api, fleet, pair):
    fleet.silent.add("a")
    fleet.report()
    api.mq.reboot_broker(BrokerId=pair)
    fleet.settle()
    fleet.wait(seconds=31)
    assert (fleet.starts, api.view(pair)["state"]) == ([], "RUNNING")


def test_a_restored_database_rolls_the_pair(api, fleet, pair):
    backup = api.rows()
    for _ in range(2):
        api.mq.reboot_broker(BrokerId=pair)
        fleet.settle()
    api.restore(backup)
    fleet.wait(seconds=3)
    assert (fleet.outages, api.view(pair)["health"]) == (0, "healthy")


def test_a_drill_applies_nothing_that_is_pending(api, fleet, pair):
    api.update(pair, HostInstanceType=LARGE)
    api.call("POST", f"/brokers/{pair}/failover")
    fleet.settle()
    assert (api.phases(pair), fleet.outages) == ([("a", "standby"), ("b", "ready")], 0)
    assert api.describe(pair)["PendingHostInstanceType"] == LARGE
    assert not is_large(fleet.spec(f"{pair}-1"))


def test_a_live_change_is_current_only_once_the_standby_has_it(api, fleet, pair):
    api.mq.create_user(BrokerId=pair, Username="new", Password=PASSWORD)
    api.call("POST", f"/brokers/{pair}/apply")
    fleet.fault = lambda spec: spec.instance_id.endswith("-2") and {"phase": Phase.STARTING}
    fleet.settle()
    assert api.view(pair)["applying"]
    fleet.fault = lambda _: None
    fleet.settle()
    assert (api.view(pair)["applying"], api.view(pair)["pending_changes"]) == (False, [])
    assert fleet.starts == []


def test_an_own_certificate_must_name_both_instances(api):
    fleet = PlayedFleet(api)
    for name in "ab":
        fleet.join(name, host_name=f"{name}.example.test")
    pair = api.create(**PAIR)
    fleet.settle()
    path = f"/brokers/{pair}/certificate"
    refused = api.call("PUT", path, certify(authority(), "a.example.test").body, status=400)
    assert "b.example.test" in refused["detail"]
    assert api.call("PUT", path, certify(authority(), "*.example.test").body)["own"]


def test_a_single_broker_becomes_a_pair(api, fleet, on_both_databases):
    broker = api.call("POST", "/brokers", native_request())["id"]
    fleet.settle()
    api.call("POST", f"/brokers/{broker}/failover", status=400)
    endpoints = api.view(broker)["endpoints"]
    made = api.call("POST", f"/brokers/{broker}/make-pair", {"subnet_id": subnet_of("c")})
    fleet.settle()
    described = api.describe(broker)
    assert api.phases(broker) == [("a", "ready"), ("c", "standby")]
    assert api.view(broker)["endpoints"][:5] == endpoints
    for value in (described["DeploymentMode"], *described["SubnetIds"]):
        assert f'"{value}"' in made["terraform_edit"]
    assert fleet.spec(f"{broker}-2").workload.expects_store
    api.call("POST", f"/brokers/{broker}/make-pair", status=409)
