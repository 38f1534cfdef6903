"""Users, rights, policies and the certificate, changed in a running broker."""

import select
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from broker_runtime.activemq.probe import probe
from broker_runtime.driver import Answer
from tests.broker_runtime.brokers import DRIVER, EVERY_BUILD, running_broker
from tests.broker_runtime.certificates import chained_identity
from tests.broker_runtime.clients import (
    Refused,
    Stomp,
    delivers,
    is_closed,
    logged_in_socket,
    logs_in,
)
from tests.broker_runtime.specs import (
    PROTOCOLS,
    authorization,
    configured,
    login,
    policies,
    revised,
    tls_identity,
)
from tests.support.waiting import wait_until

pytestmark = pytest.mark.live

HOST = "broker.invalid"
LARGE = "x" * 50_000


@pytest.fixture(scope="module", params=EVERY_BUILD)
def shared(request, tmp_path_factory):
    with running_broker(tmp_path_factory.mktemp("changes"), request.param) as broker:
        yield broker


@pytest.fixture
def broker(shared):
    shared.change(logins=(login(),), configuration=configured(""), tls=tls_identity(HOST))
    return shared


def rights(queue, read="staff", write="staff"):
    entry = f'<authorizationEntry queue="{queue}" read="{read}" write="{write}" admin="*"/>'
    return configured(authorization(entry))


def test_only_users_who_were_deleted_or_lost_a_group_are_cut_off(broker):
    names = ("deleted", "demoted", "rekeyed", "promoted")
    broker.change(logins=tuple(login(name, groups=("staff",)) for name in names))
    with ExitStack() as stack:
        sockets = {
            (name, protocol): stack.enter_context(logged_in_socket(broker.spec, protocol, name))
            for name in names
            for protocol in PROTOCOLS
        }
        password = "p ä${x}#{6*7}%41+\"'"
        broker.change(
            logins=(
                login("demoted", groups=("guests",)),
                login("rekeyed", password, groups=("staff",)),
                login("promoted", groups=("staff", "admins")),
            )
        )
        doomed = {key for key in sockets if key[0] in ("deleted", "demoted")}
        for key in doomed:
            wait_until(lambda key=key: is_closed(sockets[key]), f"{key} to close", timeout=10)
        assert not [key for key in sockets.keys() - doomed if is_closed(sockets[key])]
    assert logs_in(broker.spec, "mqtt", "rekeyed", password)
    assert not logs_in(broker.spec, "mqtt", "rekeyed")
    assert not logs_in(broker.spec, "mqtt", "deleted")


@pytest.mark.parametrize("attempt", range(3))
def test_no_login_that_races_with_a_deletion_survives_it(broker, attempt):
    spec, sockets = broker.spec, []

    def log_in_until_refused():
        with suppress(Refused, OSError):
            while True:
                sockets.append(Stomp(spec).socket)
                Stomp(spec).socket.close()  # one that is ending must not deadlock the change

    with ThreadPoolExecutor() as pool:
        racers = [pool.submit(log_in_until_refused) for _ in range(4)]
        wait_until(lambda: len(sockets) >= 8, "some logins", interval=0.001)
        broker.change(logins=())
    assert [racer.result() for racer in racers] == [None] * 4
    wait_until(lambda: all(map(is_closed, sockets)), "every connection to close", timeout=10)
    for each in sockets:
        each.close()


def test_a_gained_group_counts_on_an_open_connection(broker):
    broker.change(configuration=rights("gained"))
    with Stomp(broker.spec) as client:
        broker.change(logins=(login(groups=("staff",)),))
        assert delivers(client, "gained")


def test_a_map_is_added_changed_and_removed(broker):
    logins = (login(groups=("staff",)), login("guest", groups=("guests",)))
    broker.change(logins=logins)
    with Stomp(broker.spec, "guest").socket as idle:
        staff, guest = Stomp(broker.spec), Stomp(broker.spec, "guest")
        with staff.socket, guest.socket:
            assert delivers(guest, "mapped")
            broker.change(configuration=rights("mapped"))
            assert not delivers(guest, "mapped")
            assert delivers(staff, "mapped")
            broker.change(configuration=rights("mapped", write="guests"))
            assert not delivers(staff, "mapped")
        assert not is_closed(idle)
    broker.change(configuration=configured(""))
    with Stomp(broker.spec) as client:
        assert delivers(client, "mapped")


@pytest.mark.parametrize("subscription", ["watched.a", "watched.>"])
def test_a_consumer_that_loses_its_right_stops_receiving(broker, subscription):
    logins = (login(groups=("staff",)), login("guest", groups=("guests",)))
    broker.change(logins=logins, configuration=rights("watched.&gt;", read="staff,guests"))
    guest = Stomp(broker.spec, "guest")
    with guest.socket, Stomp(broker.spec) as staff, Stomp(broker.spec) as producer:
        guest.subscribe(subscription)
        staff.subscribe("watched.a")
        broker.change(configuration=rights("watched.&gt;"))
        for body in "12":
            producer.send(body, "watched.a")
        assert [staff.receive("watched.a") for _ in "12"] == ["1", "2"]
        wait_until(lambda: is_closed(guest.socket), "the guest's connection to close")


