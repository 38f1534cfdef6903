"""Network connectors between two real brokers."""

import socket
import time

import pytest

from contracts.reports import Phase
from contracts.specs import BridgeLogin, Desired
from tests.broker_runtime.brokers import DRIVER, EVERY_BUILD, running_broker
from tests.broker_runtime.certificates import chained_identity
from tests.broker_runtime.clients import Stomp
from tests.broker_runtime.specs import configured, free_port, login, port_of, revised
from tests.support.waiting import wait_until

pytestmark = pytest.mark.live

BRIDGE_PASSWORD = "bridge #{6*7} secret"
LOGINS = (login(), login("bridge", BRIDGE_PASSWORD))
BRIDGE_LOGINS = (BridgeLogin(username="bridge", password=BRIDGE_PASSWORD),)


def bridged_to(*uris):
    connectors = "".join(
        f'<networkConnector name="peer-{number}" uri="{uri}" userName="bridge"/>'
        for number, uri in enumerate(uris)
    )
    return configured(f"<networkConnectors>{connectors}</networkConnectors>")


@pytest.mark.parametrize("build", EVERY_BUILD)
def test_a_message_crosses_once_the_peer_is_trusted(tmp_path, build):
    identity = chained_identity("localhost")
    with running_broker(tmp_path / "b", host_name="localhost", tls=identity, logins=LOGINS) as peer:
        address = f"ssl://localhost:{port_of(peer.spec, 'openwire')}"
        configuration = bridged_to(f"static:({address})?useExponentialBackOff=false")
        with running_broker(
            tmp_path / "a",
            build,
            configuration=configuration,
            logins=LOGINS,
            bridge_logins=BRIDGE_LOGINS,
        ) as broker:
            wait_until(lambda: "PKIX path" in broker.log(), "the peer's certificate to be refused")
            assert not DRIVER.has_admitted_client(broker.workspace)
            tls = broker.spec.workload.tls
            broker.change(tls=tls.model_copy(update={"ca_pem": tls.ca_pem + identity.ca_pem}))
            wait_until(lambda: "has been established" in broker.log(), "the bridge")
            assert DRIVER.has_admitted_client(broker.workspace)
            with Stomp(broker.spec) as producer, Stomp(peer.spec) as consumer:
                producer.send("across")
                assert consumer.receive() == "across"
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not [path for path in files if BRIDGE_PASSWORD.encode() in path.read_bytes()]


def test_peers_that_are_down_or_silent_hold_up_neither_the_start_nor_the_stop(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        silent, down = (f"ssl://localhost:{p}" for p in (listener.getsockname()[1], free_port()))
        configuration = bridged_to(
            f"static:({silent})", f"static:({down})", f"masterslave:({silent},{down})"
        )
        with running_broker(
            tmp_path, configuration=configuration, logins=LOGINS, bridge_logins=BRIDGE_LOGINS
        ) as broker:
            asked_at = time.monotonic()
            broker.node.apply(revised(broker.spec, desired=Desired.STOPPED), Phase.STOPPED)
            assert time.monotonic() - asked_at < 9  # ActiveMQ alone waits 10 s for each
            assert "is shutdown" in broker.log()
