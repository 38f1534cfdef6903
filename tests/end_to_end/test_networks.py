"""Networks of real brokers, made and changed through the command."""

import pytest

from tests.end_to_end.clients import drain
from tests.end_to_end.documents import document, nested
from tests.support.authorities import authority, certify
from tests.support.local_plane import endpoint, pid_of
from tests.support.waiting import wait_until


@pytest.fixture
def three(plane):
    ids = [plane.start_creating(name) for name in ("east", "north", "west")]
    yield [plane.healthy(broker_id) for broker_id in ids]
    if plane.api.find("networks", "net"):
        plane.api.call("DELETE", "networks", "net")
    for broker_id in ids:
        plane.mq.delete_broker(BrokerId=broker_id)
    for broker_id in ids:
        plane.wait_until_gone(broker_id)


def fill(client, queue, count):
    bodies = [f"{queue} {number:03}" for number in range(count)]
    for body in bodies:
        client.send("queue", queue, body)
    return bodies


def take(client, queue, count):
    client.subscribe("queue", queue)
    bodies = [client.receive() for _ in range(count)]
    client.close()
    return bodies


def carried(plane, source, target):
    links = plane.api.get("networks", "net")["links"]
    return next(e["carried"] for e in links if (e["source"], e["target"]) == (source, target))


def test_a_network_grows_and_shrinks_with_no_restart_and_loses_nothing(plane, clients, three):
    east, north, west = three
    producer = clients.connect(plane, east)
    made = plane.json("network", "create", "net", "east", "north", "--exclude", "queue:local.>")
    assert (made["health"], [link["up"] for link in made["links"]]) == ("healthy", [True, True])
    orders = fill(producer, "orders", 20)
    assert take(clients.connect(plane, north), "orders", 20) == orders

    # Its certificate names no node and comes from a stranger, so its peers must pin it.
    own = certify(authority())
    to_west = clients.connect(plane, west)
    plane.api.call("PUT", "brokers", "west", "certificate", body=own.body)
    assert "Links up: 6 of 6" in plane.run("network", "add", "net", "west").out
    to_west.subscribe("queue", "parcels")
    parcels = fill(producer, "parcels", 20)
    assert [to_west.receive() for _ in parcels] == parcels
    wait_until(lambda: carried(plane, "east", "west") == 20, "the link to count what it carried")
    shown = plane.run("network", "describe", "net").out.splitlines()
    assert ["east", "west", "yes", "20"] in [line.split() for line in shown]

    backlog, private = fill(producer, "backlog", 150), fill(producer, "local.notes", 5)
    assert "network remove" in plane.run("broker", "delete", "east", "-y", succeeds=False).err
    left = plane.json("network", "remove", "net", "east")
    assert [member["name"] for member in left["members"]] == ["north", "west"]
    assert plane.json("network", "links", "east") == []
    assert sorted(drain(clients.connect(plane, north), "backlog")) == backlog
    assert sorted(drain(clients.connect(plane, north), "local.notes")) == private
    assert drain(producer, "backlog") == []

    kept = fill(clients.connect(plane, north), "kept", 5)
    plane.run("network", "delete", "net", "--yes")
    assert plane.json("network", "links", "west") == []
    assert drain(clients.connect(plane, north), "kept") == kept
    assert [pid_of(plane.view(view["id"])) for view in three] == list(map(pid_of, three))
    history = plane.json("network", "events", made["id"])
    assert [each["action"] for each in history if not each["action"].startswith("Network")] == [
        "CreateNetwork",
        "AddMember",
        "RemoveMember",
        "MemberLeft",
        "DeleteNetwork",
    ]


@pytest.mark.slow
def test_links_come_back_after_a_reboot_and_follow_a_new_shape(plane, clients, three):
    east, north, west = three
    plane.run("network", "create", "net", "east", "north", "west", "--centre", "north")
    producer = clients.connect(plane, east)
    first = fill(producer, "orders", 10)
    assert take(clients.connect(plane, west), "orders", 10) == first
    wait_until(lambda: carried(plane, "north", "west") == 10, "the hub to count")

    plane.run("broker", "reboot", "north")
    plane.run("network", "wait", "net")
    second = fill(producer, "orders", 10)
    assert take(clients.connect(plane, west), "orders", 10) == second
    wait_until(lambda: carried(plane, "north", "west") == 20, "the hub to count on")

    assert "only centre" in plane.run("network", "remove", "net", "north", succeeds=False).err
    line = ["--shape", "links", "--link", "east:west", "--link", "west:north"]
    plane.run("network", "update", "net", *line)
    third = fill(producer, "orders", 10)
    assert take(clients.connect(plane, north), "orders", 10) == third
    stuck = fill(clients.connect(plane, north), "stuck", 10)
    plane.run("network", "remove", "net", "north")
    assert sorted(drain(clients.connect(plane, west), "stuck")) == stuck
    assert "east, west" in plane.run("network", "list").out


@pytest.mark.slow
def test_a_pair_stays_linked_through_a_failover_beside_a_declared_connector(
    plane, clients, three, tmp_path
):
    east, _, west = three
    plane.run("network", "create", "net", "east", "north")
    plane.run("broker", "make-pair", "north", "--yes")
    plane.run("broker", "failover", "north")
    plane.run("network", "wait", "net")
    (active,) = (each for each in plane.view("north")["instances"] if each["phase"] == "ready")
    orders = fill(clients.connect(plane, east), "orders", 10)
    assert take(clients.connect(plane, active), "orders", 10) == orders

    plane.run("user", "create", "west", "bridge")
    password = plane.run("user", "password", "west", "bridge").stdout
    plane.run("user", "create", "east", "bridge", "--password-stdin", input=password)
    uri = f"static:({endpoint(west, 'openwire')['url']})"
    connector = f'<networkConnector name="to-west" userName="bridge" duplex="true" uri="{uri}"/>'
    (tmp_path / "east.xml").write_text(document(nested("networkConnectors", connector)))
    plane.run("config", "create", "east-to-west", tmp_path / "east.xml")
    plane.run("broker", "update", "east", "--config", "east-to-west")
    plane.run("broker", "reboot", "east")
    parcels = fill(clients.connect(plane, east), "parcels", 10)
    assert take(clients.connect(plane, west), "parcels", 10) == parcels

    def shown():
        return [line.split() for line in plane.run("network", "links", "east").out.splitlines()]

    wait_until(lambda: ["connector", "to-west", "east", "yes", "10"] in shown(), "its count")
    assert ["network", "net", "east", "north"] in [words[:4] for words in shown()]
