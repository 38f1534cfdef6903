"""A broker's failures in a row, and when it may be tried again."""

import random
import time

from broker_runtime.decisions import backoff_seconds

RECHECK_SECONDS = 3.0  # the longest wait behind a busy port, a missing store or a full disk


class Failures:
    def __init__(self) -> None:
        self.count = 0
        self.last_reason = ""
        self._deaths = 0
        self._retry_at = 0.0

    @property
    def seconds_to_retry(self) -> float:
        return max(0.0, self._retry_at - time.monotonic())

    def add(self, reason: str, *, death: bool = False, cheap_to_retry: bool = False) -> None:
        self.count += 1
        self._deaths += death
        self.last_reason = reason
        delay = backoff_seconds(self.count, random.random())
        if cheap_to_retry:
            delay = min(delay, RECHECK_SECONDS)
        self._retry_at = time.monotonic() + delay

    def forgive(self, *, deaths: bool = True) -> None:
        """Deaths outlast a live change, or each one would hide a broker that keeps dying."""
        self.count = self._deaths = 0 if deaths else self._deaths
        self.last_reason = self.last_reason if self.count else ""
        self._retry_at = 0.0
