import pytest
from lxml import etree

from engine_rules.activemq.render import BROKER_FILE, render
from engine_rules.rendering import Placement
from tests.broker_runtime.specs import configured, make_spec, policies

PEER = "ssl://a.example:1"


def rendered(inside, name):
    workload = make_spec(configuration=configured(inside)).workload
    text = render(workload, Placement("b-1", "b-1-1", "127.0.0.1", 0))[BROKER_FILE]
    return next(etree.fromstring(text.encode()).iter(f"{{*}}{name}")).attrib


def connector(attributes="", uri=f"static:({PEER})"):
    element = f'<networkConnector uri="{uri}" {attributes}/>'
    return rendered(f"<networkConnectors>{element}</networkConnectors>", "networkConnector")


@pytest.mark.parametrize(
    ("given", "consumers", "messages"),
    [
        ("", "1", "-2"),
        ('networkTTL="3"', "3", "-2"),
        ('networkTTL="3" consumerTTL="2"', "2", "-2"),
        ('messageTTL="1"', "1", "1"),
        ('messageTTL="-1"', "1", "-1"),
    ],
)
def test_only_an_explicit_message_ttl_limits_messages(given, consumers, messages):
    settings = connector(given)
    assert (settings["consumerTTL"], settings["messageTTL"]) == (consumers, messages)
    assert "networkTTL" not in settings


def test_audits_that_drop_returning_messages_stay_off():
    duplex = connector('checkDuplicateMessagesOnDuplex="true"')
    assert duplex["checkDuplicateMessagesOnDuplex"] == "false"
    audited = '<transportConnector name="openwire" auditNetworkProducers="true"/>'
    listeners = f"<transportConnectors>{audited}</transportConnectors>"
    assert "auditNetworkProducers" not in rendered(listeners, "transportConnector")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (f"static:({PEER})", f"static:({PEER})?maxReconnectDelay=5000"),
        (f"static:({PEER})?maxReconnectDelay=9", f"static:({PEER})?maxReconnectDelay=9"),
        (
            f"static:(failover:({PEER})?maxReconnectAttempts=-1&amp;timeout=1,{PEER})?minConnectTime=1",
            f"static:(failover:({PEER})?maxReconnectAttempts=0&timeout=1,{PEER})"
            "?minConnectTime=1&maxReconnectDelay=5000",
        ),
    ],
)
def test_the_connector_reconnects_soon_and_its_transport_never(given, expected):
    assert connector(uri=given)["uri"] == expected


@pytest.mark.parametrize(
    ("given", "replays"), [('rateLimit="5"', "true"), ('replayWhenNoConsumers="false"', "false")]
)
def test_a_filter_replays_unless_it_says_otherwise(given, replays):
    name = "conditionalNetworkBridgeFilterFactory"
    factory = f"<networkBridgeFilterFactory><{name} {given}/></networkBridgeFilterFactory>"
    entry = f'<policyEntry queue="&gt;">{factory}</policyEntry>'
    assert rendered(policies(entry), name)["replayWhenNoConsumers"] == replays
