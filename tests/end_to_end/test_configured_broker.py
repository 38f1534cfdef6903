"""What a configuration asks for takes effect on a real broker."""

import time

import pytest

from tests.end_to_end.clients import Refused, drain
from tests.end_to_end.documents import authorization, document, nested, policies, stored
from tests.support.local_plane import PASSWORD, USER, endpoint

DAY_MS = 86_400_000
TIGHT = 'memoryLimit="1 mb" producerFlowControl="true" sendFailIfNoSpaceAfterTimeout="300"'
DEAD_LETTERS = '<individualDeadLetterStrategy queuePrefix="dead." useQueueForQueueMessages="true"/>'
REDELIVERY = (
    '<redeliveryPolicy queue="retried" maximumRedeliveries="2" initialRedeliveryDelay="1000"'
    ' redeliveryDelay="1000"/>'
)
FORWARD_TO = (
    '<queue physicalName="copy.all"/>'
    """<filteredDestination queue="copy.eu" selector="region = 'eu'"/>"""
)
DOCUMENT = document(
    nested(
        "plugins",
        authorization(
            '<authorizationEntry queue=">" read="apps" write="apps" admin="apps"/>',
            '<authorizationEntry topic=">" read="apps" write="apps" admin="apps"/>',
            '<authorizationEntry queue="inbox" write="guests" admin="guests"/>',
        ),
        nested(
            "redeliveryPlugin/redeliveryPolicyMap/redeliveryPolicyMap/redeliveryPolicyEntries",
            REDELIVERY,
        ),
        f'<timeStampingBrokerPlugin ttlCeiling="{2 * DAY_MS}" zeroExpirationOverride="{DAY_MS}"/>',
    )
    + policies(
        f'<policyEntry queue="holds" {TIGHT} cursorMemoryHighWaterMark="200"/>',
        f'<policyEntry queue="spills" {TIGHT} cursorMemoryHighWaterMark="50"/>',
        f'<policyEntry queue=">">{nested("deadLetterStrategy", DEAD_LETTERS)}</policyEntry>',
    )
    + nested(
        "destinationInterceptors/virtualDestinationInterceptor/virtualDestinations",
        '<virtualTopic name="news.>" prefix="reader.*."/>',
        f'<compositeQueue name="fan">{nested("forwardTo", FORWARD_TO)}</compositeQueue>',
    )
    + nested("destinations", '<queue physicalName="reader.late.news.today"/>'),
    'schedulerSupport="true" start="false"',
)


@pytest.fixture(scope="module")
def configured(plane):
    users = [
        {"Username": USER, "Password": PASSWORD, "Groups": ["apps"]},
        {"Username": "guest", "Password": PASSWORD, "Groups": ["guests"]},
    ]
    view = plane.create(Configuration=stored(plane, DOCUMENT), Users=users)
    yield view
    plane.delete(view["id"])


@pytest.fixture
def connect(plane, configured, clients):
    return lambda **options: clients.connect(plane, configured, **options)


def fill(client, name):
    for number in range(30):
        client.send("queue", name, f"{number:02}" + "x" * 100_000)


def test_a_memory_limit_holds_producers_back_unless_the_cursor_spills_first(connect):
    fill(connect(), "spills")
    with pytest.raises(Refused, match="Memory Limit"):
        fill(connect(), "holds")
    consumer = connect()
    consumer.subscribe("queue", "holds")
    assert [consumer.receive()[:2] for _ in range(5)] == ["00", "01", "02", "03", "04"]
    connect().send("queue", "holds", "there is room again")


def test_an_authorization_map_gives_each_group_only_its_rights(connect):
    connect(user="guest").send("queue", "inbox", "from a guest")
    with pytest.raises(Refused, match="not authorized"):
        connect(user="guest").subscribe("queue", "inbox")
    with pytest.raises(Refused, match="not authorized"):
        connect(user="guest").send("queue", "private", "no")
    assert drain(connect(), "inbox") == ["from a guest"]


def test_a_rejected_message_is_redelivered_twice_and_then_dead_lettered(connect):
    client = connect()
    client.send("queue", "retried", "poison")
    client.subscribe("queue", "retried")
    assert [client.receive_frame(answer="NACK").body for _ in range(3)] == ["poison"] * 3
    dead = connect()
    dead.subscribe("queue", "dead.retried")
    assert dead.receive() == "poison"


def test_the_scheduler_holds_a_message_back_and_repeats_it(connect):
    client = connect()
    schedule = {"AMQ_SCHEDULED_DELAY": "1500", "AMQ_SCHEDULED_PERIOD": "100"}
    client.send("queue", "later", "scheduled", AMQ_SCHEDULED_REPEAT="1", **schedule)
    client.send("queue", "later", "at once")
    client.subscribe("queue", "later")
    assert [client.receive() for _ in range(3)] == ["at once", "scheduled", "scheduled"]


def test_a_virtual_topic_feeds_a_declared_queue_that_has_no_consumer_yet(connect):
    connect().send("topic", "news.today", "headline")
    assert drain(connect(), "reader.late.news.today") == ["headline"]


def test_a_composite_queue_copies_and_filters(connect):
    for region in ("eu", "us"):
        connect().send("queue", "fan", region, region=region)
    assert drain(connect(), "copy.all") == ["eu", "us"]
    assert drain(connect(), "copy.eu") == ["eu"]


def test_the_expiry_plugin_gives_and_caps_lifetimes(connect):
    client = connect()
    client.send("queue", "stamped", "for ever")
    client.send("queue", "stamped", "for a year", ttl=365 * 86_400)
    client.subscribe("queue", "stamped")
    expiries = [int(client.receive_frame().headers["expires"]) for _ in range(2)]
    assert [round((each - time.time() * 1000) / DAY_MS) for each in expiries] == [1, 2]


def test_a_network_connector_reaches_the_accounts_own_broker(plane, broker, clients):
    connector = (
        f'<networkConnector name="out" userName="{USER}"'
        f' uri="static:({endpoint(broker, "openwire")["url"]})"/>'
    )
    near = plane.create(
        Configuration=stored(plane, document(nested("networkConnectors", connector)))
    )
    clients.connect(plane, near).send("queue", "bridged", "across")
    far = clients.connect(plane, broker)
    far.subscribe("queue", "bridged")
    assert far.receive() == "across"
    assert PASSWORD not in plane.run("config", "show", "--broker", near["name"], "--rendered").out
    plane.delete(near["id"])