@pytest.mark.parametrize("build", EVERY_BUILD)
def test_a_map_that_allows_nothing_stops_neither_the_start_nor_the_probe(tmp_path, build):
    empty = "<authorizationPlugin><map><authorizationMap/></map></authorizationPlugin>"
    declared = '<destinations><queue physicalName="orders"/></destinations>'
    configuration = configured(f"{declared}<plugins>{empty}</plugins>", 'schedulerSupport="true"')
    with running_broker(tmp_path, build, configuration=configuration) as broker:
        with pytest.raises(Refused, match="not authorized"), Stomp(broker.spec) as client:
            client.send("refused")
        broker.change(configuration=configured(declared, 'schedulerSupport="true"'))
        with Stomp(broker.spec) as client:
            assert delivers(client, "orders")


def accepted_until_refused(spec, queue):
    client = Stomp(spec)
    with client.socket:
        for count in range(40):
            try:
                client.send(LARGE, queue)
            except Refused:
                return count
    return None


def test_a_memory_limit_reaches_an_existing_queue_and_leaves_it_again(broker):
    with Stomp(broker.spec) as client:
        client.send("makes the queue", "limited.old")
    # With the mark above the limit, messages stay in memory and so fill it.
    entry = """<policyEntry queue="limited.&gt;" memoryLimit="200 kb" sendFailIfNoSpace="{}"
        cursorMemoryHighWaterMark="200"/>"""
    broker.change(configuration=configured(policies(entry.format("true"))))
    assert accepted_until_refused(broker.spec, "limited.old") in (4, 5)
    assert accepted_until_refused(broker.spec, "limited.new") in (4, 5)

    broker.change(configuration=configured(policies(entry.format("false"))))
    with Stomp(broker.spec) as client:
        client.write("SEND", {"destination": "/queue/limited.old", "receipt": "sent"}, "blocked")
        wait_until(lambda: "Memory Limit" in broker.log(), "the producer to block")
        assert not select.select([client.socket], [], [], 0)[0]
        broker.change(configuration=configured(""))
        client.expect("RECEIPT")
    assert accepted_until_refused(broker.spec, "limited.old") is None


def test_expiry_and_dead_letters_change_for_an_existing_queue(broker):
    entry = '<policyEntry queue="fading" expireMessagesPeriod="50">{}</policyEntry>'
    individual = '<individualDeadLetterStrategy queuePrefix="DEAD."/>'
    with Stomp(broker.spec) as client:
        client.socket.settimeout(10)  # far below the default period
        for inside, dead_letters in (
            (f"<deadLetterStrategy>{individual}</deadLetterStrategy>", "DEAD.fading"),
            ("", "ActiveMQ.DLQ"),
        ):
            client.send("makes the queue", "fading")
            broker.change(configuration=configured(policies(entry.format(inside))))
            client.send(dead_letters, "fading", expires=int(time.time() * 1000) + 200)
            assert client.receive(dead_letters) == dead_letters


def test_new_connections_get_the_new_certificate_and_open_ones_stay(broker):
    before, identity = broker.spec, chained_identity(HOST, use_rsa=True)
    with Stomp(before) as stomp, Stomp(before, over="websocket") as websocket:
        coming = revised(before, tls=identity)
        assert probe(coming.workload, "127.0.0.1", starting=False).answer is Answer.LOGGED_IN
        broker.change(tls=identity.model_copy(update={"ca_pem": before.workload.tls.ca_pem}))
        for protocol in PROTOCOLS:
            assert logs_in(coming, protocol)
            with pytest.raises(ssl.SSLCertVerificationError):
                logs_in(before, protocol)
        assert delivers(stomp, "renewed")
        assert delivers(websocket, "renewed")


@pytest.mark.parametrize("expired", [False, True])
def test_the_probe_needs_neither_the_authority_nor_a_valid_date(broker, expired):
    foreign = {"ca_pem": tls_identity(HOST).ca_pem}
    broker.change(tls=chained_identity(HOST, expired=expired).model_copy(update=foreign))
    result = probe(broker.spec.workload, "127.0.0.1", starting=False)
    assert (result.answer, result.detail) == (Answer.LOGGED_IN, "")


def test_a_refused_change_leaves_everything_as_it_was(broker):
    identity = chained_identity(HOST)
    others_key = {"private_key_pem": tls_identity(HOST).private_key_pem}
    good = {"logins": (login("bob"),), "tls": identity, "configuration": rights("other")}
    for bad, reason in (
        ({"tls": identity.model_copy(update=others_key)}, "does not belong to the certificate"),
        (
            {"configuration": configured(policies('<policyEntry queue="a" maxPageSize="x"/>'))},
            "maxPageSize",
        ),
        (
            {"configuration": configured(policies('<policyEntry queue="a" colour="x"/>'))},
            "no setting colour",
        ),
    ):
        with Stomp(broker.spec) as client:
            refusal = broker.refusal_of(**good | bad)
            assert reason in refusal
            assert len(refusal) < 200
            assert delivers(client, "unchanged")
        assert not logs_in(broker.spec, "stomp", "bob")
    assert identity.private_key_pem.split()[3] not in broker.log()


def test_applying_again_changes_nothing_even_from_a_new_agent(broker):
    broker.change(logins=(login(groups=("staff",)),), configuration=rights("again"))
    with Stomp(broker.spec) as consumer, Stomp(broker.spec) as producer:
        consumer.subscribe("again")
        DRIVER.apply(broker.spec.workload, broker.workspace)
        broker.node.restart()
        broker.change()
        producer.send("still here", "again")
        assert consumer.receive("again") == "still here"
