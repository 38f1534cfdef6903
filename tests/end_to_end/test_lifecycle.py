"""A broker's life, with real processes."""

import socket
from contextlib import closing

import psutil
import pytest

from tests.end_to_end.clients import LoginRefused, drain
from tests.support.local_plane import PASSWORD, USER, endpoint, pid_of

GIB = 1024**3


def test_a_reboot_keeps_messages_subscriptions_and_endpoints(plane, own_broker, clients):
    client = clients.connect(plane, own_broker, client_id="keeper")
    client.subscribe("topic", "news", durable=True)
    client.close()
    client = clients.connect(plane, own_broker)
    client.send("queue", "orders", "one")
    client.send("topic", "news", "headline")

    plane.mq.reboot_broker(BrokerId=own_broker["id"])
    described = plane.mq.describe_broker(BrokerId=own_broker["id"])
    assert described["BrokerState"] == "REBOOT_IN_PROGRESS"
    view = plane.healthy(own_broker["id"])

    assert pid_of(view) != pid_of(own_broker)
    assert view["endpoints"] == own_broker["endpoints"]
    assert view["instances"][0]["deaths"] == 0
    assert drain(clients.connect(plane, view), "orders") == ["one"]
    subscriber = clients.connect(plane, view, client_id="keeper")
    subscriber.subscribe("topic", "news", durable=True)
    assert subscriber.receive() == "headline"
    assert plane.actions(view["id"]) == [
        "CreateBroker",
        "BrokerCreated",
        "RebootBroker",
        "RebootEnded",
    ]


def test_user_changes_wait_for_a_reboot_and_odd_passwords_are_literal(plane, own_broker, clients):
    broker_id = own_broker["id"]
    passwords = {
        "spring": "#{6*7}${x}${HOME}",
        "quotes": """ "double" 'single' <&> """,
        "paths.~-": "../../etc\\passwd\\n",
        "jasypt": "ENC(abcdefghijkl)",
    }
    for name, password in passwords.items():
        plane.mq.create_user(BrokerId=broker_id, Username=name, Password=password, Groups=["a.b"])
    plane.mq.delete_user(BrokerId=broker_id, Username=USER)

    # Not even a crash may apply what is pending.
    psutil.Process(pid_of(own_broker)).kill()
    plane.wait_for(broker_id, lambda view: pid_of(view) != pid_of(own_broker), "a restart")
    view = plane.healthy(broker_id)
    clients.connect(plane, view, "mqtt", USER, PASSWORD)
    with pytest.raises(LoginRefused):
        clients.connect(plane, view, "mqtt", "spring", passwords["spring"])

    view = plane.reboot(broker_id)
    for name, password in passwords.items():
        clients.connect(plane, view, "mqtt", name, password)
    for name, password in ((USER, PASSWORD), ("spring", "42${x}${HOME}")):
        with pytest.raises(LoginRefused):
            clients.connect(plane, view, "mqtt", name, password)
    users = plane.mq.list_users(BrokerId=broker_id)["Users"]
    assert sorted(users, key=str) == sorted(({"Username": name} for name in passwords), key=str)


def test_a_killed_broker_restarts_with_its_messages(plane, own_broker, clients):
    client = clients.connect(plane, own_broker)
    sent = [f"message {number}" for number in range(50)]
    for body in sent:
        client.send("queue", "orders", body)
    psutil.Process(pid_of(own_broker)).kill()

    down = plane.wait_for(own_broker["id"], lambda view: view["problems"], "the death to show")
    assert (down["state"], down["problems"][0]["code"]) == ("RUNNING", "BROKER_DOWN")
    view = plane.healthy(own_broker["id"])
    assert drain(clients.connect(plane, view), "orders") == sent
    assert plane.actions(view["id"])[-2:] == ["BrokerDied", "BrokerServing"]


def test_delete_frees_the_process_the_ports_and_the_disk(plane, own_broker):
    plane.delete(own_broker["id"])
    assert plane.broker_processes(own_broker["id"]) == []
    assert list(plane.home.glob(f"nodes/*/instances/{own_broker['id']}*")) == []
    with pytest.raises(plane.mq.exceptions.NotFoundException):
        plane.mq.describe_broker(BrokerId=own_broker["id"])
    assert plane.actions(own_broker["id"])[-2:] == ["DeleteBroker", "BrokerDeleted"]

    port = endpoint(own_broker, "stomp")["port"]
    heir = plane.json("broker", "create", own_broker["name"], "--port", f"amqp={port}")
    assert endpoint(heir, "amqp")["port"] == port
    plane.delete(heir["id"])


@pytest.mark.parametrize("moment", ["at once", "while starting", "while rebooting", "while frozen"])
def test_delete_works_at_any_moment(plane, moment):
    broker_id = plane.start_creating()
    if moment == "while starting":
        plane.wait_for(broker_id, pid_of, "a process")
    elif moment == "while rebooting":
        plane.healthy(broker_id)
        plane.mq.reboot_broker(BrokerId=broker_id)
    elif moment == "while frozen":
        psutil.Process(pid_of(plane.healthy(broker_id))).suspend()
    plane.delete(broker_id)
    assert plane.broker_processes(broker_id) == []


def test_a_chosen_port_that_is_in_use_fails_creation_with_the_cause(plane):
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        port = squatter.getsockname()[1]
        result = plane.run("broker", "create", "doomed", "--port", f"mqtt={port}", succeeds=False)
    assert str(port) in result.err.splitlines()[-1]
    view = plane.view("doomed")
    described = plane.mq.describe_broker(BrokerId=view["id"])
    assert described["BrokerState"] == "CREATION_FAILED"
    assert str(port) in described["ActionsRequired"][0]["ActionRequiredInfo"]
    plane.delete(view["id"])


def test_a_port_of_ours_that_is_in_use_is_passed_over(plane, own_broker):
    next_port = max(each["port"] for each in own_broker["endpoints"]) + 2
    with closing(socket.create_server(("127.0.0.1", next_port))):
        view = plane.create()
    assert "PortsMoved" in plane.actions(view["id"])
    assert next_port not in [each["port"] for each in view["endpoints"]]
    plane.delete(view["id"])


@pytest.mark.parametrize(
    ("size", "heap", "processors", "connections", "store"),
    [("mq.t2.micro", GIB // 2, 1, 300, 20 * GIB), ("mq.m5.large", 5 * GIB, 2, 2000, 200 * GIB)],
)
def test_a_sizes_limits_are_in_force(plane, size, heap, processors, connections, store):
    view = plane.create(HostInstanceType=size)
    in_force = view["instances"][0]["limits_in_force"]
    assert view["limits"]["store_bytes"] == store
    assert 0.95 * heap < in_force["heap_bytes"] <= heap  # the JVM leaves out a survivor space
    assert (in_force["processors"], in_force["connections"]) == (processors, connections)
    room = psutil.disk_usage(str(plane.home)).free - GIB
    assert in_force["store_bytes"] == pytest.approx(min(store, room), abs=GIB)
    plane.delete(view["id"])


def test_no_secret_is_in_a_file_a_log_or_a_command_line(plane, broker):
    secrets = [PASSWORD, "PRIVATE KEY", plane.env["AWS_SECRET_ACCESS_KEY"]]
    texts = {p: p.read_bytes() for p in plane.home.rglob("*") if p.is_file()}
    del texts[plane.home / "local.json"]  # the command's own key, as in ~/.aws/credentials
    for process in plane.processes():
        texts[process] = str([process.cmdline(), process.environ()]).encode()
    assert len(texts) > 20
    assert [(at, s) for at, text in texts.items() for s in secrets if s.encode() in text] == []
