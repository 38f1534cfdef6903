"""Changing a running broker without hurting it."""

import json
import socket
import subprocess
from datetime import UTC, datetime

import psutil
import pytest

from tests.end_to_end.clients import LoginRefused, Refused, drain
from tests.end_to_end.documents import authorization, document, nested, policies, stored
from tests.support.directory import PASSWORDS, running_directory
from tests.support.local_plane import PASSWORD, USER, pid_of
from tests.support.waiting import wait_until


def codes(plane, view):
    required = plane.mq.describe_broker(BrokerId=view["id"])["ActionsRequired"]
    return [each["ActionRequiredCode"] for each in required]


def restarted_after_a_crash(plane, view):
    pid = pid_of(plane.view(view["id"]))
    psutil.Process(pid).kill()
    plane.wait_for(view["id"], lambda seen: pid_of(seen) not in (None, pid), "a restart")
    return plane.healthy(view["id"])


def open_window_now(plane, view):
    plane.run("broker", "update", view["name"], "--window", f"{datetime.now(UTC):%A %H:%M}")


def test_user_commands_act_at_once_and_close_only_who_lost_rights(plane, own_broker, clients):
    name = own_broker["name"]

    def join(user, *groups):
        options = [word for group in groups for word in ("--group", group)]
        password = plane.json("user", "create", name, user, *options)["password"]
        return clients.connect(plane, own_broker, user=user, password=password), password

    bystander = clients.connect(plane, own_broker)
    plane.mq.create_user(BrokerId=own_broker["id"], Username="waiting", Password=PASSWORD)
    (leaver, password), (demoted, _) = join("leaver"), join("demoted", "ops", "dev")

    plane.run("user", "update", name, USER, "--new-password")
    plane.run("user", "update", name, "demoted", "--group", "dev")
    plane.run("user", "delete", name, "leaver")

    wait_until(lambda: not leaver.is_open and not demoted.is_open, "their connections to close")
    bystander.send("queue", "orders", "still connected")
    for user, its_password in (("leaver", password), (USER, PASSWORD), ("waiting", PASSWORD)):
        with pytest.raises(LoginRefused):
            clients.connect(plane, own_broker, user=user, password=its_password)
    view = plane.view(own_broker["id"])
    assert (pid_of(view), view["pending_changes"]) == (pid_of(own_broker), ["create user waiting"])


def test_apply_takes_what_it_can_and_names_the_rest(plane, clients):
    view = plane.create(Configuration=(first := stored(plane, document())))
    bystander = clients.connect(plane, view)
    bystander.send("queue", "open.old", "made before the change")
    rights = authorization('<authorizationEntry queue="open.>" read="*" write="*" admin="*"/>')
    tight = policies(
        '<policyEntry queue="open.old" memoryLimit="100 kb" cursorMemoryHighWaterMark="1000"'
        ' sendFailIfNoSpace="true"/>'
    )
    second = stored(plane, document(nested("plugins", rights) + tight, 'schedulerSupport="true"'))
    plane.mq.update_broker(BrokerId=view["id"], Configuration=second, Logs={"General": True})
    bystander.send("queue", "closed", "allowed while that is only pending")

    assert plane.json("broker", "apply", view["name"]) == {
        "applied": ["permissions", "destination policies"],
        "needs_restart": ["the broker's setting schedulerSupport", "turn general logs on"],
    }
    bystander.send("queue", "open.new", "on the same connection")
    with pytest.raises(Refused, match="not authorized"):
        bystander.send("queue", "closed", "no longer")
    producer = clients.connect(plane, view)
    producer.send("queue", "open.old", "x" * 200_000)
    with pytest.raises(Refused, match="Memory Limit"):
        producer.send("queue", "open.old", "one too many")
    assert pid_of(plane.view(view["id"])) == pid_of(view)

    restarted_after_a_crash(plane, view)
    with pytest.raises(Refused, match="not authorized"):
        clients.connect(plane, view).send("queue", "closed", "nor after a crash")
    configurations = plane.mq.describe_broker(BrokerId=view["id"])["Configurations"]
    assert configurations == {"Current": first, "Pending": second, "History": []}

    plane.reboot(view["id"])
    configurations = plane.mq.describe_broker(BrokerId=view["id"])["Configurations"]
    assert configurations == {"Current": second, "History": [first]}
    plane.delete(view["id"])


