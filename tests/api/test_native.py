"""What Amazon lacks: ports, host names, plain text, health, events and the installation."""

import ipaddress

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import pkcs12
from cryptography.x509.verification import PolicyBuilder, Store

from contracts.joining import JOIN_PATH
from contracts.reports import LimitsInForce, Phase
from controller.chores import run_due_chores
from controller.core.schemas import Unavailable
from controller.nodes.service import issue_join_token
from tests.support.installations import PASSWORD
from tests.support.played_node import GIB, let_time_pass, node_facts
from tests.support.served_api import native_request, refusal, served_api


def ports(view):
    return {(e["protocol"], e["tls"]): e["port"] for e in view["endpoints"]}


def reboot(api, node, broker):
    api.mq.reboot_broker(BrokerId=broker)
    node.converge()
    return api.call("GET", f"/brokers/{broker}")


@pytest.mark.parametrize(
    ("host", "url", "subject"),
    [
        ("MQ.Example.test", "ssl://mq.example.test:61617", x509.DNSName("mq.example.test")),
        ("fd00:0::1", "ssl://[fd00::1]:61617", x509.IPAddress(ipaddress.ip_address("fd00::1"))),
    ],
)
def test_a_chosen_host_name_and_port(api, node, host, url, subject, on_both_databases):
    request = native_request(host_name=host, ports={"openwire": 61617}, request_id="once")
    created = api.call("POST", "/brokers", request, status=201)
    assert (created["state"], created["health"]) == ("CREATION_IN_PROGRESS", "changing")
    assert api.call("POST", "/brokers", request)["id"] == created["id"]
    node.converge()
    assert api.call("GET", "/brokers")["items"][0]["endpoints"][0]["url"] == url
    ca = x509.load_pem_x509_certificate(api.http.get("/api/v1/ca.pem", auth=None).content)
    pem = node.specs[created["id"]].workload.tls.certificate_pem
    verifier = PolicyBuilder().store(Store([ca])).build_server_verifier(subject)
    assert verifier.verify(x509.load_pem_x509_certificate(pem.encode()), [])[-1] == ca


@pytest.mark.parametrize(
    ("changes", "status", "field"),
    [
        ({"ports": {"stomp": 10000}}, 409, "ports.stomp"),
        ({"ports": {"stomp": 5000, "mqtt": 5000}}, 409, "ports.mqtt"),
        ({"ports": {"stomp": 443}}, 400, "ports.stomp"),
        ({"ports": {"stomp-plain": 5000}}, 400, "ports"),
        ({"ports": {"management": 5000}}, 400, "ports"),
        ({"host_name": "0.0.0.0"}, 400, "host_name"),
        ({"host_name": "a_b.${x}"}, 400, "host_name"),
        ({"size": "mq.huge"}, 400, "size"),
        ({"engine_version": "1.0"}, 400, "engine_version"),
        ({"name": "orders"}, 409, "name"),
        ({"plaintxet": True}, 400, "plaintxet"),
    ],
)
def test_refusals_are_problems_that_name_our_fields(api, broker, changes, status, field):
    before = api.rows()
    reply = api.http.post("/api/v1/brokers", json=native_request("second") | changes)
    assert reply.headers["content-type"] == "application/problem+json"
    problem = reply.json()
    assert (reply.status_code, problem["status"], problem["field"]) == (status, status, field)
    assert api.rows() == before


def test_plain_text_from_the_next_reboot(api, node, broker, on_both_databases):
    def change(status=None, **body):
        return api.call("PUT", "/brokers/orders/plaintext", body, status=status)

    secure = ports(api.call("GET", "/brokers/orders"))
    asked = change(plaintext=True, ports={"stomp-plain": 61613})
    assert asked["pending_changes"] == ["turn plain-text listeners on"]
    assert (asked["plaintext"], ports(asked)) == (False, secure)
    assert change(plaintext=False)["pending_changes"] == []
    change(plaintext=True)

    opened = ports(reboot(api, node, broker))
    assert (len(opened), opened["stomp", False]) == (10, 61613)
    listeners = node.specs[broker].workload.listeners
    assert {(each.protocol, each.tls): each.port for each in listeners} == opened
    assert len(api.describe(broker)["BrokerInstances"][0]["Endpoints"]) == 5
    for listener in ("stomp", "stomp-plain"):
        assert change(400, plaintext=True, ports={listener: 5000})["field"] == f"ports.{listener}"

    change(plaintext=False)
    assert ports(reboot(api, node, broker)) == secure
    change(plaintext=True)
    assert ports(reboot(api, node, broker)) == opened


def test_a_plain_port_that_was_busy_can_be_swapped(api, node, broker, on_both_databases):
    def open_on(port):
        body = {"plaintext": True, "ports": {"mqtt-plain": port}}
        api.call("PUT", "/brokers/orders/plaintext", body)

    open_on(1883)
    api.mq.reboot_broker(BrokerId=broker)
    node.step()
    node.observe(broker, Phase.FAILING, failures=3, busy_ports=(1883,), detail="1883 is busy")
    node.report()
    node.converge()
    assert "1883 is busy" in api.call("GET", "/brokers/orders")["reason"]
    open_on(1884)
    view = reboot(api, node, broker)
    assert (view["health"], view["reason"], ports(view)["mqtt", False]) == ("healthy", "", 1884)


