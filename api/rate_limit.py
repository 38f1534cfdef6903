"""Token buckets, one for each key. Used from the event loop alone, so there is no lock."""

_BUCKETS_BEFORE_SWEEP = 10_000


class RateLimiter:
    def __init__(self, rate: float, burst: float) -> None:
        self.rate = rate
        self.burst = burst
        self._buckets: dict[str, tuple[float, float]] = {}  # key: (tokens, when counted)

    def admit(self, key: str, now: float) -> bool:
        if key not in self._buckets and len(self._buckets) >= _BUCKETS_BEFORE_SWEEP:
            # The fullest half goes: forgetting a bucket is the same as filling it.
            emptiest = sorted(self._buckets, key=lambda held: self._tokens(held, now))
            self._buckets = {held: self._buckets[held] for held in emptiest[: len(emptiest) // 2]}
        tokens = self._tokens(key, now)
        admitted = tokens >= 1
        self._buckets[key] = (tokens - admitted, now)
        return admitted

    def _tokens(self, key: str, now: float) -> float:
        tokens, counted = self._buckets.get(key, (self.burst, now))
        return min(self.burst, tokens + (now - counted) * self.rate)
