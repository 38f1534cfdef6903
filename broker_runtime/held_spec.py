"""The newest spec of one instance: delivered by Celery's threads, and stored before it acts."""

import threading
from contextlib import suppress

from broker_runtime.layout import InstancePaths
from broker_runtime.spec_store import SpecStore
from contracts.specs import InstanceSpec


class HeldSpec:
    def __init__(self, spec: InstanceSpec, specs: SpecStore, paths: InstancePaths) -> None:
        self.latest = spec
        self._specs, self._paths = specs, paths
        self._stored: InstanceSpec | None = None
        self._lock = threading.Lock()

    @property
    def is_stored(self) -> bool:
        return self._stored is self.latest

    def mark_stored(self) -> None:
        with self._lock:
            self._stored = self.latest

    def offer(self, spec: InstanceSpec) -> None:
        with self._lock:
            if spec.rank > self.latest.rank:
                self.latest = spec
        with suppress(OSError):  # the keeper tries again, and reports it if that fails too
            self.store()

    def store(self) -> None:
        with self._lock:
            if not self.is_stored:
                self._specs.save(self.latest)
                self._stored = self.latest

    def drop_outdated_file(self) -> None:
        with self._lock:
            if not self.is_stored:
                self._paths.spec.unlink(missing_ok=True)
