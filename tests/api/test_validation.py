"""Each of CreateBroker's rules names its field, changes nothing and repeats no password."""

import pytest

from tests.support.installations import PASSWORD
from tests.support.played_node import GIB
from tests.support.served_api import LDAP, broker_request, refusal


def user(**changes):
    return {"Users": [{"Username": "app", "Password": PASSWORD} | changes]}


def ldap(**changes):
    return {"AuthenticationStrategy": "ldap", "LdapServerMetadata": LDAP | changes}


def window(**changes):
    return {"MaintenanceWindowStartTime": {"DayOfWeek": "MONDAY", "TimeOfDay": "03:00"} | changes}


RULES = [
    ({"BrokerName": None}, "brokerName", "is required"),
    ({"BrokerName": ""}, "brokerName", "1 to 50"),
    ({"BrokerName": "x" * 51}, "brokerName", "1 to 50"),
    ({"BrokerName": "a.b"}, "brokerName", "[a.b]"),
    ({"BrokerName": "orders\n"}, "brokerName", "[orders\\n]"),
    ({"BrokerName": "#{6*7}"}, "brokerName", "[#{6*7}]"),
    ({"EngineType": "RabbitMQ"}, "engineType", "RabbitMQ is not offered yet"),
    ({"EngineType": "kafka"}, "engineType", "[kafka]"),
    ({"EngineVersion": "5.14"}, "engineVersion", "Valid values: [6.3, 6.2"),
    ({"EngineVersion": "6.3.999"}, "engineVersion", "[6.3.999]"),
    ({"EngineVersion": "latest"}, "engineVersion", "[latest]"),
    ({"HostInstanceType": "mq.huge"}, "hostInstanceType", "mq.t3.micro"),
    ({"DeploymentMode": "both"}, "deploymentMode", "must be one of"),
    ({"DeploymentMode": "CLUSTER_MULTI_AZ"}, "deploymentMode", "ActiveMQ has no"),
    ({"DeploymentMode": "ACTIVE_STANDBY_MULTI_AZ"}, "deploymentMode", "no shared_directory"),
    ({"PubliclyAccessible": "yes"}, "publiclyAccessible", "boolean"),
    ({"AuthenticationStrategy": "ldap"}, "ldapServerMetadata", "go together"),
    ({"AuthenticationStrategy": "config_managed"}, "authenticationStrategy", "SIMPLE and LDAP"),
    ({"LdapServerMetadata": LDAP}, "ldapServerMetadata", "go together"),
    (
        {"LdapServerMetadata": {"ServiceAccountPassword": PASSWORD}},
        "ldapServerMetadata.hosts",
        "is required",
    ),
    (ldap(Hosts=["other.example.test"]), "ldapServerMetadata.hosts", "allowed_hosts"),
    (ldap(Hosts=["ldap.example.test:389"]), "ldapServerMetadata.hosts", "allowed_hosts"),
    (ldap(Hosts=["ldap.example.test", "localhost"]), "ldapServerMetadata.hosts", "[localhost]"),
    (ldap(Hosts=["a/b.partner.example.test"]), "ldapServerMetadata.hosts[0]", "DNS name"),
    (ldap(ServiceAccountPassword=""), "ldapServerMetadata.serviceAccountPassword", "1 to 1024"),
    (
        ldap(ServiceAccountPassword="horse\n"),
        "ldapServerMetadata.serviceAccountPassword",
        "printable",
    ),
    ({"DataReplicationMode": "CRDR"}, "dataReplicationMode", "not offered"),
    ({"StorageSize": 100}, "storageSize", "instance type"),
    ({"StorageType": "EBS"}, "storageType", "[mq.t3.micro]"),
    ({"SubnetIds": ["a", "b"]}, "subnetIds", "one subnet"),
    ({"SecurityGroups": list("abcdef")}, "securityGroups", "at most 5"),
    ({"SecurityGroups": ["${x}"]}, "securityGroups[0]", "[${x}]"),
    ({"Configuration": {"Id": "c-0"}}, "configuration", "[c-0]"),
    ({"CreatorRequestId": "x" * 257}, "creatorRequestId", "at most 256"),
    (window(DayOfWeek="Caturday"), "maintenanceWindowStartTime.dayOfWeek", "MONDAY"),
    (window(TimeOfDay="24:00"), "maintenanceWindowStartTime.timeOfDay", "like 03:00"),
    (window(TimeZone="../UTC"), "maintenanceWindowStartTime.timeZone", "Europe/Paris"),
    ({"Tags": {str(n): "" for n in range(51)}}, "tags", "at most 50"),
    ({"Tags": {"": "x"}}, "tags", "1 to 128"),
    ({"Tags": {"x" * 129: ""}}, "tags", "1 to 128"),
    ({"Tags": {"x": "x" * 257}}, "tags", "at most 256"),
    ({"Tags": {"AWS:x": ""}}, "tags", "aws:"),
    ({"Users": []}, "users", "at least one"),
    ({"Users": user()["Users"] * 2}, "users", "more than once"),
    ({"Users": user()["Users"] * 251}, "users", "at most 250"),
    (user(Username="a"), "users[0].username", "2 to 100"),
    (user(Username=".."), "users[0].username", "[..]"),
    (user(Username="../x"), "users[0].username", "[../x]"),
    (user(Groups=["#{6*7}"]), "users[0].groups[0]", "2 to 100"),
    (user(Groups=["group"] * 21), "users[0].groups", "at most 20"),
    (user(Password="horse-short"), "users[0].password", "12 to 250"),
    (user(Password="horse" * 51), "users[0].password", "12 to 250"),
    (user(Password="abcabcabcabc"), "users[0].password", "4 different"),
    (user(Password=PASSWORD + "\n"), "users[0].password", "printable ASCII"),
    (user(Password=PASSWORD + "é"), "users[0].password", "printable ASCII"),
    *((user(Password=PASSWORD + sign), "users[0].password", "comma") for sign in ",:="),
]


@pytest.mark.parametrize(("changes", "attribute", "rule"), RULES, ids=[rule[1] for rule in RULES])
def test_rule(api, node, changes, attribute, rule):
    before = api.rows()
    kind, named, message = refusal(api.mq.create_broker, **broker_request(**changes))
    assert (kind, named) == ("BadRequestException", attribute)
    assert rule in message
    assert "horse" not in message
    assert api.rows() == before


def test_fields_are_checked_before_a_name_clash(api, broker):
    assert refusal(api.mq.create_broker, **broker_request(EngineVersion="1"))[1] == "engineVersion"


def test_a_lack_of_room_names_what_is_short(api, on_both_databases):
    assert "No node has joined" in refusal(api.mq.create_broker, **broker_request())[2]
    api.join(memory_bytes=4 * GIB, thin_storage=False, disk_bytes=101 * GIB)
    before = api.rows()
    large = broker_request(HostInstanceType="mq.m5.large")
    _, attribute, message = refusal(api.mq.create_broker, **large)
    assert attribute == "hostInstanceType"
    assert (
        "node-1 is short of memory (needs 8 GiB, has 4 GiB free) and "
        "disk (needs 250 GiB, has 100 GiB free)"
    ) in message
    assert api.rows() == before
