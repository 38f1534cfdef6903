"""The scheduler of a broker on KahaDB."""

import pytest

from tests.broker_runtime.brokers import EVERY_BUILD, running_broker
from tests.broker_runtime.scheduling import schedule_into_a_full_queue
from tests.broker_runtime.specs import configured, policies

pytestmark = [pytest.mark.live, pytest.mark.slow]

CRAMPED = configured(
    policies('<policyEntry queue="cramped" memoryLimit="1024"/>')
    # With it on, the cursor caches no message that alone fills the memory, so none stays there.
    + '<persistenceAdapter><kahaDB concurrentStoreAndDispatchQueues="false"/></persistenceAdapter>'
    '<systemUsage><systemUsage sendFailIfNoSpace="true"/></systemUsage>',
    'schedulerSupport="true"',
)


@pytest.mark.parametrize("build", EVERY_BUILD)
def test_a_job_for_a_queue_whose_memory_is_full_is_not_lost(tmp_path, build):
    with running_broker(tmp_path, build, configuration=CRAMPED) as broker:
        schedule_into_a_full_queue(broker.spec, "cramped")
