"""Amazon's way: a hub that declares nothing, and two spokes with duplex connectors to it."""

from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, pkcs12

from contracts.specs import BridgeLogin
from engine_rules.activemq.configuration.bridge_uri import BRIDGE_URI
from tests.broker_runtime.brokers import EVERY_BUILD, running_broker
from tests.broker_runtime.certificates import chained_identity
from tests.broker_runtime.clients import _openwire, connect
from tests.broker_runtime.networks import Consumer, await_demand, await_links, send, traffic
from tests.broker_runtime.specs import (
    PASSWORD,
    USER,
    configured,
    free_port,
    login,
    policies,
    port_of,
)
from tests.end_to_end.clients import JmsClient
from tests.support.waiting import wait_until

pytestmark = pytest.mark.live

NUMBERS = [str(number) for number in range(12)]
REBALANCING = """<transportConnectors>
    <transportConnector name="openwire" updateClusterClients="true"
    rebalanceClusterClients="true" updateClusterClientsOnRemove="true"/></transportConnectors>"""
LISTS = """
    <dynamicallyIncludedDestinations>
      <queue physicalName="shop.&gt;"/><topic physicalName="shop.&gt;"/>
    </dynamicallyIncludedDestinations>
    <excludedDestinations><queue physicalName="shop.private"/></excludedDestinations>
    <staticallyIncludedDestinations><queue physicalName="pushed"/></staticallyIncludedDestinations>
"""


def spoke(uri, attributes="", lists=""):
    uri = BRIDGE_URI.parse(uri).replace("&", "&amp;")
    connector = f'name="hub" uri="{uri}" userName="bridge" duplex="true" {attributes}'
    return configured(
        f"<networkConnectors><networkConnector {connector}>{lists}</networkConnector>"
        "</networkConnectors>"
    )


def url_of(broker, protocol="openwire", scheme="ssl"):
    return f"{scheme}://localhost:{port_of(broker.spec, protocol)}"


@pytest.fixture(scope="module", params=EVERY_BUILD)
def star(request, tmp_path_factory):
    home = tmp_path_factory.mktemp("connectors")
    identity = chained_identity("localhost")
    root = x509.load_pem_x509_certificate(identity.ca_pem.encode())
    (home / "truststore.p12").write_bytes(
        pkcs12.serialize_java_truststore(
            [pkcs12.PKCS12Certificate(root, b"root")], BestAvailableEncryption(b"changeit")
        )
    )
    with ExitStack() as stack:

        def start(name, configuration, **changes):
            workload = {
                "host_name": "localhost",
                "tls": identity,
                "configuration": configuration,
                "logins": (login(), login("bridge")),
                "bridge_logins": (BridgeLogin(username="bridge", password=PASSWORD),),
            }
            broker = running_broker(home / name, request.param, **workload | changes)
            return stack.enter_context(broker)

        def jms(url):
            client = JmsClient({"url": url}, home / "ca.pem", USER, PASSWORD, f"jms-{free_port()}")
            return closing(client)

        hub = start("hub", configured(REBALANCING))
        pair = f"masterslave:(ssl://localhost:{free_port()},{url_of(hub)})"
        far = start("far", spoke(pair, 'networkTTL="2"', LISTS))
        renamed = chained_identity("near.invalid")
        near = start(
            "near",
            spoke(f"static:({url_of(hub)})"),
            host_name="near.invalid",
            tls=renamed.model_copy(update={"ca_pem": renamed.ca_pem + identity.ca_pem}),
        )
        await_links(far)
        await_links(near)
        yield SimpleNamespace(hub=hub, far=far, near=near, jms=jms)


def test_messages_follow_their_consumer_to_and_fro_over_a_duplex_bridge(star):
    star.hub.change(configuration=configured(policies('<policyEntry queue="&gt;"/>') + REBALANCING))
    (before,) = traffic(star.far).links
    send(star.far, "/queue/shop.follow", *NUMBERS)
    taken = []
    for broker in [star.hub, star.far] * 3:
        with Consumer(broker, "/queue/shop.follow") as consumer:
            taken += [consumer.take().body, consumer.take().body]
    assert sorted(taken, key=int) == NUMBERS
    (after,) = await_links(star.far, lambda link: link.carried >= before.carried + 6)
    assert (after.name, after.declared, after.up) == ("hub", True, True)


