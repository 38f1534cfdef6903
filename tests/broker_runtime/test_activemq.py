"""Real brokers, for what is hard to reach through the API."""

import os
import select
import shutil
import socket
import urllib.error
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from broker_runtime.activemq.management import ask_jolokia
from broker_runtime.activemq.probe import PROBE_USER, probe
from broker_runtime.driver import Answer
from broker_runtime.drivers import DRIVERS
from broker_runtime.records import Launch
from contracts.reports import Phase
from contracts.specs import Desired
from engine_rules.activemq.rules import ACTIVEMQ
from tests.broker_runtime.clients import Refused, Stomp, connect, logs_in
from tests.broker_runtime.nodes import CACHE, Node
from tests.broker_runtime.specs import (
    DEFAULT_BUILD,
    GIB,
    MIB,
    OTHER_BUILDS,
    PROTOCOLS,
    configured,
    limited,
    make_spec,
    revised,
)
from tests.support.waiting import wait_until

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def shared(prepared_engine, tmp_path_factory):
    """One broker for the tests that change nothing, in a home with an awkward name."""
    node = Node(tmp_path_factory.mktemp("shared") / "hö me #{6*7} %20 ${x}")
    try:
        spec = make_spec()
        node.apply(spec)
        yield node, spec
    finally:
        node.destroy()


@pytest.mark.parametrize(
    "build", [DEFAULT_BUILD, *(pytest.param(b, marks=pytest.mark.slow) for b in OTHER_BUILDS)]
)
def test_every_listener_needs_a_login_and_messages_survive_a_kill(make_node, build):
    DRIVERS[ACTIVEMQ.name].prepare(build, CACHE, lambda _: None)
    node, spec = make_node(), make_spec(build=build, plain=PROTOCOLS)
    report = node.apply(spec)
    assert any("SharedArchiveFile" in word for word in psutil.Process(report.pid).cmdline())
    for protocol in PROTOCOLS:
        for tls in (True, False):
            assert logs_in(spec, protocol, tls=tls), (protocol, tls)
            assert not logs_in(spec, protocol, password="wrong", tls=tls), (protocol, tls)
            assert not logs_in(spec, protocol, user=None, tls=tls), (protocol, tls)
    with Stomp(spec, over="websocket") as client:
        client.send(large := "ü" * MIB)
    node.kill(spec)
    node.await_report(spec, Phase.READY, lambda report: report.deaths == 1)
    with Stomp(spec, over="websocket") as client:
        assert client.receive() == large
    node.apply(revised(spec, desired=Desired.STOPPED), Phase.STOPPED)
    assert "is shutdown" in node.broker_log(spec)


def test_the_limits_are_read_back_from_the_broker(shared):
    node, spec = shared
    limits = node.report(spec).limits
    assert (limits.heap_bytes, limits.processors, limits.connections) == (512 * MIB, 2, 300)
    assert (limits.store_bytes, limits.temp_bytes) == (GIB, GIB // 2)
    assert 0 < limits.store_used_bytes < MIB


@pytest.mark.root
def test_a_broker_runs_confined_under_its_own_uid(shared):
    node, spec = shared
    report, uid = node.report(spec), spec.workload.uid
    process = psutil.Process(report.pid)
    assert {*process.uids(), *process.gids(), report.limits.uid} == {uid}
    status = Path(f"/proc/{report.pid}/status").read_text()
    assert "NoNewPrivs:\t1" in status
    assert "CapEff:\t0000000000000000" in status
    assert (report.limits.cgroup_memory_bytes, report.limits.cgroup_vcpus) == (GIB, 2)
    for group in Launch.load(node.paths(spec).launch).cgroups:
        assert (group / "cgroup.procs").read_text().split() == [str(report.pid)]


def test_no_secret_is_on_disk_or_in_the_process_table(shared):
    node, spec = shared
    process = psutil.Process(node.report(spec).pid)
    visible = [path.read_bytes() for path in node.home.rglob("*") if path.is_file()]
    visible.append(repr((process.cmdline(), process.environ())).encode())
    for secret in (spec.workload.management_secret, spec.workload.tls.private_key_pem.split()[3]):
        assert not any(secret.encode() in content for content in visible)


def test_only_the_ports_of_the_spec_are_open(shared):
    node, spec = shared
    sockets = psutil.Process(node.report(spec).pid).net_connections("inet")
    ports = [*(x.port for x in spec.workload.listeners), spec.workload.management_port]
    assert {tuple(s.laddr) for s in sockets if not s.raddr} == {("127.0.0.1", p) for p in ports}


@pytest.mark.parametrize(
    "request_",
    [
        {"type": "exec", "mbean": "java.lang:type=Memory", "operation": "gc"},
        {"type": "write", "mbean": "java.lang:type=Memory", "attribute": "Verbose", "value": True},
        {"type": "read", "mbean": "java.lang:type=Runtime", "attribute": "SystemProperties"},
        {"type": "search", "mbean": "*:*"},
        {"type": "list"},
        {"type": "exec", "mbean": "mqplane:type=Status", "operation": "apply", "arguments": [""]},
    ],
    ids=lambda request: request["type"],
)
def test_jolokia_allows_only_what_its_policy_names(shared, request_):
    with pytest.raises(OSError, match="403"):
        ask_jolokia(shared[1].workload, request_)


def test_jolokia_needs_the_secret(shared):
    workload = shared[1].workload
    with pytest.raises(OSError, match="401"):
        ask_jolokia(workload.model_copy(update={"management_secret": "wrong"}), {"type": "list"})
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="401"):
        direct.open(f"http://127.0.0.1:{workload.management_port}/jolokia/version")


