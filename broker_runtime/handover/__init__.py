"""Copying a stopped instance's store to another node."""

from collections.abc import Callable

from broker_runtime.instance import Instance, Site
from contracts.reports import HandoverReport


class Handovers:
    def __init__(self, site: Site, wake: Callable[[], None]) -> None:
        self._site = site

    def advance(self, instance: Instance) -> HandoverReport | None:
        """Only while no process runs. It never blocks, and calls `wake` when there is news."""
        return None

    def cancel(self) -> None:
        """Afterwards, nothing reads or writes the store."""
