"""Real clients on each protocol, against a broker made through Amazon's API."""

import socket
import ssl
import time

import pytest

from tests.end_to_end.clients import KINDS, WITH_QUEUES, LoginRefused, drain, unique
from tests.support.local_plane import PASSWORD, USER, endpoint
from tests.support.waiting import wait_until


def test_amazons_reply_lists_the_five_endpoints_in_its_order(plane, broker):
    (instance,) = plane.mq.describe_broker(BrokerId=broker["id"])["BrokerInstances"]
    assert [url.partition("://localhost:")[0] for url in instance["Endpoints"]] == [
        "ssl",
        "amqp+ssl",
        "stomp+ssl",
        "mqtt+ssl",
        "wss",
    ]
    assert instance["Endpoints"] == [each["url"] for each in broker["endpoints"]]


@pytest.mark.parametrize("protocol", ["openwire", "amqp", "stomp", "mqtt", "websocket"])
def test_each_endpoint_passes_strict_checks_against_our_ca_and_no_other(plane, broker, protocol):
    address = ("localhost", endpoint(broker, protocol)["port"])
    ours = ssl.create_default_context(cafile=plane.env["MQPLANE_CA_FILE"])
    ours.verify_flags |= ssl.VERIFY_X509_STRICT
    with ours.wrap_socket(socket.create_connection(address), server_hostname="localhost") as tls:
        assert ("DNS", "localhost") in tls.getpeercert()["subjectAltName"]
    with pytest.raises(ssl.SSLCertVerificationError), socket.create_connection(address) as plain:
        ssl.create_default_context().wrap_socket(plain, server_hostname="localhost")


@pytest.mark.parametrize("kind", WITH_QUEUES)
def test_competing_consumers_share_a_queue_and_get_each_message_once(plane, broker, clients, kind):
    name = unique()
    producer, *consumers = (clients.connect(plane, broker, kind) for _ in range(3))
    for consumer in consumers:
        consumer.subscribe("queue", name)
    for number in range(20):
        producer.send("queue", name, str(number))
    shares = ([], [])

    def all_received():
        for share, consumer in zip(shares, consumers, strict=True):
            share += filter(None, [consumer.receive(0.1)])
        return sum(map(len, shares)) >= 20

    wait_until(all_received, "20 messages", interval=0)
    assert sorted(map(int, shares[0] + shares[1])) == list(range(20))
    assert all(shares)


@pytest.mark.parametrize("kind", KINDS)
def test_a_topic_reaches_every_present_subscriber_and_no_later_one(plane, broker, clients, kind):
    name = unique()
    publisher, early, late = (clients.connect(plane, broker, kind) for _ in range(3))
    early.subscribe("topic", name)
    publisher.send("topic", name, "first")
    assert early.receive() == "first"
    late.subscribe("topic", name)
    publisher.send("topic", name, "second")
    assert (early.receive(), late.receive()) == ("second", "second")


@pytest.mark.parametrize("kind", KINDS)
def test_a_durable_subscriber_gets_what_was_published_in_its_absence(plane, broker, clients, kind):
    name, client_id = unique(), unique("durable")
    subscriber = clients.connect(plane, broker, kind, client_id=client_id)
    subscriber.subscribe("topic", name, durable=True)
    subscriber.close()
    clients.connect(plane, broker, kind).send("topic", name, "while away")
    subscriber = clients.connect(plane, broker, kind, client_id=client_id)
    subscriber.subscribe("topic", name, durable=True)
    assert subscriber.receive() == "while away"


@pytest.mark.parametrize("kind", WITH_QUEUES)
def test_an_expired_message_goes_to_the_dead_letter_queue(plane, broker, clients, kind):
    name = unique()
    client = clients.connect(plane, broker, kind)
    client.send("queue", name, f"stale {name}", ttl=0.2)
    expiry = time.time() + 0.25
    client.send("queue", name, "fresh", ttl=600)
    wait_until(lambda: time.time() > expiry, "the first message's time to pass")
    assert drain(client, name) == ["fresh"]
    client.close()
    dead_letters = clients.connect(plane, broker, kind)
    dead_letters.subscribe("queue", "ActiveMQ.DLQ")
    assert dead_letters.receive() == f"stale {name}"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("user", "password"), [(USER, PASSWORD + "x"), ("nobody", PASSWORD), (None, None)]
)
def test_a_wrong_or_missing_login_is_refused(plane, broker, clients, kind, user, password):
    with pytest.raises(LoginRefused):
        clients.connect(plane, broker, kind, user, password)


@pytest.mark.parametrize("kind", KINDS)
def test_a_message_of_three_megabytes_passes(plane, broker, clients, kind):
    name, body = unique(), "0123456789" * 300_000
    subscriber = clients.connect(plane, broker, kind)
    subscriber.subscribe("topic", name)
    clients.connect(plane, broker, kind).send("topic", name, body)
    assert subscriber.receive() == body


def test_plain_text_listeners_exist_only_after_opting_in(plane, own_broker, clients):
    assert all(each["tls"] for each in own_broker["endpoints"])
    (process,) = plane.broker_processes(own_broker["id"])
    listening = {c.laddr for c in process.net_connections() if c.status == "LISTEN"}
    assert len(listening) == 6  # five listeners, and management
    assert {address.ip.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}

    plane.run("broker", "plaintext", own_broker["name"], "on")
    view = plane.reboot(own_broker["id"])
    for kind in KINDS:
        name = unique()
        client = clients.connect(plane, view, kind, tls=False)
        client.subscribe("topic", name)
        client.send("topic", name, "in the clear")
        assert client.receive() == "in the clear"
        with pytest.raises(LoginRefused):
            clients.connect(plane, view, kind, password="not the password", tls=False)
    assert view["endpoints"][:5] == own_broker["endpoints"]


@pytest.mark.slow
@pytest.mark.parametrize(("asked", "line"), [("6.2", "6.2"), ("5.19", "5.19"), ("5.15.9", "5.19")])
def test_other_engine_lines_serve_every_protocol(plane, clients, asked, line):
    view = plane.create(EngineVersion=asked)
    assert plane.mq.describe_broker(BrokerId=view["id"])["EngineVersion"] == asked
    assert view["build"].startswith(f"{line}.")
    (process,) = plane.broker_processes(view["id"])
    assert f"-{view['build']}.jar" in " ".join(file.path for file in process.open_files())
    for kind in KINDS:
        name = unique()
        client = clients.connect(plane, view, kind)
        client.subscribe("topic", name)
        client.send("topic", name, kind)
        assert client.receive() == kind
    clients.close()
    plane.delete(view["id"])
