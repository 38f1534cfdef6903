"""The thread that keeps one instance as its spec says: look, decide, act once, and wait."""

import logging
import random
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from broker_runtime import cgroups, processes
from broker_runtime.causes import explain_error, presentable
from broker_runtime.decisions import Action, Situation, backoff_seconds, decide
from broker_runtime.health import Health
from broker_runtime.instance import Instance, Site
from broker_runtime.preparation import Preparation, Preparations
from broker_runtime.processes import Process
from broker_runtime.records import History, Launch
from broker_runtime.spec_store import SpecStore
from broker_runtime.workspace import Blocked
from contracts.reports import InstanceReport, LimitsInForce, Phase
from contracts.specs import Desired, InstanceSpec
from plumbing.errors import ActionableError

log = logging.getLogger(__name__)

STABLE_SECONDS = 60.0  # a broker that stays up this long is forgiven its failures
_RECHECK_SECONDS = 3.0  # the longest wait behind a busy port, a missing store or a full disk
_POLL_SECONDS = 0.2
_UNKNOWN_BOOT = -1


class Keeper:
    def __init__(
        self,
        site: Site,
        spec: InstanceSpec,
        specs: SpecStore,
        preparations: Preparations,
        on_change: Callable[[], None],
    ) -> None:
        self._site, self._specs, self._preparations = site, specs, preparations
        self._on_change = on_change
        self._wake = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._run, name=spec.instance_id, daemon=True)
        self.has_looked = threading.Event()

        self._delivery = threading.Lock()  # guards the next two, which Celery's threads write
        self._latest = spec
        self._stored: InstanceSpec | None = None

        self._instance = Instance(site, spec)
        self._paths = self._instance.paths
        self._history: History | None = None
        self._process: Process | None = None
        self._preparation: Preparation | None = None
        self._health = Health()
        self._failures = 0
        self._last_failure = ""
        self._retry_at = 0.0
        self._probe_at = 0.0
        self.report = self._describe(
            Phase.STOPPING if spec.desired is not Desired.RUNNING else Phase.STARTING,
            "The node is looking at the broker.",
        )

    def start(self, *, stored: bool) -> None:
        with self._delivery:
            self._stored = self._latest if stored else self._stored
        self._thread.start()

    def deliver(self, spec: InstanceSpec) -> None:
        with self._delivery:
            if spec.rank > self._latest.rank:
                self._latest = spec
        with suppress(OSError):  # the keeper tries again, and reports it if that fails too
            self._store_latest()
        self._wake.set()

    def close(self) -> None:
        """End the thread, and leave the broker as it is."""
        self._closed = True
        self._wake.set()
        self._thread.join()

    @property
    def is_finished(self) -> bool:
        """Whether nothing but a stored tombstone is left."""
        latest, report = self._latest, self.report
        done = report.phase is Phase.ABSENT and (report.epoch, report.generation) == latest.rank
        return done and self._stored is latest

    def _store_latest(self) -> None:
        with self._delivery:
            if self._stored is not self._latest:
                self._specs.save(self._latest)
                self._stored = self._latest

    def _run(self) -> None:
        while True:
            self._wake.clear()
            if self._closed:
                return
            try:
                pause = self._step()
            except Exception as error:
                pause = self._fail_with(error)
            self.has_looked.set()
            self._wake.wait(pause)

    def _step(self) -> float | None:
        """Returns the seconds until the next step is due, or None if only news can make it so."""
        if (latest := self._latest) is not self._instance.spec:
            self._instance = Instance(self._site, latest)
            self._failures, self._last_failure, self._retry_at, self._probe_at = 0, "", 0.0, 0.0
            self._preparation = None
        self._observe_process()
        match decide(self._situation()):
            case Action.WATCH:
                return self._watch()
            case Action.PREPARE:
                return self._prepare()
            case Action.LAUNCH:
                return self._launch()
            case Action.BACK_OFF:
                return self._retry_at - time.monotonic()
            case Action.TERMINATE:
                return self._stop(signal.SIGTERM)
            case Action.KILL:
                return self._stop(signal.SIGKILL)
            case Action.REST:
                self._store_latest()
                self._publish(Phase.STOPPED)
                return None
            case Action.REMOVE:
                return self._remove()

    def _situation(self) -> Situation:
        spec, process, now = self._instance.spec, self._process, time.monotonic()
        running_boot = process.launch.boot if process else None
        asked_at = process.asked_to_stop_at if process else None
        backing_off = now < self._retry_at
        due = spec.desired is Desired.RUNNING and running_boot != spec.boot and not backing_off
        return Situation(
            desired=spec.desired,
            boot=spec.boot,
            running_boot=running_boot,
            stopping_for=None if asked_at is None else now - asked_at,
            prepared=not due or self._instance.is_prepared(),
            backing_off=backing_off,
        )

    def _observe_process(self) -> None:
        spec = self._instance.spec
        if self._history is None and spec.desired is not Desired.ABSENT:
            self._history = History.load(self._paths.history) or History()
        if self._process is None:
            self._adopt()
        if (process := self._process) is None or not process.ended:
            return
        wanted = spec.desired is Desired.RUNNING and process.launch.boot == spec.boot
        died = wanted and process.asked_to_stop_at is None
        try:
            cause = self._instance.cause_of_death(process) if died else ""
        finally:
            self._process, self._health = None, Health()
            processes.clear_launch(self._paths)
        if died:
            cause = presentable(cause, spec.workload)
            self._remember(deaths=(self._history or History()).deaths + 1, last_death=cause)
            self._fail(cause)

    def _adopt(self) -> None:
        launch = None
        with suppress(ActionableError):
            launch = Launch.load(self._paths.launch)
        if launch is None and processes.is_running(self._paths):
            launch = Launch(boot=_UNKNOWN_BOOT, address=self._site.listen, uid=0)
        if launch is not None:
            self._process = Process(self._paths, launch, None, self._wake.set)
            self._health = Health(served=launch.served)

    def _prepare(self) -> float:
        self._store_latest()
        instance = self._instance
        if self._preparation is None:
            self._preparation = self._preparations.join(instance.driver, instance.workload.build)
        if (attempt := self._preparation).finished:
            self._preparation = None
            if attempt.error is not None:
                raise attempt.error
        self._publish(Phase.PREPARING, attempt.detail)
        return _POLL_SECONDS

    def _launch(self) -> float:
        self._store_latest()
        self._preparation = None
        served_store_id = (self._history or History()).served_store_id
        launch, child = self._instance.launch(
            store_has_served=served_store_id == self._instance.workload.store_id
        )
        self._process = Process(self._paths, launch, child, self._wake.set)
        self._health, self._probe_at = Health(), 0.0
        return 0

    def _watch(self) -> float:
        process, instance = self._process, self._instance
        assert process is not None
        if (early := max(self._probe_at, self._retry_at) - time.monotonic()) > 0:
            return early
        self._store_latest()
        instance.render_if_new()
        if not self._health.served and not self._health.detail:
            self._publish(Phase.STARTING, self._last_failure or "The broker is starting.")
        probe = instance.driver.probe(
            instance.workload, process.launch.address, starting=not self._health.served
        )
        if process.ended:
            return 0
        health = self._health = self._health.after(probe)
        if health.phase is Phase.READY and process.uptime >= STABLE_SECONDS:
            self._failures, self._last_failure = 0, ""
        detail = health.detail
        if health.phase is Phase.STARTING and self._last_failure:
            detail = f"{self._last_failure} Trying again. {detail}"
        self._publish(health.phase, detail, self._limits(process))
        if health.served:
            self._note_that_it_served(process)
        processes.trim_output(self._paths)
        pause = health.seconds_to_next_probe(process.uptime)
        self._probe_at = time.monotonic() + pause
        return pause

    def _note_that_it_served(self, process: Process) -> None:
        store_id = self._instance.workload.store_id
        if (self._history or History()).served_store_id != store_id:
            self._remember(served_store_id=store_id)
        if not process.launch.served:
            process.launch = process.launch.model_copy(update={"served": True})
            with suppress(OSError):  # an agent that adopts it will then just log in again
                process.launch.save(self._paths.launch)

    def _limits(self, process: Process) -> LimitsInForce | None:
        if self._health.limits is None:
            return None
        groups = process.launch.cgroups
        return self._health.limits.model_copy(
            update={
                "uid": process.launch.uid,
                "cgroup_memory_bytes": cgroups.memory_limit(groups),
                "cgroup_vcpus": cgroups.cpu_limit(groups),
            }
        )

    def _stop(self, number: signal.Signals) -> float:
        process = self._process
        assert process is not None
        if number is signal.SIGKILL:
            processes.send_signal(self._paths, number)
        elif process.asked_to_stop_at is None:
            self._store_latest()  # on a full disk, a broker that we stop could not start again
            if processes.send_signal(self._paths, number):
                process.asked_to_stop_at = time.monotonic()
        self._publish(Phase.STOPPING, "The broker is shutting down.")
        return _POLL_SECONDS

    def _remove(self) -> float | None:
        with self._delivery:
            if self._stored is not self._latest:
                # On a full disk the tombstone must wait, and the old spec must not outlive it.
                self._paths.spec.unlink(missing_ok=True)
        self._instance.remove()
        self._history = None
        try:
            self._store_latest()
        except OSError:
            return _RECHECK_SECONDS  # the tombstone waits in memory until the disk has room
        finally:
            self._publish(Phase.ABSENT)
        return None

    def _remember(self, **changes: object) -> None:
        self._history = (self._history or History()).model_copy(update=changes)
        try:
            self._history.save(self._paths.history)
        except OSError as error:
            log.warning("Cannot write %s: %s", self._paths.history, error.strerror)

    def _fail_with(self, error: Exception) -> float:
        if not isinstance(error, ActionableError | OSError):
            log.error("Keeping %s failed.", self._thread.name, exc_info=error)
        delay = self._fail(
            explain_error(error),
            busy_ports=error.busy_ports if isinstance(error, Blocked) else (),
            cheap_to_retry=isinstance(error, Blocked | OSError),
        )
        return max(delay, _POLL_SECONDS)

    def _fail(
        self, reason: str, *, busy_ports: tuple[int, ...] = (), cheap_to_retry: bool = False
    ) -> float:
        self._failures += 1
        self._last_failure = reason
        delay = backoff_seconds(self._failures, random.random())
        if cheap_to_retry:
            delay = min(delay, _RECHECK_SECONDS)
        self._retry_at = time.monotonic() + delay
        self._publish(Phase.FAILING, reason, busy_ports=busy_ports)
        return delay

    def _publish(
        self,
        phase: Phase,
        detail: str = "",
        limits: LimitsInForce | None = None,
        busy_ports: tuple[int, ...] = (),
    ) -> None:
        pid = None
        with suppress(OSError, ValueError):
            pid = processes.running_pid(self._paths)
        before = self.report
        self.report = self._describe(phase, detail).model_copy(
            update={"limits": limits, "busy_ports": busy_ports, "pid": pid}
        )
        if phase != before.phase or (phase is Phase.FAILING and detail != before.detail):
            log.info("%s is %s. %s", self._thread.name, phase, self.report.detail)
        if self.report != before:
            self._on_change()

    def _describe(self, phase: Phase, detail: str) -> InstanceReport:
        spec, history = self._instance.spec, self._history or History()
        return InstanceReport(
            instance_id=spec.instance_id,
            epoch=spec.epoch,
            generation=spec.generation,
            phase=phase,
            detail=presentable(detail, spec.workload),
            failures=self._failures,
            deaths=history.deaths,
            last_death=history.last_death,
        )
