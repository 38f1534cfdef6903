"""UpdateBroker: what waits, what acts at once, and what is refused."""

import pytest

from contracts.reports import Phase
from tests.support.played_node import GIB, node_facts, storing
from tests.support.served_api import LDAP, document, refusal

WINDOW = {"DayOfWeek": "monday", "TimeOfDay": "3:00", "TimeZone": "CET"}


def reserved_gib(api):
    return sum(row.reserved_memory_bytes for row in api.rows()["instances"]) / GIB


def test_terraforms_calls_merge_and_may_be_repeated(api, node, on_both_databases):
    broker = api.create(EngineVersion="5.18")
    node.converge()
    configuration = {"Id": api.configuration(document()), "Revision": 2}

    def apply():
        api.update(broker, SecurityGroups=["sg-1"])
        api.update(broker, Configuration=configuration, EngineVersion="6.3", Logs={"Audit": True})
        api.update(broker, HostInstanceType="mq.m5.large")
        api.update(broker, AutoMinorVersionUpgrade=False)
        api.update(broker, MaintenanceWindowStartTime=WINDOW)
        return api.actions(broker), api.rows()["broker_setups"]

    assert apply() == apply()
    at_once = {
        "SecurityGroups": ["sg-1"],
        "AutoMinorVersionUpgrade": False,
        "MaintenanceWindowStartTime": WINDOW,
        "BrokerState": "RUNNING",
    }
    later = {"EngineVersion": "6.3", "HostInstanceType": "mq.m5.large"}
    described = api.describe(broker)
    assert described.items() >= (at_once | {"EngineVersion": "5.18"}).items()
    assert {name: described[f"Pending{name}"] for name in later} == later
    assert described["Logs"]["Pending"] == {"Audit": True, "General": False}

    api.mq.reboot_broker(BrokerId=broker)
    assert refusal(api.update, broker_id=broker)[0] == "ConflictException"
    node.converge()
    described = api.describe(broker)
    assert described.items() >= (at_once | later).items()
    assert not [name for name in (*described, *described["Logs"]) if name.startswith("Pending")]
    workload = node.specs[broker].workload
    assert (workload.build[:4], workload.limits.memory_bytes) == ("6.3.", 8 * GIB)
    settled = api.actions(broker), api.rows()["broker_setups"]
    assert apply() == settled


def test_asking_for_what_is_current_withdraws_a_change_and_its_reservation(api, broker):
    api.update(broker, HostInstanceType="mq.m5.large", Logs={"General": True})
    assert reserved_gib(api) == 8
    api.update(broker, HostInstanceType="mq.t3.micro")
    assert (reserved_gib(api), api.view(broker)["pending_changes"]) == (1, ["turn general logs on"])
    api.update(broker, Logs={"General": False})
    assert len(api.rows()["broker_setups"]) == 1


def test_another_spelling_needs_no_restart(api, broker):
    spelled = {"AuthenticationStrategy": "SIMPLE", "HostInstanceType": "MQ.T3.MICRO"}
    api.update(broker, **spelled)
    assert api.describe(broker).items() >= spelled.items()
    assert api.view(broker)["pending_changes"] == []


@pytest.mark.parametrize(
    ("changes", "attribute", "cause"),
    [
        ({"EngineVersion": "6.2"}, "engineVersion", "cannot go back"),
        ({"HostInstanceType": "mq.m5.4xlarge"}, "hostInstanceType", "short of vCPUs"),
        ({"HostInstanceType": "mq.huge"}, "hostInstanceType", "not offered"),
        ({"AuthenticationStrategy": "LDAP"}, "ldapServerMetadata", "go together"),
        ({"LdapServerMetadata": LDAP}, "ldapServerMetadata", "go together"),
        ({"StorageSize": 5}, "storageSize", "instance type"),
    ],
)
def test_a_refusal_changes_nothing(api, node, broker, changes, attribute, cause):
    node.say(broker, Phase.READY, store_build=node.specs[broker].workload.build)
    before = api.rows()
    _, named, message = refusal(api.update, broker_id=broker, SecurityGroups=["sg"], **changes)
    assert (named, cause in message) == (attribute, True), message
    assert api.rows() == before


@pytest.fixture
def large(api, node):
    broker = api.create(HostInstanceType="mq.m5.large")
    node.converge()
    return broker


def test_a_smaller_size_must_hold_what_is_stored(api, node, large):
    shrink = {"broker_id": large, "HostInstanceType": "mq.t3.micro"}
    assert "not known" in refusal(api.update, **shrink)[2]
    node.say(large, Phase.READY, limits=storing(21 * GIB))
    assert "stores 21 GiB" in refusal(api.update, **shrink)[2]
    node.facts = node_facts(memory_bytes=GIB // 2)  # a full node is a reason to shrink
    node.say(large, Phase.READY, limits=storing(GIB))
    api.update(**shrink)
    assert reserved_gib(api) == 8
    api.reboot(node, large)
    assert reserved_gib(api) == 1


def test_a_store_that_outgrew_a_pending_size_keeps_its_own(api, node, large):
    node.say(large, Phase.READY, limits=storing(GIB))
    api.update(large, HostInstanceType="mq.t3.micro", Logs={"Audit": True})
    node.say(large, Phase.READY, limits=storing(21 * GIB))
    assert api.reboot(node, large).limits.store_bytes == 200 * GIB
    assert api.describe(large)["Logs"]["Audit"]
    assert api.problems(large) == ["CHANGES_ROLLED_BACK"]


def test_a_brokers_own_messages_do_not_count_against_its_growth(api, node, large):
    node.facts = node_facts(thin_storage=False, disk_bytes=300 * GIB, disk_free_bytes=150 * GIB)
    node.say(large, Phase.READY, limits=storing(150 * GIB))
    api.update(large, HostInstanceType="mq.m5.xlarge")
    assert reserved_gib(api) == 16
