"""What every store's scheduler must get right."""

import pytest

from tests.broker_runtime.clients import Refused, Stomp


def schedule_into_a_full_queue(spec, queue):
    """The queue has a memory limit of 1024 bytes, and the broker has sendFailIfNoSpace."""
    filler = "x" * 4096
    with Stomp(spec) as client:
        client.send(filler, queue)
    with pytest.raises(Refused, match="Memory Limit"), Stomp(spec) as client:
        client.send("refused", queue)
    with Stomp(spec) as client:
        client.send("scheduled", queue, AMQ_SCHEDULED_DELAY=1)
        client.send("its turn is over", "afterwards", AMQ_SCHEDULED_DELAY=2)
        client.receive("afterwards")
    with Stomp(spec) as client:
        assert [client.receive(queue), client.receive(queue)] == [filler, "scheduled"]
