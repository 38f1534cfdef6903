"""Keeps the plane's processes running on one machine. It imports next to nothing."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from mqplane.launch import pid_locks
from mqplane.launch.claims import refresh_claim
from mqplane.launch.layout import SUPERVISOR, Layout

PLAN_VARIABLE = "MQPLANE_LAUNCH_PLAN"
KEEP_BROKERS_SIGNAL = signal.SIGUSR1
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, KEEP_BROKERS_SIGNAL)
NOT_READY_EXIT_CODE = 3

_STEADY_SECONDS = 10  # a process that lived this long is restarted at once
_LONGEST_PAUSE_SECONDS = 10.0
_CLAIM_REFRESH_SECONDS = 3600
_LOG_BYTES = 10 * 1024**2


@dataclass
class Service:
    name: str
    command: list[str]
    environment: dict[str, str] = field(repr=False)
    descriptors: list[int] = field(default_factory=list)


@dataclass
class Plan:
    home: str
    lock_descriptor: int
    services: list[Service]
    announce: list[str] | None  # run once, with our terminal

    def to_text(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_text(cls, text: str) -> "Plan":
        values = json.loads(text)
        return cls(**values | {"services": [Service(**item) for item in values["services"]]})


class _Child:
    def __init__(self, service: Service, layout: Layout) -> None:
        self._service = service
        self._layout = layout
        self._process: subprocess.Popen[bytes] | None = None
        self._started_at = 0.0
        self._pause = 0.0
        self.due_at: float | None = 0.0

    def tend(self, now: float) -> None:
        name = self._service.name
        if self._process and (code := self._process.poll()) is not None:
            how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
            self._process = None
            self._try_later(now, f"{name} {how}")
        if self.due_at is not None and now >= self.due_at:
            self._started_at = now
            try:
                self._start()
                self.due_at = None
            except OSError as error:
                self._try_later(now, f"{name} cannot start: {error}")
        _bound_log(self._layout.log(name))

    def reap(self) -> None:
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)

    def _try_later(self, now: float, what: str) -> None:
        steady = now - self._started_at > _STEADY_SECONDS
        self._pause = 0 if steady else min(max(0.1, self._pause * 2), _LONGEST_PAUSE_SECONDS)
        self.due_at = now + self._pause
        _say(f"{what}; restarting it. Its log is {self._layout.log(self._service.name)}")

    def _start(self) -> None:
        service = self._service
        lock = pid_locks.acquire(self._layout.lock(service.name))
        if lock is None:
            raise OSError("another copy is still running")
        try:
            with self._layout.log(service.name).open("ab") as log:
                self._process = subprocess.Popen(
                    service.command,
                    env=service.environment,
                    cwd=self._layout.run,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[lock, *service.descriptors],
                    start_new_session=True,  # Ctrl-C reaches us alone, and we stop them in order
                )
            pid_locks.record(lock, self._process.pid)
        finally:
            os.close(lock)


def main() -> None:
    plan = Plan.from_text(os.environ.pop(PLAN_VARIABLE))
    layout = Layout(Path(plan.home))
    signals = _listen_for_signals()
    pid_locks.record(plan.lock_descriptor, os.getpid())
    children = [_Child(service, layout) for service in plan.services]
    announcer = subprocess.Popen(plan.announce, start_new_session=True) if plan.announce else None

    heard: set[int] = set()
    refresh_at = 0.0
    while not heard & set(STOP_SIGNALS):
        if announcer and announcer.poll() == NOT_READY_EXIT_CODE:
            break
        now = time.monotonic()
        for child in children:
            child.tend(now)
        _bound_log(layout.log(SUPERVISOR))
        if now >= refresh_at:
            refresh_at = now + _CLAIM_REFRESH_SECONDS
            refresh_claim(layout.home)
        due = [child.due_at - now for child in children if child.due_at is not None]
        if select.select([signals], [], [], max(0, min([5.0, *due])))[0]:
            heard |= set(os.read(signals, 256))

    if announcer:
        announcer.kill()
        announcer.wait()
    asked_to_stop = heard & set(STOP_SIGNALS)
    stop_brokers = bool(asked_to_stop - {KEEP_BROKERS_SIGNAL})
    _say("Stopping the plane and its brokers." if stop_brokers else "Stopping the plane.")
    layout.stop_services()
    for child in children:
        child.reap()
    from broker_runtime.shutdown import running_brokers, stop_all

    if stop_brokers:
        stop_all(layout.home)
    elif serving := running_brokers(layout.home):
        _say(f"Brokers still serving: {len(serving)}. `mqplane down` stops them.")
    sys.exit(0 if asked_to_stop else 1)


def _listen_for_signals() -> int:
    heard, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    for number in (*STOP_SIGNALS, signal.SIGCHLD):
        if not (number is signal.SIGHUP and under_nohup):
            signal.signal(number, lambda *_: None)
    # `up` held these back while it turned into this process.
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    return heard


def _bound_log(path: Path) -> None:
    """Writers append, so the file can be emptied under them."""
    with suppress(OSError):
        if path.stat().st_size > _LOG_BYTES:
            try:
                shutil.copyfile(path, path.with_suffix(".log.1"))
            finally:
                os.truncate(path, 0)


def _say(message: str) -> None:
    with suppress(OSError):  # the terminal may be gone, or the disk full
        os.write(2, f"{time.strftime('%F %T')} {message}\n".encode(errors="replace"))
