"""What a broker may connect to, and the passwords that it gets for that. Nothing connects here."""

import dataclasses

import pytest

from contracts.reports import Phase
from controller.brokers.service import reboot_broker
from tests.support.installations import PASSWORD
from tests.support.served_api import LDAP, document, encoded, native_request, refusal


def bridge(address, user="app"):
    connector = f'<networkConnector name="out" uri="static:({address})" userName="{user}"/>'
    return document(f"<networkConnectors>{connector}</networkConnectors>")


def reaches(api, address, key=None):
    body = {"data": encoded(bridge(address))}
    return "static:" in api.call("POST", "/configurations/check", body, key=key)["runnable"]


@pytest.mark.parametrize(
    ("address", "allowed"),
    [
        ("ssl://localhost:10000", True),
        ("ssl://127.0.0.1:10000", True),
        ("ssl://localhost:10005", False),  # its management port
        ("ssl://mq.partner.example.test:61617", True),
        ("ssl://notpartner.example.test:61617", False),
        ("ssl://192.0.2.7:61617", True),
        ("ssl://198.51.100.7:61617", False),
        ("ssl://ldap.example.test:61617", False),
    ],
)
def test_a_bridge_reaches_own_brokers_and_allowed_hosts(api, broker, address, allowed):
    assert reaches(api, address) == allowed


def test_only_what_the_account_really_serves_counts(api, node, on_both_databases):
    request = native_request(host_name="chosen.example.test", ports={"openwire": 5000})
    broker = api.call("POST", "/brokers", request)["id"]
    assert not reaches(api, "ssl://127.0.0.1:5000")
    node.converge()
    assert reaches(api, "ssl://127.0.0.1:5000")
    assert not reaches(api, "ssl://chosen.example.test:5000")
    other = api.call("POST", "/accounts", {"name": "other"})["key"]
    assert not reaches(api, "ssl://127.0.0.1:5000", other)
    plain = {"plaintext": True, "ports": {"openwire-plain": 5001}}
    api.call("PUT", "/brokers/orders/plaintext", plain)
    assert not reaches(api, "tcp://127.0.0.1:5001")
    api.reboot(node, broker)
    assert reaches(api, "tcp://127.0.0.1:5001")
    node.say(broker, Phase.FAILING, busy_ports=(5001,))
    assert not reaches(api, "tcp://127.0.0.1:5001")


def test_loopback_is_nobodys_own_among_several_machines(api, broker, on_both_databases):
    api.join("node-2", machine_id="machine-2")
    assert not reaches(api, "ssl://localhost:10000")
    assert not reaches(api, "ssl://127.0.0.1:10000")


def test_a_node_gets_a_password_only_for_a_bridge_that_runs(api, node):
    users = [{"Username": name, "Password": PASSWORD + name} for name in ("app", "link")]
    made = api.configuration(bridge("ssl://192.0.2.7:61617", "link"))
    broker = api.create(Users=users, Configuration={"Id": made})
    node.converge()
    workload = node.specs[broker].workload
    assert [dict(login) for login in workload.bridge_logins] == [
        {"username": "link", "password": PASSWORD + "link"}
    ]
    assert PASSWORD + "app" not in workload.model_dump_json()
    assert PASSWORD not in f"{api.call('GET', '/brokers/orders/rendered')}{api.rows()}"

    stricter = api.plane.settings.model_copy(update={"allowed_hosts": ()})
    reboot_broker(dataclasses.replace(api.plane, settings=stricter), api.caller, broker)
    node.converge()
    workload = node.specs[broker].workload
    assert (workload.bridge_logins, "192.0.2.7" in workload.configuration) == ((), False)
    assert api.problems(broker) == ["CONFIGURATION_PARTS_LEFT_OUT"]


def test_moving_to_ldap_and_back(api, node, broker):
    change = {"AuthenticationStrategy": "ldap", "LdapServerMetadata": LDAP}
    shown = {name: value for name, value in LDAP.items() if name != "ServiceAccountPassword"}
    replies = [api.update(broker, **change), api.update(broker, **change), api.describe(broker)]
    assert api.actions(broker).count("UpdateBroker") == 1
    assert replies[0]["LdapServerMetadata"] == replies[2]["PendingLdapServerMetadata"] == shown

    workload = api.reboot(node, broker)
    assert (workload.logins, workload.directory.urls) == ((), ("ldaps://ldap.example.test:636",))
    assert workload.directory.service_account_password == LDAP["ServiceAccountPassword"]
    assert api.describe(broker)["LdapServerMetadata"] == shown
    paths = ("", "/rendered", "/events")
    replies += [api.call("GET", f"/brokers/orders{path}") for path in paths]
    replies.append(api.http.get(f"/v1/brokers/{broker}").text)  # boto3 drops unknown members
    assert PASSWORD not in f"{replies}{api.rows()}"

    api.update(broker, AuthenticationStrategy="simple")
    workload = api.reboot(node, broker)
    assert (workload.directory, [login.username for login in workload.logins]) == (None, ["app"])


def test_leaving_ldap_needs_a_user(api, node):
    broker = api.create(AuthenticationStrategy="LDAP", LdapServerMetadata=LDAP, Users=[])
    node.converge()
    assert refusal(api.update, broker_id=broker, AuthenticationStrategy="SIMPLE")[1] == "users"


def test_a_bridge_whose_user_does_not_exist_is_a_problem(api, node, broker):
    configuration = api.configuration(bridge("ssl://localhost:10000", user="remote"))
    api.update(broker, Configuration={"Id": configuration})
    api.reboot(node, broker)
    node.say(broker, Phase.READY)
    assert api.problems(broker) == ["BRIDGE_USER_MISSING"]
