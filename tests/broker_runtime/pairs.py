"""Two nodes with a shared directory, and the members of a pair on them."""

from contextlib import ExitStack, contextmanager

from broker_runtime.shared_directory import STORES, mark_shared
from contracts.reports import Phase
from contracts.specs import Desired, Pairing, StoreKind
from tests.broker_runtime.nodes import Node
from tests.broker_runtime.specs import make_spec, revised
from tests.support.waiting import wait_until


class Member:
    def __init__(self, node, spec):
        self.node, self.spec = node, spec
        self.paths = node.paths(spec)

    @property
    def report(self):
        return self.node.report(self.spec)

    def send(self, **revision):
        self.spec = revised(self.spec, **revision)
        self.node.supervisor.accept(self.spec)
        return self

    def leave(self, discards=None):
        self.spec = self.spec.model_copy(update={"discards_shared_store": discards})
        return self.send(desired=Desired.ABSENT)

    def reaches(self, phase, condition=lambda _: True):
        return self.node.await_report(self.spec, phase, condition)

    def fails_with(self, words):
        return self.reaches(Phase.FAILING, lambda report: words in report.detail)

    def dies_of(self, words):
        wait_until(lambda: words in self.report.last_death, f"a death of {words!r}")

    def kill(self):
        self.node.kill(self.spec)


class Pair:
    """Neither member has been sent its spec yet."""

    def __init__(self, nodes, shared, **workload):
        first = make_spec(**workload)
        ids = (f"{first.broker_id}-1", f"{first.broker_id}-2")
        self.pairing = Pairing(
            store=StoreKind.SHARED, roster=1, members=ids, shared_id=mark_shared(shared)
        )
        self.store_id = first.workload.store_id
        self.shared, self.store = shared, shared / STORES / self.store_id
        second = make_spec(**workload, uid=first.workload.uid, store_id=self.store_id)
        second = second.model_copy(update={"instance_id": ids[1], "broker_id": first.broker_id})
        self.first, self.second = self.members = [
            Member(node, revised(spec, pairing=self.pairing))
            for node, spec in zip(nodes, (first, second), strict=True)
        ]

    def roles(self):
        """The active member and the standby, once there is one of each."""

        def settled():
            by_phase = {member.report.phase: member for member in self.members}
            roles = by_phase.get(Phase.READY), by_phase.get(Phase.STANDBY)
            return all(roles) and roles

        try:
            return wait_until(settled, "an active member and a standby")
        except AssertionError as error:
            raise AssertionError(f"{error}: {[each.report for each in self.members]}") from None

    def roster(self, number, *members):
        return self.pairing.model_copy(update={"roster": number, "members": members})


@contextmanager
def two_nodes(directory, shared, **options):
    with ExitStack() as stack:
        nodes = []
        for name in ("home-1", "home-2"):
            nodes.append(Node(directory / name, shared=shared, **options))
            stack.callback(nodes[-1].destroy)
        yield nodes
