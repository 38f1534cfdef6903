"""The same client for both sides: STOMP over TLS, until a persistent message is acknowledged."""

import socket
import ssl
import time
from collections.abc import Callable
from typing import TypeVar

from plumbing.errors import ActionableError

USER = "bench"
PASSWORD = "a benchmark password"
POLL_SECONDS = 0.02
_PATIENCE_SECONDS = 120

Result = TypeVar("Result")


def poll(condition: Callable[[], Result | None], what: str) -> Result:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise ActionableError(f"Waited {_PATIENCE_SECONDS} s for {what}.")
        time.sleep(POLL_SECONDS)
    return result


class Connection:
    def __init__(self, port: int, tls: ssl.SSLContext) -> None:
        plain = socket.create_connection(("127.0.0.1", port), _PATIENCE_SECONDS)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket = tls.wrap_socket(plain, server_hostname="localhost")

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def log_in(self, user: str = USER, password: str = PASSWORD) -> bool:
        headers = f"accept-version:1.2\nhost:localhost\nlogin:{user}\npasscode:{password}"
        return self._ask(f"CONNECT\n{headers}\n\n").startswith(b"CONNECTED")

    def send(self) -> bool:
        headers = "destination:/queue/bench\npersistent:true\nreceipt:1"
        return self._ask(f"SEND\n{headers}\n\nhello").startswith(b"RECEIPT")

    def _ask(self, frame: str) -> bytes:
        self._socket.sendall(frame.encode() + b"\0")
        answer = b""
        while b"\0" not in answer and (more := self._socket.recv(4096)):
            answer += more
        return answer.lstrip()


def try_to_send(port: int, tls: ssl.SSLContext, user: str = USER, password: str = PASSWORD) -> bool:
    try:
        with Connection(port, tls) as connection:
            return connection.log_in(user, password) and connection.send()
    except ConnectionError:
        return False
