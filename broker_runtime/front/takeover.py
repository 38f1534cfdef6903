"""Noticing that the other instance has taken over, even if the first vanished without a word.

Only instances that are thought to stand by are called. They refuse, so no broker logs anything,
and the active one sees a single handshake when it takes over.
"""

import socket
import ssl
from collections.abc import Callable, Sequence

from contracts.front import Backend

_ANSWER_SECONDS = 2.0


def shakes_hands(backend: Backend) -> bool:
    """A bare connection would prove nothing: the kernel accepts those for a frozen process."""
    address = (backend.ip_address, next(iter(backend.ports.values())))
    try:
        with socket.create_connection(address, _ANSWER_SECONDS) as connection:
            # Nothing is sent or read. Clients check the certificate themselves, end to end.
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            context.wrap_socket(connection).close()
    except OSError:
        return False
    return True


def find_active(
    backends: Sequence[Backend],
    known: Backend | None,
    answers: Callable[[Backend], bool] = shakes_hands,
) -> Backend | None:
    """`known`, unless another one answers and it does not."""
    if known not in backends:
        known = None
    rival = next((each for each in backends if each != known and answers(each)), None)
    return known if rival is None or (known and answers(known)) else rival
