"""Which node gets a broker, and which ports."""

import dataclasses

import pytest

from contracts.specs import Limits
from controller.core.schemas import Invalid
from controller.nodes.capacity import Candidate, Wish, choose_node, shortages
from tests.controller.asking import create, delete, view
from tests.support.played_node import GIB, node_facts

LARGE = Limits(memory_bytes=8 * GIB, vcpus=2, connections=1, store_bytes=90 * GIB, temp_bytes=GIB)
WISH = Wish("large", LARGE)


def candidate(name="n", *, reporting=True, instances=0, memory=0, disk=0, **facts):
    return Candidate(name, name, node_facts(**facts), reporting, instances, memory, disk)


@pytest.mark.parametrize(
    ("offered", "short"),
    [
        (candidate(memory=56 * GIB), []),
        (candidate(memory=57 * GIB), ["memory (needs 8 GiB, has 7 GiB free)"]),
        (candidate(memory=99 * GIB), ["memory (needs 8 GiB, has 0 bytes free)"]),
        (candidate(memory=99 * GIB, memory_overcommit=2, vcpus=1), []),
        (candidate(vcpus=1), ["vCPUs (needs 2, has 1)"]),
        (candidate(disk=5000 * GIB, disk_free_bytes=2 * GIB), []),
        (candidate(disk_free_bytes=GIB), ["disk (needs 128 MiB, has 0 bytes free)"]),
        (candidate(thin_storage=False, disk=908 * GIB), []),
        (candidate(thin_storage=False, disk=909 * GIB), ["disk (needs 91 GiB, has 90 GiB free)"]),
        (candidate(spec_versions=(0,)), ["a newer mqplane (it runs 1.0.0)"]),
    ],
)
def test_shortages(offered, short):
    assert shortages(offered, WISH) == short


@pytest.mark.parametrize(
    "nodes",
    [
        [candidate("a", memory=GIB), candidate("best")],
        [candidate("a", instances=1), candidate("best")],
        [candidate("a", reporting=False), candidate("best", memory=GIB)],
        [candidate("a", vcpus=1), candidate("best", reporting=False)],
    ],
)
def test_choice(nodes):
    assert choose_node(nodes, WISH).name == "best"


def test_nodes_on_one_machine_share_its_memory(site):
    nodes = [site.join(name, memory_bytes=2 * GIB) for name in ("a", "b")]
    first, second = create(site, "first"), create(site, "second")
    assert [view(site, broker).instances[0].node for broker in (first, second)] == ["a", "b"]
    with pytest.raises(Invalid, match="short of memory"):
        create(site, "third")
    delete(site, first)
    nodes[0].converge()
    assert view(site, create(site, "third")).instances[0].node == "a"


def test_ports_are_handed_out_in_turn_until_none_is_left(site, node):
    settings = site.plane.settings.model_copy(update={"port_range": "20000-20012"})
    narrow = dataclasses.replace(site.plane, settings=settings)

    def ports(name):
        broker = create(site, name, plane=narrow)
        node.converge()
        return broker, [endpoint.port - 20000 for endpoint in view(site, broker).endpoints]

    delete(site, ports("first")[0])
    node.converge()
    assert ports("second")[1] == [6, 7, 8, 9, 10]
    assert ports("third")[1] == [12, 0, 1, 2, 3]
    before = site.rows()
    with pytest.raises(Invalid, match="ports 20000-20012 are all taken"):
        ports("fourth")
    assert site.rows() == before
