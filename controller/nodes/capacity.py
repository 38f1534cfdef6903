"""Which node has room for a broker, as a pure function."""

from collections.abc import Sequence
from dataclasses import dataclass

from contracts.reports import NodeFacts
from contracts.specs import SPEC_VERSION, Limits
from controller.core.schemas import Invalid
from plumbing.text import human_bytes

# Under thin storage a broker needs only enough disk to begin its journal.
THIN_MINIMUM_BYTES = 128 * 1024**2
_NODES_EXPLAINED = 5


@dataclass(frozen=True)
class Candidate:
    id: str
    name: str
    facts: NodeFacts
    reporting: bool
    instances: int
    # Over all nodes of its machine, which share one budget.
    reserved_memory_bytes: int
    reserved_disk_bytes: int

    @property
    def free_memory_bytes(self) -> int:
        budget = int(self.facts.memory_bytes * self.facts.memory_overcommit)
        return max(0, budget - self.reserved_memory_bytes)


def disk_needed(limits: Limits) -> int:
    return limits.store_bytes + limits.temp_bytes


def shortages(node: Candidate, limits: Limits) -> list[str]:
    facts = node.facts
    if facts.thin_storage:
        disk_wanted, disk_free = THIN_MINIMUM_BYTES, facts.disk_free_bytes
    else:
        disk_wanted = disk_needed(limits)
        disk_free = min(facts.disk_bytes - node.reserved_disk_bytes, facts.disk_free_bytes)
    amounts = (
        ("memory", limits.memory_bytes, node.free_memory_bytes),
        ("disk", disk_wanted, max(0, disk_free - facts.disk_reserve_bytes)),
    )
    short = [
        f"{what} (needs {human_bytes(wanted)}, has {human_bytes(free)} free)"
        for what, wanted, free in amounts
        if wanted > free
    ]
    if facts.memory_overcommit <= 1 and limits.vcpus > facts.vcpus:
        short.append(f"vCPUs (needs {limits.vcpus}, has {facts.vcpus})")
    if SPEC_VERSION not in facts.spec_versions:
        short.append(f"a newer mqplane (it runs {facts.software_version})")
    return short


def choose_node(nodes: Sequence[Candidate], size_name: str, limits: Limits) -> Candidate:
    """The emptiest node with room. A silent one is a last resort: it may be restarting."""
    if not nodes:
        raise Invalid("No node has joined this installation, so no broker can run yet.")
    if roomy := [node for node in nodes if not shortages(node, limits)]:
        return min(
            roomy, key=lambda n: (not n.reporting, -n.free_memory_bytes, n.instances, n.name)
        )
    closest = sorted(nodes, key=lambda node: -node.free_memory_bytes)[:_NODES_EXPLAINED]
    reasons = "; ".join(
        f"{n.name} is short of {' and '.join(shortages(n, limits))}" for n in closest
    )
    raise Invalid(
        f"No node has room for [{size_name}]: {reasons}. "
        "Choose a smaller size, delete a broker, or add capacity.",
        "hostInstanceType",
    )
