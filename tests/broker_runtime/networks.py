"""Brokers that a test links, clients that watch them, and a wire that it can hold up."""

import itertools
import select
import socket
import struct
import threading
from contextlib import suppress
from typing import NamedTuple

from contracts.specs import Address, Link
from tests.broker_runtime.brokers import DRIVER
from tests.broker_runtime.clients import (
    Stomp,
    _ask_openwire,
    _openwire,
    _openwire_name,
    _optional,
    connect,
)
from tests.broker_runtime.specs import PASSWORD, USER, login, port_of
from tests.support.waiting import wait_until

LINK_USER, LINK_PASSWORD = "@link-tests", "link #{6*7} secret"
LINK_LOGINS = (login(LINK_USER, LINK_PASSWORD),)


def address_of(broker):
    return Address(host="127.0.0.1", port=port_of(broker.spec, "openwire"))


def link_to(peer, **changes):
    defaults = {
        "name": f"to-{peer.spec.broker_id}",
        "peer_broker_id": peer.spec.broker_id,
        "addresses": (address_of(peer),),
        "peer_certificates": (peer.spec.workload.tls.certificate_pem,),
        "username": LINK_USER,
        "password": LINK_PASSWORD,
    }
    return Link(**defaults | changes)


def traffic(broker):
    """Asks the broker now, where the node's report may be some seconds old."""
    probe = lambda: DRIVER.probe(broker.spec.workload, "127.0.0.1", starting=False)  # noqa: E731
    return wait_until(lambda: (result := probe()).limits and result, "an answer").traffic


def await_links(broker, condition=lambda link: link.up):
    def reports():
        links = traffic(broker).links
        return all(map(condition, links)) and links

    try:
        return wait_until(reports, "the links")
    except AssertionError as error:
        raise AssertionError(f"{error}; they are {traffic(broker).links}") from None


def wire(links_by_broker):
    for broker, links in links_by_broker.items():
        broker.change(links=tuple(links), link_logins=LINK_LOGINS)
    for broker, links in links_by_broker.items():
        if links:
            await_links(broker)


def mesh(*brokers, **changes):
    wire({a: [link_to(b, **changes) for b in brokers if b is not a] for a in brokers})


class Delivery(NamedTuple):
    body: str
    headers: dict[str, str]

    @property
    def redelivered(self):
        return self.headers.get("redelivered") == "true"


class Consumer(Stomp):
    """One subscription, which acknowledges only when it is told to."""

    def __init__(self, broker, destination, *, client_id=None, **headers):
        super().__init__(broker.spec, client_id=client_id)
        self._early = []
        subscription = {"destination": destination, "id": "only", "ack": "client-individual"}
        self._confirm("SUBSCRIBE", subscription | headers)

    def __exit__(self, error, *_):
        with self.socket:
            if error is None:
                self._confirm("DISCONNECT", {})

    def next(self):
        return self._early.pop(0) if self._early else self._frame("MESSAGE")[1]

    def acknowledge(self, delivery):
        self._confirm("ACK", {"id": delivery.headers["ack"]})

    def take(self):
        self.acknowledge(delivery := self.next())
        return delivery

    def take_until(self, last):
        return list(iter(lambda: self.take().body, last))

    def has_more(self):
        return bool(
            self._early
            or b"\0" in self._unread
            or self.socket.pending()
            or select.select([self.socket], [], [], 0)[0]
        )

    def _confirm(self, command, headers):
        self.write(command, headers | {"receipt": "done"})
        while (frame := self._frame("MESSAGE", "RECEIPT"))[0] == "MESSAGE":
            self._early.append(frame[1])

    def _frame(self, *expected):
        while b"\0" not in self._unread:
            chunk = self.socket.recv(65536)
            assert chunk, "the connection was closed"
            self._unread += chunk
        frame, _, self._unread = self._unread.partition(b"\0")
        head, _, body = frame.decode().lstrip("\n").partition("\n\n")
        command, *lines = head.split("\n")
        assert command in expected, head
        return command, Delivery(body, dict(line.split(":", 1) for line in lines))


def send(broker, destination, *bodies, **headers):
    with Stomp(broker.spec) as producer:
        for body in bodies:
            producer.ask("SEND", {"destination": destination, "persistent": "true"} | headers, body)


def advise_removal(broker, topic, queue):
    """Whether the broker takes a message that looks like the advisory of a removed queue."""
    with connect(broker.spec, "openwire") as connection, connection.makefile("rb") as replies:
        assert _openwire(connection, replies, USER, PASSWORD)
        null, remove = b"\x00", b"\x01"  # the zeros leave all other fields unset
        producer = b"\x01\x7b" + _optional(_openwire_name(connection)) + struct.pack(">qq", 1, -1)
        message_id = b"\x01\x6e" + producer + struct.pack(">qq", 1, 0)
        removal = b"\x01\x08" + null * 6 + b"\x01\x64" + _optional(queue) + remove + null * 9
        head = producer + b"\x01\x65" + _optional(topic) + null * 2 + message_id
        producer_info, plain_message = 6, 23
        assert _ask_openwire(connection, replies, producer_info, producer + null * 3)
        message = head + null * 29 + removal + null * 18
        return _ask_openwire(connection, replies, plain_message, message)


_calls = itertools.count()


def await_demand(publisher, topic, subscriber):
    """A topic keeps nothing for a subscriber that its broker has not heard of yet."""
    call = f"anyone? {next(_calls)}"
    with Stomp(publisher.spec) as producer:

        def is_heard():
            producer.ask("SEND", {"destination": topic, "persistent": "true"}, call)
            while subscriber.has_more():
                if subscriber.take().body == call:
                    return True
            return False

        wait_until(is_heard, "the subscriber to be known")
        producer.ask("SEND", {"destination": topic, "persistent": "true"}, f"{call} over")
    subscriber.take_until(f"{call} over")


class Relay:
    """Passes connections on to a broker, and can hold back what the broker answers."""

    def __init__(self, broker):
        self._target = address_of(broker)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = [self._listener]
        self.address = Address(host="127.0.0.1", port=self._listener.getsockname()[1])
        self.answers = threading.Event()
        self.answers.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in self._sockets:
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self.answers.set()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                self._sockets.append(near)
                far = socket.create_connection((self._target.host, self._target.port))
                self._sockets.append(far)
                for arguments in ((near, far, lambda: None), (far, near, self.answers.wait)):
                    threading.Thread(target=self._pump, args=arguments, daemon=True).start()

    @staticmethod
    def _pump(source, sink, wait):
        with suppress(OSError):
            while data := source.recv(65536):
                wait()
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
