"""Work on a file system that may hang for ever, kept off the thread that asks for it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from broker_runtime.workspace import Blocked

PATIENCE_SECONDS = 5.0

Result = TypeVar("Result")


class Errands:
    """One at a time, so a hung mount costs one thread, and late work overtakes no later work."""

    def __init__(self) -> None:
        self._latest: Future[Any] | None = None

    @property
    def is_busy(self) -> bool:
        return self._latest is not None and not self._latest.done()

    def run(self, work: Callable[[], Result], seconds: float | None = None) -> Result:
        """Work that is given up on may still be done later, so it must be safe to repeat."""
        return _await(self.start(work), seconds or PATIENCE_SECONDS).result()

    def start(self, work: Callable[[], Result]) -> Future[Result]:
        if self._latest is not None:
            _await(self._latest, PATIENCE_SECONDS)
        outcome: Future[Result] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        # An executor's threads would be joined when the agent exits.
        threading.Thread(target=attempt, name="errand", daemon=True).start()
        self._latest = outcome
        return outcome


def _await(outcome: Future[Result], seconds: float) -> Future[Result]:
    if wait([outcome], seconds).not_done:
        raise Blocked("The shared directory does not answer. The node goes on when it does.")
    return outcome
