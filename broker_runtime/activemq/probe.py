"""Asking a broker whether it serves: a real STOMP login, and a read through Jolokia."""

import functools
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from broker_runtime.activemq.links import read_traffic
from broker_runtime.activemq.management import Rejected, ask_jolokia
from broker_runtime.driver import Answer, ProbeResult
from broker_runtime.network import local_address
from broker_runtime.workspace import broker_uid
from contracts.reports import LimitsInForce
from contracts.specs import Workload
from engine_rules.activemq.render import (
    CERTIFICATE_ATTRIBUTE,
    STANDBY_ATTRIBUTE,
    STATUS_ATTRIBUTES,
    STATUS_MBEAN,
)
from plumbing.errors import ActionableError

PROBE_USER = "@probe"

_TIMEOUT_SECONDS = 3
_MAX_REPLY_BYTES = 64 * 1024
_END_OF_CERTIFICATE = "-----END CERTIFICATE-----"
_NO_CHECK_TIME = 0x200000  # OpenSSL's X509_V_FLAG_NO_CHECK_TIME, which `ssl` has no name for


def probe(workload: Workload, address: str, *, starting: bool) -> ProbeResult:
    state = None
    if starting:
        try:
            state = _read_state(workload)
        except OSError as error:
            if workload.pairing is not None and isinstance(error, TimeoutError):
                return ProbeResult(Answer.SILENT, f"Java gave no answer in {_TIMEOUT_SECONDS} s.")
            waiting = isinstance(error, ConnectionRefusedError | TimeoutError)
            detail = "Java is starting." if waiting else f"Cannot read the broker's state: {error}"
            return ProbeResult(Answer.REFUSED, detail)
        if state is None:
            detail = "The broker is opening its store and listeners; a large journal takes long."
            return ProbeResult(Answer.REFUSED, detail)
        if state.answer is Answer.STANDING_BY:
            return state
    answer, detail = _try_to_log_in(workload, address)
    if state is None and answer is Answer.LOGGED_IN:
        try:
            state = _read_state(workload)
        except OSError as error:
            detail = f"Cannot read the broker's state: {error}"
    return replace(state, answer=answer, detail=detail) if state else ProbeResult(answer, detail)


def is_silent(workload: Workload) -> bool:
    try:
        _read(workload, STANDBY_ATTRIBUTE)
    except OSError as error:
        return isinstance(error, TimeoutError)
    return False


@contextmanager
def stomp_session(
    workload: Workload, address: str, user: str, password: str, certificate_pem: str
) -> Iterator[ssl.SSLSocket]:
    """Connects to our own address. The tenant's host name is only checked in the certificate."""
    port = next((x.port for x in workload.listeners if x.protocol == "stomp" and x.tls), None)
    if port is None:
        raise ActionableError("The broker has no STOMP listener with TLS, which probes need.")
    with socket.create_connection((local_address(address), port), _TIMEOUT_SECONDS) as plain:
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        trust = _pinning(certificate_pem)
        with trust.wrap_socket(plain, server_hostname=workload.host_name) as session:
            exchange(session, f"CONNECT\nlogin:{user}\npasscode:{password}\n\n", "CONNECTED")
            yield session
            # Without an orderly goodbye, each probe would cost a warning in the broker's log.
            exchange(session, "DISCONNECT\nreceipt:bye\n\n", "RECEIPT")


def exchange(session: ssl.SSLSocket, frame: str, expected: str) -> None:
    session.sendall(frame.encode() + b"\0")
    reply = b""
    while b"\0" not in reply and len(reply) < _MAX_REPLY_BYTES:
        if not (chunk := session.recv(4096)):
            raise Rejected("the broker closed the connection")
        reply += chunk
    command, *headers = reply.decode(errors="replace").lstrip("\n").split("\n")
    if command != expected:
        reasons = (h.removeprefix("message:") for h in headers if h.startswith("message:"))
        raise Rejected(next(reasons, f"it answered {command}"))


def _try_to_log_in(workload: Workload, address: str) -> tuple[Answer, str]:
    def log_in(certificate_pem: str) -> None:
        secret = workload.management_secret
        with stomp_session(workload, address, PROBE_USER, secret, certificate_pem):
            pass

    try:
        try:
            log_in(workload.tls.certificate_pem)
        except ssl.SSLCertVerificationError:
            # A process that has not taken this workload yet serves well with the one before.
            in_force = _certificate_in_force(workload)
            if in_force == workload.tls.certificate_pem:
                raise
            log_in(in_force)
            return Answer.LOGGED_IN, "The broker still presents its previous certificate."
    except TimeoutError:
        return Answer.SILENT, f"A login got no answer in {_TIMEOUT_SECONDS} s."
    except OSError as error:
        return Answer.REFUSED, f"The probe cannot log in: {error}"
    return Answer.LOGGED_IN, ""


def _certificate_in_force(workload: Workload) -> str:
    with suppress(OSError):
        return str(_read(workload, CERTIFICATE_ATTRIBUTE))
    return workload.tls.certificate_pem


def _read_state(workload: Workload) -> ProbeResult | None:
    """None while it starts. Attributes are read in order, and Serving is first."""
    of_pairs = () if workload.pairing is None else (STANDBY_ATTRIBUTE,)
    status = _read(workload, (*STATUS_ATTRIBUTES, *of_pairs))
    if status.get(STANDBY_ATTRIBUTE):
        return ProbeResult(Answer.STANDING_BY)
    if not (status["Serving"] and status["StoreBytes"] and status["TempBytes"]):
        return None
    limits = LimitsInForce(
        heap_bytes=status["HeapBytes"],
        processors=status["Processors"],
        connections=status["Connections"],
        store_bytes=status["StoreBytes"],
        store_percent_used=status["StorePercentUsed"],
        store_used_bytes=status["StoreUsedBytes"],
        temp_bytes=status["TempBytes"],
        uid=broker_uid(workload),
    )
    withheld, traffic = tuple(status["Withheld"]), read_traffic(status["Links"])
    return ProbeResult(Answer.REFUSED, limits=limits, withheld=withheld, traffic=traffic)


def _read(workload: Workload, attribute: str | tuple[str, ...]) -> Any:
    return ask_jolokia(workload, {"type": "read", "mbean": STATUS_MBEAN, "attribute": attribute})


@functools.lru_cache(maxsize=256)
def _pinning(certificate_pem: str) -> ssl.SSLContext:
    """Trusts the first certificate alone, whoever signed it, and even once it has expired."""
    leaf, end, _ = certificate_pem.partition(_END_OF_CERTIFICATE)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(cadata=leaf + end)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN | _NO_CHECK_TIME
    return context
