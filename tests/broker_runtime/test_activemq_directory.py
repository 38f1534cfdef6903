"""Logins and rights from a real OpenLDAP."""

import socket

import pytest

from broker_runtime.activemq.probe import probe
from broker_runtime.driver import Answer
from contracts.specs import Directory
from tests.broker_runtime.brokers import EVERY_BUILD, running_broker
from tests.broker_runtime.clients import Refused, Stomp, delivers, is_closed, logs_in
from tests.broker_runtime.specs import PROTOCOLS, configured, free_port
from tests.support.directory import (
    ORDERS_READ_RIGHT,
    PASSWORDS,
    SERVICE_PASSWORD,
    running_directory,
)
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.live, pytest.mark.slow]

WRITER, READER = (("writer", PASSWORDS["writer"]), ("reader", PASSWORDS["reader"]))


@pytest.fixture
def directory(tmp_path):
    with running_directory(tmp_path) as running:
        yield running


def settings_of(directory, **changes):
    metadata = directory.metadata
    return Directory(
        urls=(f"ldaps://localhost:{free_port()}", f"ldaps://{metadata['Hosts'][0]}"),
        ca_pem=directory.ca_file.read_text(),
        service_account_username=metadata["ServiceAccountUsername"],
        service_account_password=metadata["ServiceAccountPassword"],
        user_base=metadata["UserBase"],
        user_search_matching=metadata["UserSearchMatching"],
        role_base=metadata["RoleBase"],
        role_name=metadata["RoleName"],
        role_search_matching=metadata["RoleSearchMatching"],
    ).model_copy(update=changes)


def broker_of(directory, home, **options):
    configuration = directory.authorization_xml
    return running_broker(
        home, directory=settings_of(directory), configuration=configuration, **options
    )


@pytest.mark.parametrize("build", EVERY_BUILD)
def test_the_directory_says_who_logs_in_and_what_they_may_do(directory, tmp_path, build):
    with broker_of(directory, tmp_path / "home", build=build) as broker:
        spec = broker.spec
        for protocol in PROTOCOLS:
            assert logs_in(spec, protocol, *WRITER), protocol
            assert not logs_in(spec, protocol, "writer", "wrong"), protocol
            assert not logs_in(spec, protocol, "writer", ""), protocol
        for pattern in ("writ*", "*", "writer)(uid=writer", "\\77riter"):
            assert not logs_in(spec, "mqtt", pattern, PASSWORDS["writer"]), pattern
        assert not logs_in(spec, "stomp")  # a user of the broker's own

        with Stomp(spec, *WRITER) as writer:
            writer.send("first")
        for user, queue in ((READER, "orders"), (WRITER, "other")):
            with pytest.raises(Refused, match="not authorized"), Stomp(spec, *user) as client:
                client.send("refused", queue)
        reader = Stomp(spec, *READER)
        with reader.socket:
            assert reader.receive() == "first"
            broker.change(configuration=directory.authorization_xml.replace("1000", "1001"))
            assert not is_closed(reader.socket)
            directory.remove(ORDERS_READ_RIGHT)
            wait_until(lambda: is_closed(reader.socket), "the reader to be cut off")
        files = [path for path in broker.node.home.rglob("*") if path.is_file()]
        assert not [path for path in files if SERVICE_PASSWORD.encode() in path.read_bytes()]


def test_a_directory_that_is_down_refuses_logins_and_nothing_else(directory, tmp_path):
    directory.stop()
    with broker_of(directory, tmp_path / "home") as broker:
        assert not logs_in(broker.spec, "stomp", *WRITER)
        directory.start()
        with Stomp(broker.spec, *WRITER) as writer:
            assert delivers(writer, "orders")
            directory.stop()
            changed = directory.authorization_xml.replace("1000", "2000")
            assert "Connection refused" in broker.refusal_of(configuration=changed)
            with socket.create_server(("127.0.0.1", directory.port)):  # now it is silent
                assert not logs_in(broker.spec, "stomp", *WRITER)
                answer = probe(broker.spec.workload, "127.0.0.1", starting=False).answer
                assert answer is Answer.LOGGED_IN
            assert delivers(writer, "orders")


def test_only_the_named_and_trusted_directory_is_believed(directory, tmp_path):
    with (
        running_broker(tmp_path / "home", directory=settings_of(directory)) as broker,
        socket.create_server(("127.0.0.1", 0)) as elsewhere,
    ):
        for wrong in (
            {"ca_pem": None},
            {"urls": (f"ldaps://127.0.0.1:{directory.port}",)},  # not the certificate's name
            {"service_account_password": "wrong"},
            {"user_search_matching": ""},
            {"user_base": f"ldap://127.0.0.1:{elsewhere.getsockname()[1]}/ou=Users"},
        ):
            broker.change(directory=settings_of(directory, **wrong))
            assert not logs_in(broker.spec, "stomp", *WRITER), wrong
        elsewhere.setblocking(False)
        with pytest.raises(BlockingIOError):
            elsewhere.accept()
        broker.change(directory=settings_of(directory))
        assert logs_in(broker.spec, "stomp", *WRITER)
        assert "needs a reboot" in broker.refusal_of(directory=None, configuration=configured(""))