def test_the_probe_checks_the_certificate_and_needs_its_secret(shared):
    spec = shared[1]
    misnamed = spec.workload.model_copy(update={"host_name": "other.invalid"})
    result = probe(misnamed, "127.0.0.1", starting=True)
    assert result.answer is Answer.REFUSED
    assert "Hostname mismatch" in result.detail
    assert not logs_in(spec, "stomp", user=PROBE_USER)


def test_the_probe_may_use_no_destination(shared):
    spec = shared[1]
    for attempt in (lambda client: client.send("x"), lambda client: client.subscribe("orders")):
        with (
            pytest.raises(Refused, match="not authorized"),
            Stomp(spec, PROBE_USER, spec.workload.management_secret) as client,
        ):
            attempt(client)


def test_probes_log_nothing_and_clients_cannot_forge_a_line(node):
    node.apply(spec := make_spec())
    before = node.broker_log(spec)
    for _ in range(20):
        assert probe(spec.workload, "127.0.0.1", starting=False).answer is Answer.LOGGED_IN
    assert node.broker_log(spec) == before
    assert not logs_in(spec, "mqtt", user="x\nFORGED\r\x1b\u2028${java:version}")
    assert "x?FORGED???${java:version}" in node.broker_log(spec)


def test_each_protocol_has_one_limit_for_tls_and_plain_and_the_probe_is_exempt(node):
    spec = make_spec(limits=limited(connections=2), plain=("stomp", "websocket"))
    node.apply(spec)
    with ExitStack() as clients:
        for protocol in ("stomp", "websocket"):
            clients.enter_context(Stomp(spec, over=protocol))
            with Stomp(spec, over=protocol, tls=False):
                with pytest.raises(Refused, match=f"limit of 2 {protocol} connections"):
                    Stomp(spec, over=protocol)
                assert probe(spec.workload, "127.0.0.1", starting=False).answer is Answer.LOGGED_IN
                assert logs_in(spec, "openwire")
            Stomp(spec, over=protocol).socket.close()  # a client that vanishes frees its place too
            wait_until(lambda protocol=protocol: logs_in(spec, protocol), "a free place")


@pytest.mark.slow
def test_a_micro_broker_holds_all_its_connections_and_still_stops_promptly(node):
    pid = node.apply(spec := make_spec()).pid
    with ExitStack() as sockets:
        for _ in range(spec.workload.limits.connections):
            for protocol in ("stomp", "websocket"):
                sockets.enter_context(Stomp(spec, over=protocol).socket)
            for protocol in ("openwire", "amqp", "mqtt"):
                sockets.enter_context(connect(spec, protocol))
        heap = node.report(spec).limits.heap_bytes
        assert psutil.Process(pid).memory_info().rss < GIB - heap  # so a full heap fits too
        node.apply(revised(spec, desired=Desired.STOPPED), Phase.STOPPED)
    assert "is shutdown" in node.broker_log(spec)


def test_a_failed_start_is_explained_by_its_root_cause(node):
    spec = make_spec(configuration=configured("", 'schedulePeriodForDestinationPurge="soon"'))
    detail = node.apply(spec, Phase.FAILING, lambda report: report.failures >= 2).detail
    assert detail.startswith("The broker could not start")
    assert "schedulePeriodForDestinationPurge" in detail
    assert '"soon"' in detail
    assert len(detail) < 200
    assert all(line[0] in "2 " for line in node.broker_log(spec).splitlines())


def test_a_real_store_that_goes_missing_is_waited_for(node, tmp_path):
    node.apply(spec := make_spec())
    with Stomp(spec) as client:
        client.send("kept")
    journal = node.paths(spec).store / "kahadb"
    journal.rename(tmp_path / "away")
    node.kill(spec)
    node.await_report(spec, Phase.FAILING, lambda report: "lost its journal" in report.detail)
    (tmp_path / "away").rename(journal)
    node.await_report(spec, Phase.READY)
    with Stomp(spec) as client:
        assert client.receive() == "kept"


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize("address", ["127.0.0.2", *(["::1"] if has_ipv6() else [])])
def test_listeners_bind_the_nodes_address(prepared_engine, make_node, address):
    make_node(listen=address).apply(spec := make_spec())
    assert all(logs_in(spec, protocol, address=address) for protocol in PROTOCOLS)


@pytest.mark.root
def test_a_broker_that_outgrows_its_cgroup_is_explained(node):
    spec = make_spec(limits=limited(memory_bytes=40 * MIB))
    assert "more memory than it may" in node.apply(spec, Phase.FAILING).detail


@pytest.mark.root
def test_producers_block_before_the_disk_fills_and_resume(prepared_engine, small_disk, make_node):
    ballast = small_disk / "ballast"
    with ballast.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, 20 * MIB)
    node = make_node(small_disk / "home", disk_reserve=40 * MIB)
    spec = make_spec()
    assert node.apply(spec).limits.store_bytes <= 36 * MIB
    node.supervisor.close()  # the guard needs no agent

    with Stomp(spec) as client:
        headers = {"destination": "/queue/orders", "persistent": "true", "receipt": "sent"}

        def answered():
            return bool(select.select([client.socket], [], [], 0)[0])

        def blocked():
            return "Persistent store is Full" in node.broker_log(spec)

        while not blocked():
            client.write("SEND", headers, "x" * 64 * 1024)
            wait_until(lambda: answered() or blocked(), "a receipt or a block", interval=0.001)
            if answered():
                client.expect("RECEIPT")
        assert 30 * MIB < shutil.disk_usage(small_disk).free < 45 * MIB
        assert not answered()
        ballast.unlink()
        client.expect("RECEIPT")
        client.send("room again")
