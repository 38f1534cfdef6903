"""A real broker's messages on another node."""

import pytest

from tests.broker_runtime.clients import Stomp, drain
from tests.broker_runtime.moves import Move
from tests.broker_runtime.specs import configured, make_spec

SCHEDULING = configured("", 'schedulerSupport="true"')


@pytest.mark.live
def test_queued_and_scheduled_messages_arrive(node, make_node, tmp_path):
    spec = make_spec(configuration=SCHEDULING)
    node.apply(spec)
    queued = [f"order {number}" for number in range(20)]
    with Stomp(spec) as client:
        for body in queued:
            client.send(body)
        client.send("reminder", "later", AMQ_SCHEDULED_DELAY=3_600_000)

    move = Move(node, make_node(tmp_path / "other"), spec)
    move.receive()
    move.send()
    move.finish()
    move.start_on_target()

    assert drain(move.receiving) == queued
    with Stomp(move.receiving) as client:
        client.subscribe("jobs")
        browse = {"AMQ_SCHEDULER_ACTION": "BROWSE", "reply-to": "/queue/jobs"}
        client.write("SEND", {"destination": "/topic/ActiveMQ.Scheduler.Management", **browse})
        assert client.receive("jobs") == "reminder"
