"""What a fault acts on, and what it can wait for."""

import time
from dataclasses import dataclass
from random import Random

from chaos.brokers import Brokers, Instance, Subject
from chaos.record import Copy
from chaos.site import Overdue, Site
from chaos.traffic import DEAD_LETTERS, KEPT, LIVE, Traffic

_EMPTY_LOOKS = 20  # a message on a bridge can slip between the looks at two brokers


@dataclass
class Scene:
    subject: Subject
    site: Site
    brokers: Brokers
    traffic: Traffic
    random: Random

    @property
    def is_pair(self) -> bool:
        return self.subject is not Subject.NETWORK

    def victim(self) -> Instance:
        """An active instance, at a moment when it is busy."""
        with self.traffic.rushing(pause=0.001):
            time.sleep(self.random.uniform(0.1, 0.25))
        return self.random.choice(self.brokers.active)

    def linger(self) -> None:
        time.sleep(self.random.uniform(1, 2.5))

    def move_consumers(self) -> None:
        others = [name for name in self.traffic.brokers if name != self.traffic.consuming_at]
        if others:
            self.traffic.consuming_at = self.random.choice(others)

    def await_service(self) -> None:
        """Until every broker has acknowledged a message sent from now on. It needs no plane."""
        now = time.monotonic()
        self.site.wait_until(
            lambda: {each.broker for each in self.traffic.serving(now)} == {*self.traffic.brokers},
            "every broker to acknowledge a send",
        )

    def await_takeover(self, old: Instance) -> None:
        now = time.monotonic()
        self.site.wait_until(
            lambda: self.traffic.serving(now) - {old.listener}, "the standby to take over"
        )

    def await_flow(self) -> None:
        """A message that is hidden or stranded shows here, before a restart can turn it up."""
        self.await_service()
        now = time.monotonic()
        self.site.wait_until(
            lambda: not self.traffic.undelivered(LIVE, now), "acknowledged messages to arrive"
        )

    def await_recovery(self) -> None:
        self.await_flow()
        now = time.monotonic()

        def is_whole() -> bool:
            return self.brokers.are_whole() and self.traffic.serving(now).issuperset(
                instance.listener for instance in self.brokers.active
            )

        try:
            self.site.wait_until(is_whole, "the API to show that all is well")
        except Overdue as error:
            raise Overdue(f"{error}; {self.brokers.trouble}") from None

    def lose(self, count: int) -> None:
        with self.traffic.rushing():
            self.site.wait_until(
                lambda: self.traffic.undelivered(KEPT, time.monotonic()) >= count,
                "enough messages to lose",
            )
        self.traffic.discard(self.brokers.active[0].listener, count)

    def drain(self) -> list[Copy]:
        """Consumes all that the brokers hold, and returns their dead letters."""
        self.traffic.stop_sending()
        self.traffic.consume(KEPT)
        missing, empty_looks = self._missing(), 0

        def advances() -> bool:
            nonlocal missing, empty_looks
            before, missing = missing, self._missing()
            empty_looks = 0 if missing < before or self._holds_messages() else empty_looks + 1
            return missing < before or is_drained()

        def is_drained() -> bool:
            return empty_looks >= (_EMPTY_LOOKS if missing else 2)

        while not is_drained():
            self.site.wait_until(advances, "the queues to empty")
            time.sleep(0.1)
        return [
            copy
            for instance in self.brokers.active
            for copy in self.traffic.browse(instance.listener, DEAD_LETTERS)
        ]

    def _missing(self) -> int:
        return sum(self.traffic.undelivered(queue, time.monotonic()) for queue in (LIVE, KEPT))

    def _holds_messages(self) -> bool:
        listeners = [instance.listener for instance in self.brokers.active]
        try:
            return any(any(self.traffic.browse(at, q)) for at in listeners for q in (LIVE, KEPT))
        except OSError:
            return True  # for all that is known
