"""Just enough of each protocol to log in, on sockets that a test controls."""

import socket
import ssl
import struct

import websocket

from tests.broker_runtime.specs import PASSWORD, USER, port_of


class Refused(Exception):
    pass


def connect(spec, protocol, *, tls=True, address="127.0.0.1"):
    plain = socket.create_connection((address, port_of(spec, protocol, tls)), timeout=30)
    plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if not tls:
        return plain
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(cadata=spec.workload.tls.ca_pem)
    return context.wrap_socket(plain, server_hostname=spec.workload.host_name)


class Stomp:
    def __init__(
        self, spec, user=USER, password=PASSWORD, *, over="stomp", client_id=None, **options
    ):
        self.socket = connect(spec, over, **options)
        self._websocket = None
        self._unread = b""
        self._subscribed = set()
        if over == "websocket":
            self._websocket = websocket.create_connection(
                "ws://localhost/", socket=self.socket, subprotocols=["v12.stomp"]
            )
        credentials = {} if user is None else {"login": user, "passcode": password}
        if client_id:
            credentials["client-id"] = client_id
        try:
            self.write("CONNECT", {"accept-version": "1.2", "host": "broker", **credentials})
            self.expect("CONNECTED")
        except BaseException:
            self.socket.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        with self.socket:
            if error is None:
                self.write("DISCONNECT", {"receipt": "bye"})
                self.expect("RECEIPT")

    def write(self, command, headers, body=""):
        lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
        frame = f"{command}\n{lines}\n{body}\0"
        if self._websocket:
            self._websocket.send(frame)
        else:
            self.socket.sendall(frame.encode())

    def expect(self, command):
        while b"\0" not in self._unread:
            chunk = self._websocket.recv().encode() if self._websocket else self.socket.recv(65536)
            if not chunk:
                raise Refused("the connection was closed")
            self._unread += chunk
        frame, _, self._unread = self._unread.partition(b"\0")
        head, _, body = frame.decode().lstrip("\n").partition("\n\n")
        if not head.startswith(command):
            raise Refused(head)
        return body

    def ask(self, command, headers, body=""):
        self.write(command, {**headers, "receipt": "done"}, body)
        self.expect("RECEIPT")

    def send(self, body, queue="orders", **headers):
        self.ask("SEND", {"destination": f"/queue/{queue}", "persistent": "true", **headers}, body)

    def subscribe(self, queue):
        self.ask("SUBSCRIBE", {"destination": f"/queue/{queue}", "id": queue})
        self._subscribed.add(queue)

    def receive(self, queue="orders"):
        if queue not in self._subscribed:
            self.write("SUBSCRIBE", {"destination": f"/queue/{queue}", "id": queue})
            self._subscribed.add(queue)
        return self.expect("MESSAGE")


def logs_in(spec, protocol, user=USER, password=PASSWORD, **options):
    """A `user` of None offers no credentials."""
    if protocol in ("stomp", "websocket"):
        try:
            with Stomp(spec, user, password, over=protocol, **options):
                return True
        except Refused:
            return False
    with connect(spec, protocol, **options) as connection, connection.makefile("rb") as replies:
        try:
            return _HANDSHAKES[protocol](connection, _UntilClosed(replies), user, password)
        except (EOFError, ConnectionError):
            # ActiveMQ may hang up without a word on a login that it refuses very early.
            return False


class _UntilClosed:
    def __init__(self, replies):
        self._replies = replies

    def read(self, count):
        data = self._replies.read(count)
        if len(data) < count:
            raise EOFError
        return data


def logged_in_socket(spec, protocol, user):
    if protocol in ("stomp", "websocket"):
        return Stomp(spec, user, over=protocol).socket
    connection = connect(spec, protocol)
    with connection.makefile("rb") as replies:
        assert _HANDSHAKES[protocol](connection, replies, user, PASSWORD)
        if protocol == "amqp":
            _open_amqp(connection, replies, user)
    return connection


def is_closed(connection):
    """Without waiting. Whatever the broker has sent is thrown away."""
    connection.setblocking(False)
    try:
        while connection.recv(65536):
            pass
    except (BlockingIOError, ssl.SSLWantReadError):
        return False
    except OSError:
        pass
    finally:
        connection.settimeout(30)
    return True


def delivers(client, queue, body="hello"):
    """Whether the client may send there. A refusal ends its STOMP session."""
    try:
        client.send(body, queue)
    except Refused:
        return False
    return True


def drain(spec, queue="orders"):
    """The bodies of all that the queue holds."""
    with Stomp(spec) as client:
        client.send("the end", queue)
        return list(iter(lambda: client.receive(queue), "the end"))


