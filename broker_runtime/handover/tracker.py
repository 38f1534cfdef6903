"""How far one end of a handover is, and when it has waited long enough."""

import asyncio
import time
from collections.abc import Callable, Coroutine

from broker_runtime.handover.messages import Status
from contracts.reports import HandoverReport
from plumbing.errors import ActionableError

PATIENCE_SECONDS = 120.0
_CHECK_SECONDS = 0.1


class Tracker:
    def __init__(self, handover_id: str, wake: Callable[[], None]) -> None:
        self.report = HandoverReport(id=handover_id)
        self.peer = Status()
        self.obstacle = ""  # the likely reason, should progress stop
        self._wake = wake
        self._steps = 0
        self._progressed_at = time.monotonic()

    @property
    def status(self) -> Status:
        return Status(steps=self._steps, percent=self.report.percent, digest=self.report.digest)

    async def step(self) -> None:
        """Notes a little work done, and lets the other tasks run."""
        self._steps += 1
        self._progressed_at = time.monotonic()
        await asyncio.sleep(0)

    def hear(self, peer: Status) -> None:
        if peer.steps != self.peer.steps:
            self._progressed_at = time.monotonic()
        self.peer = peer

    def reach(self, percent: int) -> None:
        if percent > self.report.percent:
            self._publish(percent=percent)

    def conclude(self, digest: str) -> None:
        self._publish(digest=digest)

    def fail(self, reason: str) -> None:
        self._publish(failure=reason, digest=None)

    async def insist_on_progress(self) -> None:
        """Until the store has arrived. From then on, it waits for the controller without limit."""
        while self.report.percent < 100:
            if time.monotonic() - self._progressed_at > PATIENCE_SECONDS:
                raise ActionableError(
                    f"The copy of the message store made no progress for {PATIENCE_SECONDS:g}"
                    f" seconds. {self.obstacle}"
                )
            await asyncio.sleep(_CHECK_SECONDS)
        await forever()

    def _publish(self, **changes: object) -> None:
        self.report = self.report.model_copy(update=changes)
        self._wake()


async def forever() -> None:
    await asyncio.Event().wait()


async def first_of(*jobs: Coroutine[None, None, None]) -> None:
    """Ends as the first job does, once all the others have been stopped."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()
