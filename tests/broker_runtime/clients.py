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
    def __init__(self, spec, user=USER, password=PASSWORD, *, over="stomp", **options):
        self.socket = connect(spec, over, **options)
        self._websocket = None
        self._unread = b""
        if over == "websocket":
            self._websocket = websocket.create_connection(
                "ws://localhost/", socket=self.socket, subprotocols=["v12.stomp"]
            )
        credentials = {} if user is None else {"login": user, "passcode": password}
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

    def send(self, body, queue="orders"):
        headers = {"destination": f"/queue/{queue}", "persistent": "true", "receipt": "sent"}
        self.write("SEND", headers, body)
        self.expect("RECEIPT")

    def receive(self, queue="orders"):
        self.write("SUBSCRIBE", {"destination": f"/queue/{queue}", "id": queue})
        return self.expect("MESSAGE")


def logs_in(spec, protocol, user=USER, password=PASSWORD, **options):
    """A `user` of None offers no credentials."""
    if protocol in ("stomp", "websocket"):
        try:
            with Stomp(spec, user, password, over=protocol, **options):
                return True
        except Refused:
            return False
    handshake = {"openwire": _openwire, "amqp": _amqp, "mqtt": _mqtt}[protocol]
    with connect(spec, protocol, **options) as connection, connection.makefile("rb") as replies:
        return handshake(connection, replies, user, password)


def _text(value):
    return struct.pack(">H", len(value.encode())) + value.encode()


def _mqtt(connection, replies, user, password):
    credentials = b"" if user is None else _text(user) + _text(password)
    flags = 0x02 if user is None else 0xC2
    packet = _text("MQTT") + bytes([4, flags, 0, 60]) + _text("test") + credentials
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


def _openwire(connection, replies, user, password):
    """Version 2 in loose encoding, which is what a client gets if it asks for no option."""

    def send(command):
        connection.sendall(struct.pack(">I", len(command)) + command)

    def optional(value):
        return b"\x00" if value is None else b"\x01" + _text(value)

    no_options = b"\x01" + struct.pack(">II", 4, 0)
    send(b"\x01ActiveMQ" + struct.pack(">I", 2) + no_options)
    name = f"test-{connection.getsockname()[1]}"
    connection_id = b"\x01\x78" + optional(name)
    credentials = optional(name) + optional(user and password) + optional(user)
    send(b"\x03" + struct.pack(">I?", 1, True) + connection_id + credentials + b"\x00" * 4)
    response, exception_response = 30, 31
    while (kind := replies.read(int.from_bytes(replies.read(4)))[0]) < response:
        pass
    assert kind in (response, exception_response)
    return kind == response
