"""Numbered persistent messages, and the record of what became of them.

Each client keeps to one instance, and waits for it however long it takes. So a standby is asked
all the time, and an old active instance that wakes finds sends waiting for it.
"""

import itertools
import ssl
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from chaos.record import Copy, Delivery, Receipt, Record
from chaos.wire import POLL_SECONDS, Headers, Listener, Wire

LIVE = "chaos.live"  # consumed as it comes, which can bypass the store
KEPT = "chaos.kept"  # consumed only at the end, so it must survive every later fault
DEAD_LETTERS = "ActiveMQ.DLQ"
_SENDERS = (LIVE, LIVE, KEPT)  # on each instance
_PAUSE_SECONDS = 0.2
_ANSWER_SECONDS = 30
_BODY = "x" * 200

Wanted = Callable[[], bool]


class Traffic:
    def __init__(self, listeners: Sequence[Listener], tls: ssl.SSLContext, record: Record) -> None:
        self.brokers = sorted({listener.broker for listener in listeners})
        self.consuming_at = self.brokers[0]
        self._listeners, self._tls, self._record = listeners, tls, record
        self._numbers = itertools.count(1)
        self._unconfirmed: dict[str, deque[Copy]] = {LIVE: deque(), KEPT: deque()}
        self._awaited: dict[Copy, tuple[str, float]] = {}  # the queue, and when it was sent
        self._delivered: set[Copy] = set()
        self._served_at = dict.fromkeys(listeners, 0.0)
        self._hang_ups: Counter[str] = Counter()
        self._lock = threading.Lock()
        self._rush = threading.Event()
        self._rush_pause = 0.0
        self._sending = self._running = True
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> "Traffic":
        for listener in self._listeners:
            for queue in _SENDERS:
                self._start(listener, partial(self._send, listener, queue), lambda: self._sending)
        self.consume(LIVE)
        return self

    def __exit__(self, *_: object) -> None:
        self._running = False
        for thread in self._threads:
            thread.join()

    def consume(self, queue: str) -> None:
        for listener in self._listeners:
            self._start(listener, partial(self._receive, queue), partial(self._consumes, listener))

    def stop_sending(self) -> None:
        self._sending = False

    @contextmanager
    def rushing(self, pause: float = 0.025) -> Iterator[None]:
        """Senders hardly pause, so that a fault finds messages on their way."""
        self._rush_pause = pause
        self._rush.set()
        try:
            yield
        finally:
            self._rush.clear()

    def hang_up(self, node: str) -> None:
        """As a client's heartbeat would, when a host has vanished."""
        self._hang_ups[node] += 1

    def serving(self, since: float) -> set[Listener]:
        """Those that have acknowledged a message sent after `since`."""
        return {listener for listener in self._listeners if self._served_at[listener] > since}

    def undelivered(self, queue: str, sent_before: float) -> int:
        with self._lock:
            return sum(at < sent_before for name, at in self._awaited.values() if name == queue)

    def browse(self, listener: Listener, queue: str) -> Iterator[Copy]:
        with Wire(listener, self._tls) as wire:
            wire.subscribe(queue, {"browser": "true"})
            while (headers := wire.expect(_ANSWER_SECONDS)).get("browser") != "end":
                yield _copy_in(headers)

    def discard(self, listener: Listener, count: int) -> None:
        """Takes acknowledged messages off the broker, and leaves them out of the record."""
        with Wire(listener, self._tls) as wire:
            wire.subscribe(KEPT, {"ack": "client-individual", "activemq.prefetchSize": "1"})
            while count:
                headers = wire.expect(_ANSWER_SECONDS)
                wire.write("ACK", {"id": headers["ack"]})
                count -= _copy_in(headers) in self._awaited
            wire.write("DISCONNECT", {"receipt": "end"})
            while "receipt-id" not in wire.expect(_ANSWER_SECONDS):
                pass

    def _consumes(self, listener: Listener) -> bool:
        return listener.broker == self.consuming_at

    def _start(
        self, listener: Listener, work: Callable[[Wire, Wanted], None], is_wanted: Wanted
    ) -> None:
        def goes_on(hang_ups: int) -> bool:
            return self._running and is_wanted() and self._hang_ups[listener.node] == hang_ups

        def keep_connecting() -> None:
            while self._running:
                wanted = partial(goes_on, self._hang_ups[listener.node])
                if wanted():
                    with suppress(OSError), Wire(listener, self._tls) as wire:
                        work(wire, wanted)
                time.sleep(POLL_SECONDS)

        self._threads.append(threading.Thread(target=keep_connecting, daemon=True))
        self._threads[-1].start()

    def _send(self, listener: Listener, queue: str, wire: Wire, wanted: Wanted) -> None:
        while wanted():
            try:
                copy = self._unconfirmed[queue].popleft()
            except IndexError:
                copy = Copy(next(self._numbers))
            headers = {"destination": f"/queue/{queue}", "persistent": "true", "receipt": "sent"}
            headers |= {"number": str(copy.number), "attempt": str(copy.attempt)}
            sent_at = time.monotonic()
            try:
                wire.write("SEND", headers, _BODY)
                while wire.read() is None:
                    if not wanted():
                        raise TimeoutError
            except OSError:
                self._unconfirmed[queue].append(Copy(copy.number, copy.attempt + 1))
                raise
            times = sent_at, max(sent_at, wire.silent_at), time.monotonic()
            with self._lock:
                self._record.receipts.append(Receipt(copy, listener.broker, wire.process, *times))
                self._served_at[listener] = max(sent_at, self._served_at[listener])
                if copy not in self._delivered:
                    self._awaited[copy] = queue, sent_at
            if self._rush.wait(_PAUSE_SECONDS):
                time.sleep(self._rush_pause)

    def _receive(self, queue: str, wire: Wire, wanted: Wanted) -> None:
        wire.subscribe(queue, {"ack": "client-individual", "activemq.prefetchSize": "20"})
        while wanted():
            if headers := wire.read():
                copy, flagged = _copy_in(headers), headers.get("redelivered") == "true"
                delivery = Delivery(copy, flagged, wire.process, time.monotonic())
                with self._lock:
                    self._record.deliveries.append(delivery)
                    self._delivered.add(copy)
                    self._awaited.pop(copy, None)
                wire.write("ACK", {"id": headers["ack"]})


def _copy_in(headers: Headers) -> Copy:
    return Copy(int(headers["number"]), int(headers["attempt"]))