def _text(value):
    return struct.pack(">H", len(value.encode())) + value.encode()


def _mqtt(connection, replies, user, password):
    credentials = b"" if user is None else _text(user) + _text(password)
    client_id = f"test-{connection.getsockname()[1]}"
    flags = 0x02 if user is None else 0xC2
    packet = _text("MQTT") + bytes([4, flags, 0, 60]) + _text(client_id) + credentials
    connection.sendall(bytes([0x10, len(packet)]) + packet)
    return replies.read(4) == b"\x20\x02\x00\x00"


def _amqp(connection, replies, user, password):
    def read_frame():
        return replies.read(int.from_bytes(replies.read(4)) - 4)

    connection.sendall(b"AMQP\x03\x01\x00\x00")
    replies.read(8)
    read_frame()
    mechanism, proof = (b"PLAIN", f"\0{user}\0{password}".encode()) if user else (b"ANONYMOUS", b"")
    fields = bytes([0xA3, len(mechanism)]) + mechanism + bytes([0xA0, len(proof)]) + proof
    sasl_init = b"\x00\x53\x41\xc0" + bytes([len(fields) + 1, 2]) + fields
    connection.sendall(struct.pack(">IBBH", len(sasl_init) + 8, 2, 1, 0) + sasl_init)
    return read_frame().endswith(b"\x50\x00")  # the outcome's code is "ok"


def _open_amqp(connection, replies, container):
    """SASL only checks the password. The broker's connection begins with this frame."""
    fields = bytes([0xA1, len(container)]) + container.encode()
    frame = b"\x00\x53\x10\xc0" + bytes([len(fields) + 1, 1]) + fields
    header = struct.pack(">IBBH", len(frame) + 8, 2, 0, 0)
    connection.sendall(b"AMQP\x00\x01\x00\x00" + header + frame)
    replies.read(8)
    assert replies.read(int.from_bytes(replies.read(4)) - 4)[4:7] == b"\x00\x53\x10"


def _openwire(connection, replies, user, password):
    """Version 2 in loose encoding, which is what a client gets if it asks for no option."""

    no_options = b"\x01" + struct.pack(">II", 4, 0)
    _write_openwire(connection, b"\x01ActiveMQ" + struct.pack(">I", 2) + no_options)
    name = _openwire_name(connection)
    credentials = _optional(name) + _optional(user and password) + _optional(user)
    connection_info = b"\x01\x78" + _optional(name) + credentials + b"\x00" * 4
    return _ask_openwire(connection, replies, 3, connection_info)


def prepare_transaction(spec):
    """Leaves an XA transaction in doubt, holding one message. Only OpenWire has them."""
    with connect(spec, "openwire") as connection, connection.makefile("rb") as replies:
        assert _openwire(connection, replies, USER, PASSWORD)
        name, null = _optional(_openwire_name(connection)), b"\x00"
        xid = b"\x01\x70" + struct.pack(">I", 1) + (b"\x01" + struct.pack(">I", 1) + b"x") * 2
        transaction = b"\x01\x78" + name + xid
        producer = b"\x01\x7b" + name + struct.pack(">qq", 1, -1)
        queue = b"\x01\x64" + _optional("orders")
        message_id = b"\x01\x6e" + producer + struct.pack(">qq", 1, 0)
        persistent = b"\x01"  # the zeros around it leave all other fields unset
        message = producer + queue + xid + null + message_id + null * 7 + persistent + null * 40
        begin, prepare = b"\x00", b"\x01"
        transaction_info, producer_info, plain_message = 7, 6, 23
        assert _ask_openwire(connection, replies, producer_info, producer + null * 3)
        assert _ask_openwire(connection, replies, transaction_info, transaction + begin)
        assert _ask_openwire(connection, replies, plain_message, message)
        assert _ask_openwire(connection, replies, transaction_info, transaction + prepare)


def _openwire_name(connection):
    return f"test-{connection.getsockname()[1]}"


def _optional(value):
    return b"\x00" if value is None else b"\x01" + _text(value)


def _write_openwire(connection, command):
    connection.sendall(struct.pack(">I", len(command)) + command)


def _ask_openwire(connection, replies, command_type, fields):
    _write_openwire(connection, struct.pack(">BI?", command_type, 1, True) + fields)
    response, exception_response, integer_response = 30, 31, 34
    while (kind := replies.read(int.from_bytes(replies.read(4)))[0]) < response:
        pass
    assert kind in (response, exception_response, integer_response)
    return kind != exception_response


_HANDSHAKES = {"openwire": _openwire, "amqp": _amqp, "mqtt": _mqtt}
