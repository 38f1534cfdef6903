"""Upgrades and added builds, on real brokers."""

import pytest

from broker_runtime.activemq.driver import ActiveMqDriver
from contracts.reports import Phase
from engine_rules.activemq.rules import ACTIVEMQ
from tests.broker_runtime.clients import Stomp, logs_in
from tests.broker_runtime.nodes import CACHE
from tests.broker_runtime.specs import (
    PROTOCOLS,
    configured,
    make_spec,
    revised,
)

pytestmark = [pytest.mark.live, pytest.mark.slow]

OLD, NEW = ACTIVEMQ.builds[-1].version, ACTIVEMQ.builds[0].version
AUDIT = {"destination": "/topic/news", "id": "audit", "activemq.subscriptionName": "audit"}


class Subscriber(Stomp):
    """A durable subscription needs a client id."""

    def write(self, command, headers, body=""):
        identity = {"client-id": "auditor"} if command == "CONNECT" else {}
        super().write(command, headers | identity, body)


class DiesAfterOpeningTheStore(ActiveMqDriver):
    """The new build runs for real, but ends the moment that it would be ready."""

    on_serving = None

    def probe(self, workload, address, *, starting):
        result = super().probe(workload, address, starting=starting)
        if workload.build == NEW and result.limits is not None:
            self.on_serving()
            raise TimeoutError("The test ended the broker.")
        return result


def publish(client, destination, body, **headers):
    headers |= {"destination": destination, "persistent": "true", "receipt": "sent"}
    client.write("SEND", headers, body)
    client.expect("RECEIPT")


def filled_old_broker(node, driver):
    for build in (OLD, NEW):
        driver.prepare(build, CACHE, lambda _: None)
    spec = make_spec(build=OLD, configuration=configured("", 'schedulerSupport="true"'))
    node.apply(spec)
    with Subscriber(spec) as client:
        client.write("SUBSCRIBE", AUDIT | {"receipt": "subscribed"})
        client.expect("RECEIPT")
    with Stomp(spec) as client:
        client.send("queued")
        publish(client, "/topic/news", "published")
        publish(client, "/queue/later", "scheduled", AMQ_SCHEDULED_DELAY=3_600_000)
    return spec


def contents(spec):
    with Stomp(spec) as client:
        queued = client.receive()
        browse = {"AMQ_SCHEDULER_ACTION": "BROWSE", "reply-to": "/queue/jobs"}
        publish(client, "/topic/ActiveMQ.Scheduler.Management", "", **browse)
        job = client.receive("jobs")
    with Subscriber(spec) as client:
        client.write("SUBSCRIBE", AUDIT)
        return queued, client.expect("MESSAGE"), job


def test_an_upgrade_keeps_messages_subscriptions_and_jobs(make_node):
    node = make_node()
    new = revised(filled_old_broker(node, ActiveMqDriver()), reboot=True, build=NEW)
    assert node.apply(new).store_build == NEW
    assert contents(new) == ("queued", "published", "scheduled")
    report = node.apply(revised(new, reboot=True, build=OLD), Phase.FAILING)
    assert (report.store_build, "cannot start on it" in report.detail) == (NEW, True)


def test_a_failed_upgrade_goes_back_to_the_copy(make_node):
    driver = DiesAfterOpeningTheStore()
    node = make_node(drivers={ACTIVEMQ.name: driver})
    new = revised(filled_old_broker(node, driver), reboot=True, build=NEW)
    driver.on_serving = lambda: node.kill(new)
    assert node.apply(new, Phase.FAILING, lambda report: report.deaths).store_build == OLD
    journal = node.paths(new).store / "kahadb"
    (journal / "left-by-the-new-line").touch()

    back = revised(new, reboot=True, build=OLD)
    assert node.apply(back).store_build == OLD
    assert not (journal / "left-by-the-new-line").exists()
    assert contents(back) == ("queued", "published", "scheduled")


def test_an_added_release_serves_every_protocol(make_node):
    driver = ActiveMqDriver()
    lock = driver.resolve_build("6.3.1", CACHE, lambda _: None)
    assert '"org.apache.activemq:activemq-broker:6.3.1"' in lock
    driver.prepare("6.3.1", CACHE, lambda _: None)
    spec = make_spec(build="6.3.1", package_lock=lock)
    assert make_node().apply(spec).store_build == "6.3.1"
    assert [protocol for protocol in PROTOCOLS if not logs_in(spec, protocol)] == []
