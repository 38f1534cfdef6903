"""Killing the plane's own processes loses no request and disturbs no client."""

import uuid

import psutil
import pytest
import redis
from botocore.exceptions import BotoCoreError

from tests.end_to_end.clients import drain
from tests.support.local_plane import pid_of
from tests.support.waiting import wait_until


def kill(plane, name):
    process = plane.service(name)
    process.kill()
    wait_until(lambda: not process.is_running(), f"{name} to die")


@pytest.mark.parametrize("victim", ["api", "controller", "redis", "node-1"])
@pytest.mark.parametrize("moment", ["holding the request", "in mid-work"])
def test_a_kill_during_create_reboot_and_delete_leaves_nothing_stuck(new_plane, victim, moment):
    plane = new_plane()
    plane.up()

    def disturbed(call, work_has_begun):
        # Frozen first, it is sure to die with the request's messages unread or half handled.
        freeze = moment == "holding the request" and victim != "api"
        if freeze:
            plane.service(victim).suspend()
        result = call()
        if moment == "in mid-work":
            wait_until(work_has_begun, "the node to begin", interval=0.01)
        kill(plane, victim)
        return result

    broker_id = disturbed(plane.start_creating, plane.broker_processes)
    created = plane.healthy(broker_id)
    assert [p.pid for p in plane.broker_processes()] == [pid_of(created)]

    disturbed(
        lambda: plane.mq.reboot_broker(BrokerId=broker_id),
        lambda: not psutil.pid_exists(pid_of(created)),
    )
    rebooted = plane.healthy(broker_id)
    assert pid_of(rebooted) != pid_of(created)
    assert [p.pid for p in plane.broker_processes()] == [pid_of(rebooted)]

    disturbed(
        lambda: plane.mq.delete_broker(BrokerId=broker_id),
        lambda: not psutil.pid_exists(pid_of(rebooted)),
    )
    plane.wait_until_gone(broker_id)
    assert plane.broker_processes() == []
    assert list(plane.home.glob("nodes/*/instances/*")) == []
    assert plane.actions(broker_id) == [
        "CreateBroker",
        "BrokerCreated",
        "RebootBroker",
        "RebootEnded",
        "DeleteBroker",
        "BrokerDeleted",
    ]


def test_a_create_repeated_after_the_api_died_makes_one_broker(plane):
    request = {"name": "retried", "CreatorRequestId": str(uuid.uuid4())}
    first = plane.start_creating(**request)
    kill(plane, "api")

    def repeat():
        try:
            return plane.start_creating(**request)
        except BotoCoreError:  # a kept-alive connection to the dead process
            return None

    assert wait_until(repeat, "the API to answer") == first
    plane.delete(first)


def test_a_killed_agent_adopts_its_broker_without_disturbing_clients(plane, own_broker, clients):
    client = clients.connect(plane, own_broker)
    client.send("queue", "orders", "before")
    kill(plane, "node-1")
    (silent,) = plane.api.items("nodes")
    client.send("queue", "orders", "meanwhile")
    plane.service("node-1")
    reports = set()

    def reported_twice():
        reports.update(node["reported_at"] for node in plane.api.items("nodes"))
        return len(reports - {silent["reported_at"]}) >= 2

    wait_until(reported_twice, "the new agent's reports")
    assert pid_of(plane.healthy(own_broker["id"])) == pid_of(own_broker)
    assert drain(client, "orders") == ["before", "meanwhile"]  # on the same connection
    assert plane.actions(own_broker["id"]) == ["CreateBroker", "BrokerCreated"]

    # It supervises what it adopted.
    psutil.Process(pid_of(own_broker)).kill()
    plane.wait_for(own_broker["id"], lambda v: pid_of(v) not in (None, pid_of(own_broker)), "a pid")


def test_emptying_redis_again_and_again_only_delays_a_create(plane):
    url = plane.service("controller").environ()["MQPLANE_REDIS_URL"]
    with redis.Redis.from_url(url) as bus:
        bus.flushall()
        broker_id = plane.start_creating()
        wait_until(lambda: bus.flushall() and plane.broker_processes(broker_id), "a process")
        bus.flushall()
    plane.healthy(broker_id)
    plane.delete(broker_id)
