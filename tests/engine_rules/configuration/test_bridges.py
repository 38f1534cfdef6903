"""Network connectors: where they may go, and what they may carry."""

import pytest
from lxml import etree

from engine_rules.activemq.configuration.sanitiser import MAX_BRIDGES
from tests.engine_rules.configuration.documents import bridge, broker, check, nested, refusal

NO_REDIRECTS = "reconnectSupported=false&updateURIsSupported=false"


@pytest.mark.parametrize(
    ("written", "runs"),
    [
        ("static://( ssl://A.example:1 , tcp://[::1]:2 )", "(ssl://a.example:1,tcp://[::1]:2)"),
        ("static:nio://127.0.0.1:1", "(nio://127.0.0.1:1)"),
        (
            "static:(ssl://a.example:1?soTimeout=05)?maxReconnectDelay=9",
            "(ssl://a.example:1?soTimeout=5)?maxReconnectDelay=9",
        ),
        (
            "masterslave:(ssl://a.example:1,ssl://b.example:1)",
            "(failover:(ssl://a.example:1,ssl://b.example:1)"
            f"?maxReconnectAttempts=0&randomize=false&{NO_REDIRECTS})",
        ),
        (
            "static:(failover:(ssl://a.example:1),ssl://b.example:1)",
            f"(failover:(ssl://a.example:1)?{NO_REDIRECTS},ssl://b.example:1)",
        ),
    ],
)
def test_a_uri_is_rebuilt_from_its_parts(written, runs):
    checked = check(bridge(written))
    assert checked.removals == ()
    assert etree.fromstring(checked.runnable)[0][0].get("uri") == f"static:{runs}"
    assert check(bridge(f"static:{runs}")).runnable == checked.runnable


@pytest.mark.parametrize(
    "uri",
    [
        "multicast://default",
        "ssl://a.example:1",
        "failover:(ssl://a.example:1)",
        "static:()",
        "static:(vm://other?brokerConfig=xbean:other.xml)",
        "static:(failover:(vm://other))",
        "static:(failover:(failover:(ssl://a.example:1)))",
        "static:(failover:(ssl://a.example:1)?updateURIsURL=other)",
        "static:(failover:(ssl://a.example:1)?updateURIsSupported=true)",
        "static:(ssl://a.example:1)?discovered.trace=true",
        "static:(ssl://a.example:1?password=hunter2)",
        "static:(ssl://a.example:1?soTimeout=hunter2)",
        "static:(ssl://link:hunter2@a.example:1)",
        "static:(ssl://a.example:1/b.example:2)",
        "static:(ssl://a.example)",
        "static:(ssl://a.example:65536)",
        "static:(ssl://0x7f.1:1)",
        "static:(ssl://127.0.0.01:1)",
        f"static:({','.join(['ssl://a.example:1'] * 17)})",
    ],
)
def test_any_other_uri_takes_its_connector_with_it(uri):
    checked = check(bridge(uri), may_reach=lambda host, port: True)
    assert checked.runnable == check().runnable
    assert "hunter2" not in repr(checked)


def test_every_peer_must_be_allowed():
    checked = check(bridge("masterslave:(ssl://a.example:1,ssl://c.example:7)"))
    (removal,) = checked.removals
    assert "port 7 of c.example" in removal.message
    assert "allowed_hosts" in removal.message
    assert (checked.runnable, checked.bridge_users) == (check().runnable, ())


def test_a_bridge_names_its_user_and_nothing_of_the_brokers_insides():
    extras = ("bridgeFactory", "brokerURL", "connectionFilter", "localUri", "password")
    checked = check(bridge(attributes='userName="link"' + "".join(f' {n}="s3"' for n in extras)))
    assert tuple(removal.attribute for removal in checked.removals) == extras
    assert checked.runnable == check(bridge()).runnable
    assert checked.bridge_users == ("link",)
    assert "s3" not in repr(checked)


@pytest.mark.parametrize(
    "inside",
    [
        nested("excludedDestinations", '<queue name="a"/>'),
        nested("excludedDestinations", "a"),
        nested("excluded", '<queue physicalName="a"/>'),
        nested("dynamicallyIncludedDestinations", '<filteredDestination queue="a" selector="b"/>'),
    ],
)
def test_a_bridge_never_carries_more_than_it_was_told_to(inside):
    assert check(bridge(inside=inside)).runnable == check().runnable


def test_bridges_need_distinct_names_and_are_limited_in_number():
    assert "different names" in refusal(broker(bridge() * 2)).reason
    many = [bridge(attributes=f'name="n{n}"') for n in range(MAX_BRIDGES + 1)]
    assert check("".join(many[1:])).removals == ()
    assert f"over {MAX_BRIDGES}" in refusal(broker("".join(many))).reason