def test_a_change_that_cannot_start_is_rolled_back_with_its_cause(plane, own_broker, clients):
    name = own_broker["name"]
    clients.connect(plane, own_broker).send("queue", "orders", "kept")
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        port = squatter.getsockname()[1]
        plane.run("broker", "plaintext", name, "on", "--port", f"stomp-plain={port}")
        plane.run("broker", "update", name, "--size", "mq.m5.large")
        assert str(port) in plane.run("broker", "reboot", name, succeeds=False).err

    view = plane.healthy(own_broker["id"])
    assert (view["size"], codes(plane, view)) == ("mq.t3.micro", ["CHANGES_ROLLED_BACK"])
    assert "RollingBack" in plane.actions(view["id"])

    view = plane.json("broker", "reboot", name)
    assert (view["size"], view["problems"]) == ("mq.m5.large", [])
    assert view["instances"][0]["limits_in_force"]["connections"] == 2000
    assert drain(clients.connect(plane, view, tls=False), "orders") == ["kept"]


def test_a_wiping_setting_waits_for_consent(plane, own_broker, clients):
    clients.connect(plane, own_broker).send("queue", "orders", "precious")
    clients.connect(plane, own_broker).send("queue", "more", "precious too")
    wiping = stored(plane, document(attributes='deleteAllMessagesOnStartup="true"'))
    plane.mq.update_broker(BrokerId=own_broker["id"], Configuration=wiping)
    assert codes(plane, own_broker) == ["WIPE_NEEDS_CONSENT"]

    view = plane.reboot(own_broker["id"])
    assert codes(plane, view) == ["WIPE_NEEDS_CONSENT"]
    assert drain(clients.connect(plane, view), "orders") == ["precious"]

    plane.run("broker", "allow-wipe", view["name"], "--yes")
    view = plane.reboot(view["id"])
    assert codes(plane, view) == []
    assert drain(clients.connect(plane, view), "more") == []


def test_the_window_restarts_only_a_broker_with_something_pending(plane, own_broker, clients):
    idle = plane.create()
    open_window_now(plane, idle)
    plane.mq.create_user(BrokerId=own_broker["id"], Username="night", Password=PASSWORD)
    open_window_now(plane, own_broker)

    plane.wait_for(own_broker["id"], lambda view: not view["pending_changes"], "maintenance")
    clients.connect(plane, plane.healthy(own_broker["id"]), user="night")
    assert plane.actions(own_broker["id"])[-2:] == ["MaintenanceBegan", "RebootEnded"]
    assert pid_of(plane.view(idle["id"])) == pid_of(idle)
    plane.delete(idle["id"])


@pytest.mark.slow
def test_upgrades_keep_messages_subscriptions_and_jobs_and_never_go_back(plane, clients):
    scheduling = stored(plane, document(attributes='schedulerSupport="true"'))
    view = plane.create(EngineVersion="5.18", Configuration=scheduling)
    client = clients.connect(plane, view, client_id="keeper")
    client.subscribe("topic", "news", durable=True)
    client.close()
    client = clients.connect(plane, view)
    client.send("queue", "orders", "queued")
    client.send("topic", "news", "published")
    client.send("queue", "jobs", "tick", AMQ_SCHEDULED_PERIOD="1000", AMQ_SCHEDULED_REPEAT="900")

    for line in ("6.2", "6.3"):
        plane.mq.update_broker(BrokerId=view["id"], EngineVersion=line)
        assert plane.mq.describe_broker(BrokerId=view["id"])["PendingEngineVersion"] == line
        view = plane.reboot(view["id"])
        assert (view["build"][:3], view["problems"]) == (line, [])

    assert drain(clients.connect(plane, view), "orders") == ["queued"]
    subscriber = clients.connect(plane, view, client_id="keeper")
    subscriber.subscribe("topic", "news", durable=True)
    assert subscriber.receive() == "published"
    worker = clients.connect(plane, view)
    drain(worker, "jobs")
    assert worker.receive() == "tick"  # scheduled by the newest engine
    downgrade = plane.run(
        "broker", "update", view["name"], "--engine-version", "6.2", succeeds=False
    )
    assert "cannot go back" in downgrade.err
    plane.delete(view["id"])


