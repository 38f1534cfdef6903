"""A broker's failures in a row, and when it may be tried again."""

import math
import random
import time

from broker_runtime.decisions import backoff_seconds
from contracts.specs import StoreKind

RECHECK_SECONDS = 3.0  # the longest wait behind a busy port, a missing store or a full disk
# A restart competes for the processors with the partner's takeover, which a lease delays.
_TAKEOVER_SECONDS = {StoreKind.SHARED: 1.0, StoreKind.JDBC: 3.0}
_LONGEST_PAIR_BACKOFF_SECONDS = 10.0


class Failures:
    def __init__(self) -> None:
        self.count = 0
        self.last_reason = ""
        self._deaths = 0
        self._retry_at = 0.0

    @property
    def seconds_to_retry(self) -> float:
        return max(0.0, self._retry_at - time.monotonic())

    def add(
        self, reason: str, *, death: bool = False, at_least: float = 0, at_most: float = math.inf
    ) -> None:
        self.count += 1
        self._deaths += death
        self.last_reason = reason
        delay = max(at_least, min(at_most, backoff_seconds(self.count, random.random())))
        self._retry_at = time.monotonic() + delay

    def add_death(self, cause: str, store: StoreKind, *, served: bool, stood_by: bool) -> None:
        """A pair with one member down has no spare, so that member is never left down for long."""
        if store is StoreKind.LOCAL:
            self.add(cause, death=True)
            return
        at_most = RECHECK_SECONDS if served or stood_by else _LONGEST_PAIR_BACKOFF_SECONDS
        at_least = _TAKEOVER_SECONDS[store] if served else 0
        self.add(cause, death=True, at_least=at_least, at_most=at_most)

    def forgive(self, *, deaths: bool = True) -> None:
        """Deaths outlast a live change, or each one would hide a broker that keeps dying."""
        self.count = self._deaths = 0 if deaths else self._deaths
        self.last_reason = self.last_reason if self.count else ""
        self._retry_at = 0.0
