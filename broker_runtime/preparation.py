"""Preparing engines in the background, so that no keeper is stuck behind a download."""

import threading
from pathlib import Path

from broker_runtime.driver import Driver
from plumbing.progress import Progress


class Preparation:
    """One attempt, shared by the keepers that wait for the same build."""

    def __init__(self, driver: Driver, build: str, cache: Path) -> None:
        self.detail = f"Preparing engine {build}."
        self.error: Exception | None = None
        self.finished = False
        threading.Thread(target=self._run, args=(driver, build, cache), daemon=True).start()

    def _run(self, driver: Driver, build: str, cache: Path) -> None:
        try:
            driver.prepare(build, cache, self._note)
        except Exception as error:
            self.error = error
        finally:
            self.finished = True

    def _note(self, progress: Progress) -> None:
        self.detail = f"The node is {progress}."


class Preparations:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._lock = threading.Lock()
        self._latest: dict[tuple[Driver, str], Preparation] = {}

    def join(self, driver: Driver, build: str) -> Preparation:
        with self._lock:
            latest = self._latest.get((driver, build))
            if latest is None or latest.finished:
                latest = self._latest[driver, build] = Preparation(driver, build, self._cache)
            return latest
