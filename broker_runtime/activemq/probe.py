"""Asking a broker whether it serves: a real STOMP login, and a read through Jolokia."""

import functools
import http.client
import json
import socket
import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from broker_runtime.driver import Answer, ProbeResult
from broker_runtime.network import MANAGEMENT_ADDRESS, local_address
from broker_runtime.workspace import broker_uid
from contracts.reports import LimitsInForce
from contracts.specs import Workload
from engine_rules.activemq.render import STATUS_ATTRIBUTES, STATUS_MBEAN
from plumbing.errors import ActionableError

PROBE_USER = "@probe"
MANAGEMENT_USER = "mqplane"

_TIMEOUT_SECONDS = 3
_MAX_REPLY_BYTES = 64 * 1024


class _Rejected(OSError):
    """The broker answered, but not with a yes."""


def probe(workload: Workload, address: str, *, starting: bool) -> ProbeResult:
    limits = None
    if starting:
        try:
            limits = _read_limits(workload)
        except OSError as error:
            waiting = isinstance(error, ConnectionRefusedError | TimeoutError)
            detail = "Java is starting." if waiting else f"Cannot read the broker's state: {error}"
            return ProbeResult(Answer.REFUSED, detail)
        if limits is None:
            detail = "The broker is opening its store and listeners; a large journal takes long."
            return ProbeResult(Answer.REFUSED, detail)
    try:
        with stomp_session(workload, address):
            pass
    except TimeoutError:
        return ProbeResult(Answer.SILENT, f"A login got no answer in {_TIMEOUT_SECONDS} s.", limits)
    except OSError as error:
        return ProbeResult(Answer.REFUSED, f"The probe cannot log in: {error}", limits)
    try:
        return ProbeResult(Answer.LOGGED_IN, limits=limits or _read_limits(workload))
    except OSError as error:
        return ProbeResult(Answer.LOGGED_IN, f"Cannot read the broker's state: {error}")


@contextmanager
def stomp_session(workload: Workload, address: str) -> Iterator[ssl.SSLSocket]:
    """Connects to our own address. The tenant's host name is only checked in the certificate."""
    port = next((x.port for x in workload.listeners if x.protocol == "stomp" and x.tls), None)
    if port is None:
        raise ActionableError("The broker has no STOMP listener with TLS, which probes need.")
    with socket.create_connection((local_address(address), port), _TIMEOUT_SECONDS) as plain:
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        trust = _trust(workload.tls.ca_pem)
        with trust.wrap_socket(plain, server_hostname=workload.host_name) as session:
            login = f"login:{PROBE_USER}\npasscode:{workload.management_secret}"
            exchange(session, f"CONNECT\n{login}\n\n", "CONNECTED")
            yield session
            # Without an orderly goodbye, each probe would cost a warning in the broker's log.
            exchange(session, "DISCONNECT\nreceipt:bye\n\n", "RECEIPT")


def exchange(session: ssl.SSLSocket, frame: str, expected: str) -> None:
    session.sendall(frame.encode() + b"\0")
    reply = b""
    while b"\0" not in reply and len(reply) < _MAX_REPLY_BYTES:
        if not (chunk := session.recv(4096)):
            raise _Rejected("the broker closed the connection")
        reply += chunk
    command, *headers = reply.decode(errors="replace").lstrip("\n").split("\n")
    if command != expected:
        reasons = (h.removeprefix("message:") for h in headers if h.startswith("message:"))
        raise _Rejected(next(reasons, f"it answered {command}"))


def ask_jolokia(workload: Workload, request: dict[str, Any]) -> Any:
    credentials = b64encode(f"{MANAGEMENT_USER}:{workload.management_secret}".encode()).decode()
    headers = {"Authorization": f"Basic {credentials}", "Content-Type": "application/json"}
    connection = http.client.HTTPConnection(
        MANAGEMENT_ADDRESS, workload.management_port, timeout=_TIMEOUT_SECONDS
    )
    try:
        with closing(connection):
            connection.request("POST", "/jolokia/", json.dumps(request).encode(), headers)
            response = connection.getresponse()
            if response.status != 200:
                raise _Rejected(f"Jolokia answered HTTP {response.status}")
            reply = json.loads(response.read(_MAX_REPLY_BYTES))
        if reply["status"] != 200:
            raise _Rejected(f"Jolokia answered {reply['status']}: {reply.get('error')}")
        return reply["value"]
    except (http.client.HTTPException, ValueError, KeyError, TypeError) as error:
        raise _Rejected("the management port does not answer as Jolokia does") from error


def _read_limits(workload: Workload) -> LimitsInForce | None:
    """None until every listener is open. Attributes are read in order, and Serving is first."""
    request = {"type": "read", "mbean": STATUS_MBEAN, "attribute": STATUS_ATTRIBUTES}
    status = ask_jolokia(workload, request)
    if not (status["Serving"] and status["StoreBytes"] and status["TempBytes"]):
        return None
    return LimitsInForce(
        heap_bytes=status["HeapBytes"],
        processors=status["Processors"],
        connections=status["Connections"],
        store_bytes=status["StoreBytes"],
        store_percent_used=status["StorePercentUsed"],
        temp_bytes=status["TempBytes"],
        uid=broker_uid(workload),
    )


@functools.lru_cache(maxsize=8)
def _trust(ca_pem: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(cadata=ca_pem)
    return context
