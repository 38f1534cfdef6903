"""STOMP over TLS with no thread or buffer in between, so that it is known when a frame came."""

import socket
import ssl
import time
from dataclasses import dataclass

USER = "chaos"
PASSWORD = "a password for chaos"
POLL_SECONDS = 0.05
_LOGIN_SECONDS = 10

Headers = dict[str, str]


@dataclass(frozen=True)
class Listener:
    """Where one instance of a broker takes STOMP."""

    broker: str
    node: str
    address: str
    port: int


class Wire:
    """Every failure is an OSError."""

    def __init__(self, listener: Listener, tls: ssl.SSLContext) -> None:
        self.silent_at = 0.0  # when it last began to wait for a frame, and none came
        self._unread = b""
        plain = socket.create_connection((listener.address, listener.port), 1)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        plain.settimeout(_LOGIN_SECONDS)
        self._socket = tls.wrap_socket(plain, server_hostname=listener.node)
        try:
            login = {"accept-version": "1.2", "login": USER, "passcode": PASSWORD}
            self.write("CONNECT", login | {"host": listener.node})
            # A session's id is one that the process made up when it started, then a counter.
            self.process = self.expect(_LOGIN_SECONDS)["session"].rpartition(":")[0]
        except OSError:
            self._socket.close()
            raise

    def __enter__(self) -> "Wire":
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def write(self, command: str, headers: Headers, body: str = "") -> None:
        lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
        self._socket.settimeout(_LOGIN_SECONDS)
        self._socket.sendall(f"{command}\n{lines}\n{body}\0".encode())

    def subscribe(self, queue: str, headers: Headers) -> None:
        self.write("SUBSCRIBE", {"id": queue, "destination": f"/queue/{queue}"} | headers)

    def read(self, seconds: float = POLL_SECONDS) -> Headers | None:
        """The next frame's headers, still escaped, or None if it does not come in time."""
        self._socket.settimeout(seconds)
        while b"\0" not in self._unread:
            began = time.monotonic()
            try:
                more = self._socket.recv(65536)
            except TimeoutError:
                if not self._unread.strip():
                    self.silent_at = began
                return None
            if not more:
                raise ConnectionError("The broker closed the connection.")
            self._unread += more
        frame, _, self._unread = self._unread.partition(b"\0")
        command, *lines = frame.decode(errors="replace").lstrip().partition("\n\n")[0].split("\n")
        headers = {name: value for name, _, value in (line.partition(":") for line in lines)}
        if command == "ERROR":
            raise ConnectionError(f"The broker refused: {headers.get('message')}")
        return headers

    def expect(self, seconds: float) -> Headers:
        if (headers := self.read(seconds)) is None:
            raise TimeoutError("The broker does not answer.")
        return headers