def test_trouble_shows_as_health_and_blocks_nothing(api, node, broker):
    def codes():
        described = api.describe(broker)
        assert described["BrokerState"] == "RUNNING"
        return [action["ActionRequiredCode"] for action in described["ActionsRequired"]]

    node.say(broker, Phase.FAILING, detail="out of memory", deaths=1, last_death="out of memory")
    view = api.call("GET", "/brokers/orders")
    assert (codes(), view["health"]) == (["BROKER_DOWN"], "impaired")
    assert "out of memory" in view["reason"]
    full = LimitsInForce(
        heap_bytes=1,
        processors=1,
        connections=1,
        store_bytes=GIB,
        store_percent_used=100,
        temp_bytes=1,
        uid=1000,
    )
    node.say(broker, Phase.READY, limits=full, deaths=1)
    assert codes() == ["STORE_FULL"]
    instance = api.call("GET", "/brokers/orders")["instances"][0]
    assert (instance["limits_in_force"]["store_bytes"], instance["deaths"]) == (GIB, 1)
    let_time_pass(api.plane, days=380)
    assert codes() == ["NODE_UNREACHABLE", "CERTIFICATE_EXPIRING"]
    node.report()
    node.converge()
    assert (reboot(api, node, broker)["health"], codes()) == ("healthy", [])


def test_the_history_outlives_the_broker(api, node, broker, on_both_databases):
    assert api.call("POST", "/brokers/orders/credentials")["password"] == PASSWORD
    node.say(broker, Phase.STARTING, deaths=1, last_death="killed")
    node.say(broker, Phase.READY, deaths=1)
    reboot(api, node, broker)
    api.mq.delete_broker(BrokerId=broker)
    node.converge()
    first = api.call("GET", f"/brokers/{broker}/events?limit=5")
    rest = api.call("GET", f"/brokers/{broker}/events?next_token={first['next_token']}")
    caller = f"local ({api.key.id})"
    assert [(e["action"], e["actor"]) for e in reversed(first["items"] + rest["items"])] == [
        ("CreateBroker", caller),
        ("BrokerCreated", "mqplane"),
        ("RevealPassword", caller),
        ("BrokerDied", "mqplane"),
        ("BrokerServing", "mqplane"),
        ("RebootBroker", caller),
        ("RebootEnded", "mqplane"),
        ("DeleteBroker", caller),
        ("BrokerDeleted", "mqplane"),
    ]
    api.call("GET", "/brokers/orders/events", status=404)


def test_status_says_what_is_missing(api, on_both_databases):
    controller, nodes = api.call("GET", "/status")["problems"]
    assert ("no controller" in controller, "no node" in nodes) == (True, True)
    node = api.join()
    run_due_chores(api.plane.database)
    api.create()
    node.converge()
    status = api.call("GET", "/status")
    assert (status["problems"], status["brokers"]) == ([], {"RUNNING": 1})
    (listed,) = api.call("GET", "/nodes")["items"]
    assert (listed["instances"], listed["reserved_memory_bytes"]) == (1, GIB)
    newest = api.call("GET", "/engines")["items"][0]
    assert (newest["default"], newest["brokers"]) == (True, 1)


def test_micro_sizes_store_20_gib_and_the_others_200(api):
    sizes = api.call("GET", "/sizes")["items"]
    stores = {(size["name"].endswith("micro"), size["store_bytes"]) for size in sizes}
    assert stores == {(True, 20 * GIB), (False, 200 * GIB)}


def test_the_trust_store_holds_the_ca(api):
    store = pkcs12.load_pkcs12(api.http.get("/api/v1/truststore.p12").content, b"changeit")
    ca = x509.load_pem_x509_certificate(api.http.get("/api/v1/ca.pem").content)
    assert [entry.certificate for entry in store.additional_certs] == [ca]


def test_a_join_token_works_once(api, on_both_databases):
    def join(**facts):
        body = {"token": token, "facts": node_facts(**facts).model_dump()}
        return api.http.post(JOIN_PATH, json=body, auth=None)

    token = issue_join_token(api.plane, "node-1")
    assert join(ip_address="nowhere").json()["field"] == "facts.ip_address"
    assert [join().status_code, join().status_code] == [200, 403]


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (RuntimeError("private detail"), "InternalServerErrorException"),
        (Unavailable("The database is busy."), "ServiceUnavailableException"),
    ],
)
def test_the_planes_own_faults_keep_amazons_shape(api, monkeypatch, fault, kind):
    def fail():
        raise fault

    monkeypatch.setattr(api.plane.database, "read", fail)
    code, _, message = refusal(api.mq.describe_broker, BrokerId="b-1")
    assert (code, "private detail" in message) == (kind, False)


def test_the_operator_can_narrow_the_ports_that_users_may_choose(tmp_path):
    with served_api(tmp_path, choosable_ports="61000-61999") as api:
        api.join()
        api.call("POST", "/brokers", native_request(ports={"amqp": 5432}), status=400)
        api.call("POST", "/brokers", native_request(ports={"amqp": 61671}), status=201)
