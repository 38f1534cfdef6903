"""A real broker that a test changes step by step."""

from contextlib import contextmanager

import pytest

from broker_runtime.drivers import DRIVERS
from contracts.reports import Phase
from engine_rules.activemq.rules import ACTIVEMQ
from tests.broker_runtime.nodes import CACHE, Node
from tests.broker_runtime.specs import DEFAULT_BUILD, OTHER_BUILDS, make_spec, revised

DRIVER = DRIVERS[ACTIVEMQ.name]
EVERY_BUILD = [DEFAULT_BUILD, *(pytest.param(b, marks=pytest.mark.slow) for b in OTHER_BUILDS)]


class Broker:
    def __init__(self, node, spec):
        self.node, self.spec = node, spec
        self.workspace = node.paths(spec).workspace
        self.report = node.apply(spec)

    def change(self, **workload):
        """Live, and it must be taken."""
        pid = self.report.pid
        self.spec = revised(self.spec, **workload)
        self.report = self.node.apply(self.spec)
        assert (self.report.refused_change, self.report.pid) == ("", pid)

    def refusal_of(self, **workload):
        refused = revised(self.spec, **workload)
        self.spec = self.spec.model_copy(update={"generation": refused.generation})
        self.node.supervisor.accept(refused)
        return self.node.await_report(refused, Phase.READY).refused_change

    def reboot(self, **workload):
        self.spec = revised(self.spec, reboot=True, **workload)
        self.report = self.node.apply(self.spec)
        return self.report

    def log(self):
        return self.node.broker_log(self.spec)


@contextmanager
def running_broker(home, build=DEFAULT_BUILD, **workload):
    DRIVER.prepare(build, CACHE, lambda _: None)
    node = Node(home)
    try:
        yield Broker(node, make_spec(build=build, **workload))
    finally:
        node.destroy()