def test_demand_travels_as_far_as_the_ttl_allows(star):
    with Consumer(star.near, "/queue/shop.two-hops") as consumer:
        send(star.far, "/queue/shop.two-hops", "arrives")
        assert consumer.take().body == "arrives"
    with Consumer(star.far, "/queue/shop.too-far") as consumer:
        send(star.hub, "/queue/shop.too-far", "one hop")
        assert consumer.take().body == "one hop"
        send(star.near, "/queue/shop.too-far", "stays")
        with Consumer(star.hub, "/queue/shop.later") as later:
            send(star.near, "/queue/shop.later", "overtakes")
            later.take()
        with Consumer(star.near, "/queue/shop.too-far") as local:
            assert local.take().body == "stays"


@pytest.mark.parametrize("direction", ["to the hub", "from the hub"])
def test_only_included_destinations_cross(star, direction):
    source, target = (star.far, star.hub) if direction == "to the hub" else (star.hub, star.far)
    queues = ("/queue/shop.private", "/queue/other", "/queue/shop.public")
    with ExitStack() as stack:
        *_, public = [stack.enter_context(Consumer(target, queue)) for queue in queues]
        for queue in queues:
            send(source, queue, queue)
        assert public.take().body == queues[-1]
        for queue in queues[:-1]:
            with Consumer(source, queue) as local:
                assert local.take().body == queue


def test_a_static_destination_crosses_unasked(star):
    (before,) = traffic(star.far).links
    send(star.far, "/queue/pushed", "unasked")
    await_links(star.far, lambda link: link.carried > before.carried)
    with Consumer(star.hub, "/queue/pushed") as consumer:
        assert not consumer.next().redelivered


def test_a_topic_reaches_each_subscriber_once(star):
    topic = "/topic/shop.news"
    with (
        Consumer(star.near, topic) as exact,
        Consumer(star.near, "/topic/shop.*") as wildcard,
    ):
        await_demand(star.hub, "/topic/shop.other", wildcard)  # the later of two demands
        send(star.hub, topic, "begin", *NUMBERS, "end")
        for subscriber in (exact, wildcard):
            subscriber.take_until("begin")
            assert subscriber.take_until("end") == NUMBERS


def test_java_clients_acknowledge_messages_that_have_crossed(star):
    queue = "shop.java"
    with star.jms(url_of(star.far)) as producer:
        for body in ("1", "2"):
            producer.send("queue", queue, body)
    for url in (url_of(star.hub), url_of(star.far, "amqp", "amqp+ssl")):
        with star.jms(url) as consumer:
            consumer.subscribe("queue", queue)
            assert consumer.receive() in ("1", "2")
    with Consumer(star.far, f"/queue/{queue}") as consumer:
        send(star.far, f"/queue/{queue}", "no more")
        assert consumer.take().body == "no more"


def test_clients_are_told_the_advertised_addresses_of_peers(star):
    wanted = (f"ssl://near.invalid:{port_of(star.near.spec, 'openwire')}", url_of(star.far))
    heard = bytearray()
    with connect(star.hub.spec, "openwire") as connection, connection.makefile("rb") as replies:
        recording = SimpleNamespace(read=lambda n: heard.extend(data := replies.read(n)) or data)
        assert _openwire(connection, recording, USER, PASSWORD)
        while not all(url.encode() in heard for url in wanted):
            assert recording.read(1)


def test_a_failover_client_is_moved_to_a_peer(star):
    """It comes last, because it takes a spoke away, whose name no client could look up."""
    star.near.node.destroy()
    wait_until(lambda: f"bridge to {star.near.spec.broker_id} stopped" in star.hub.log(), "the end")
    with Consumer(star.far, "/queue/unbridged") as on_spoke:

        def lands_on_the_spoke():
            with star.jms(f"failover:({url_of(star.hub)})") as client:
                for _ in range(5):
                    client.send("queue", "unbridged", "moved")
            return on_spoke.has_more()

        wait_until(lands_on_the_spoke, "a client to be rebalanced")
        assert on_spoke.take().body == "moved"
