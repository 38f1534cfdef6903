"""Links follow members that are pairs, become pairs, lose an instance or move."""

import pytest

from contracts.reports import LinkReport, Phase
from controller.networks.tending import tend


@pytest.fixture
def single(api, fleet, pair):
    """A single broker, in a mesh with the pair."""
    broker_id = api.create("single")
    fleet.settle()
    api.call("POST", "/networks", {"name": "net", "members": [pair, broker_id]})
    settle(fleet)
    return broker_id


def settle(fleet):
    fleet.settle()
    tend(fleet.plane)
    fleet.settle()


def specs_of(api, fleet, broker_id):
    return [fleet.spec(instance["id"]) for instance in api.view(broker_id)["instances"]]


def dialled_by(api, fleet, broker_id):
    (link,) = {link for spec in specs_of(api, fleet, broker_id) for link in spec.workload.links}
    return [(address.host, address.port) for address in link.addresses]


def listening(api, broker_id):
    endpoints = api.view(broker_id)["endpoints"]
    return [(each["host"], each["port"]) for each in endpoints if each["protocol"] == "openwire"]


def test_a_pair_is_dialled_at_both_instances_and_at_a_replacement(
    api, fleet, pair, single, on_both_databases
):
    first = listening(api, pair)
    assert (dialled_by(api, fleet, single), len(first)) == (first, 2)
    active, standby = (spec.workload for spec in specs_of(api, fleet, pair))
    assert active.link_logins == standby.link_logins != ()
    api.call("POST", "/nodes/b/drain")
    settle(fleet)
    assert dialled_by(api, fleet, single) == listening(api, pair) != first
    assert dialled_by(api, fleet, pair) == listening(api, single)


def test_a_single_is_followed_as_it_moves_and_becomes_a_pair(api, fleet, pair, single):
    seen = [dialled_by(api, fleet, pair)]
    node = api.view(single)["instances"][0]["node"]
    for path in (f"/nodes/{node}/drain", f"/brokers/{single}/make-pair"):
        api.call("POST", path, {})
        settle(fleet)
        assert dialled_by(api, fleet, pair) == listening(api, single) not in seen
        seen.append(listening(api, single))


def test_the_active_instance_speaks_for_a_pair(api, fleet, pair, single):
    (link,) = specs_of(api, fleet, pair)[0].workload.links

    def report(*phases, carried, queued=(None, None)):
        for spec, phase, left in zip(specs_of(api, fleet, pair), phases, queued, strict=True):
            serves = phase is Phase.READY
            links = (LinkReport(name=link.name, up=serves, carried=carried * serves),)
            node = fleet.nodes[fleet.specs[spec.instance_id][0]]
            change = {"phase": phase, "links": links, "queued_messages": left}
            node.observed[spec.instance_id] = node.observed[spec.instance_id].model_copy(
                update=change
            )
            node.report()
        tend(api.plane)
        view = api.call("GET", "/networks/net")
        return next((e["up"], e["carried"]) for e in view["links"] if e["name"] == link.name)

    assert report(Phase.READY, Phase.STANDBY, carried=5) == (True, 5)
    assert report(Phase.FAILING, Phase.STARTING, carried=0) == (False, 5)
    assert report(Phase.STANDBY, Phase.READY, carried=2) == (True, 7)
    api.call("DELETE", f"/networks/net/members/{pair}")
    fleet.settle()
    assert report(Phase.STANDBY, Phase.READY, carried=2, queued=(0, 3))[0]
    members = api.call("GET", "/networks/net")["members"]
    assert [each["messages_left"] for each in members if each["id"] == pair] == [3]
