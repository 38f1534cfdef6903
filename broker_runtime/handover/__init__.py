"""Copying a stopped instance's store to another node.

Each end is one thread with an event loop, which works on the disk in small steps. So it can be
cancelled between any two of them, and a connection that says nothing holds up no other.
"""

import asyncio
import logging
import threading
from collections.abc import Callable

from broker_runtime.causes import explain_error, presentable
from broker_runtime.handover.receiver import Receiver
from broker_runtime.handover.sender import Sender
from broker_runtime.handover.tracker import Tracker, first_of
from broker_runtime.instance import Instance, Site
from contracts.reports import HandoverReport
from contracts.specs import Handover
from plumbing.errors import ActionableError

log = logging.getLogger(__name__)

_CANCEL_POLL_SECONDS = 0.02


class Handovers:
    def __init__(self, site: Site, wake: Callable[[], None]) -> None:
        self._site, self._wake = site, wake
        self._attempt: _Attempt | None = None

    def advance(self, instance: Instance) -> HandoverReport | None:
        """Only while no process runs. It never blocks, and calls `wake` when there is news."""
        if (handover := instance.spec.handover) is None:
            return None
        if self._attempt is None:
            self._attempt = _Attempt(self._site, instance, handover, self._wake)
        return self._attempt.tracker.report

    def cancel(self) -> None:
        """Afterwards, nothing reads or writes the store. Call it before advancing another spec."""
        if self._attempt is not None:
            self._attempt.cancel()
            self._attempt = None


class _Attempt:
    def __init__(
        self, site: Site, instance: Instance, handover: Handover, wake: Callable[[], None]
    ) -> None:
        self.tracker = Tracker(handover.id, wake)
        self._site, self._instance, self._handover = site, instance, handover
        self._cancelled, self._ended = threading.Event(), threading.Event()
        name = f"{instance.spec.instance_id}-handover"
        threading.Thread(target=self._run, name=name, daemon=True).start()

    def cancel(self) -> None:
        self._cancelled.set()
        self._ended.wait()

    def _run(self) -> None:
        try:
            with asyncio.Runner() as runner:
                runner.run(first_of(self._work(), self._await_cancellation()))
                self._ended.set()  # closing the loop would wait for a slow look-up of a name
        except Exception as error:
            self._give_up(error)
        finally:
            self._ended.set()

    async def _work(self) -> None:
        sends = self._handover.sender == self._instance.spec.instance_id
        end = Sender if sends else Receiver
        await end(self._site, self._instance, self._handover, self.tracker).run()

    async def _await_cancellation(self) -> None:
        while not self._cancelled.is_set():
            await asyncio.sleep(_CANCEL_POLL_SECONDS)

    def _give_up(self, error: Exception) -> None:
        spec = self._instance.spec
        reason = presentable(explain_error(error), spec.workload)
        trace = None if isinstance(error, ActionableError | OSError) else error
        log.warning("%s gave up its handover. %s", spec.instance_id, reason, exc_info=trace)
        self.tracker.fail(reason)