@pytest.mark.slow
def test_an_added_build_runs_and_the_window_moves_it_to_the_newest_patch(new_plane, clients):
    plane = new_plane()
    plane.up()
    assert "6.3.99" in plane.run("engines", "add", "6.3.99", succeeds=False).err
    plane.run("engines", "add", "6.3.1")
    view = plane.create("old", EngineVersion="6.3.1")
    clients.connect(plane, view).send("queue", "orders", "kept")
    assert {each["build"]: each["behind"] for each in plane.json("engines")}["6.3.1"] == ["old"]

    open_window_now(plane, view)
    plane.wait_for(view["id"], lambda seen: seen["build"] == "6.3.3", "the upgrade")
    assert drain(clients.connect(plane, plane.healthy(view["id"])), "orders") == ["kept"]
    assert not any(each["behind"] for each in plane.json("engines"))


@pytest.mark.slow
def test_a_broker_moves_to_ldap_logins_and_rights_and_back(new_plane, clients, tmp_path):
    with running_directory(tmp_path / "ldap") as directory:
        allowed = f"{directory.host}:{directory.port}"
        plane = new_plane(
            MQPLANE_ALLOWED_HOSTS=allowed, MQPLANE_LDAP_CA_FILE=str(directory.ca_file)
        )
        plane.up()
        view = plane.create()
        own_users = view["configuration"]["id"]
        rights = stored(plane, directory.authorization_xml, AuthenticationStrategy="LDAP")
        (tmp_path / "ldap.json").write_text(json.dumps(directory.metadata))
        to_ldap = ["--ldap", tmp_path / "ldap.json", "--config", rights["Id"]]
        plane.run("broker", "update", view["name"], *to_ldap)
        plane.run("broker", "reboot", view["name"])

        def log_in(user):
            return clients.connect(plane, view, user=user, password=PASSWORDS[user])

        plane.run(
            "send", view["name"], "orders", "hi", "--user=writer", MQ_PASSWORD=PASSWORDS["writer"]
        )
        reader = log_in("reader")
        reader.subscribe("queue", "orders")
        assert reader.receive() == "hi"
        with pytest.raises(Refused, match="not authorized"):
            log_in("reader").send("queue", "orders", "not a writer")
        for user, password in (("writer", "a wrong password"), (USER, PASSWORD)):
            with pytest.raises(LoginRefused):
                clients.connect(plane, view, user=user, password=password)

        plane.run("broker", "update", view["name"], "--no-ldap", "--config", own_users)
        plane.run("broker", "reboot", view["name"])
        clients.connect(plane, view).send("queue", "orders", "with its own users again")


def test_a_retried_user_command_does_not_claim_success_early(plane, own_broker, clients):
    plane.run(
        "user", "create", own_broker["name"], "mallory", "--password-stdin", input=PASSWORD.encode()
    )
    command = [plane.command, "user", "delete", own_broker["name"], "mallory"]
    node = plane.service("node-1")
    node.suspend()
    try:
        plane.mq.delete_user(BrokerId=own_broker["id"], Username="mallory")
        plane.api.call("POST", "brokers", own_broker["id"], "apply")  # the first try
        retry = subprocess.Popen(command, env=plane.environment, stderr=subprocess.PIPE)
        assert b"waiting for" in retry.stderr.readline()
    finally:
        node.resume()
    assert retry.wait(60) == 0
    with pytest.raises(LoginRefused):
        clients.connect(plane, own_broker, user="mallory")
