"""One of mqplane's pairs, and the ways in which the failover benchmark upsets it."""

import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.first_message import PASSWORD, USER, fill_store, poll, seconds_to_next_send
from benchmarks.plane import ScratchPlane
from broker_runtime.activemq.packages import ensure_jars
from engine_rules.registry import DEFAULT_ENGINE
from mqplane.remote.native import Json
from plumbing.errors import ActionableError
from plumbing.locations import cache_dir
from plumbing.programs import JAVA, ensure_program

_SENDER = Path(__file__).with_name("FailoverSender.java")
_API_POLL_SECONDS = 0.2
_LAST_SEND_SECONDS = 60


class Pair:
    def __init__(self, plane: ScratchPlane, store: str, messages: int) -> None:
        self._plane = plane
        users = [{"username": USER, "password": PASSWORD}]
        request = {"name": store, "pair": True, "store": store, "users": users}
        self.id = plane.api.call("POST", "brokers", body=request)["id"]
        self._gone: set[int] = set()
        active, _ = self._instances()
        fill_store(_stomp_port(active), plane.tls, messages)

    def kill_active(self, after_seconds: float) -> float:
        return self._replace_active(psutil.Process.kill, after_seconds)

    def freeze_active(self, after_seconds: float) -> float:
        return self._replace_active(psutil.Process.suspend, after_seconds)

    def sends_failed_by_a_reboot(self) -> float:
        pids = {instance["pid"] for instance in self._instances()}
        url = self._plane.api.get("brokers", self.id)["failover_url"]
        pipe = subprocess.PIPE
        with subprocess.Popen(self._sender(), stdin=pipe, stdout=pipe, text=True) as sender:
            assert sender.stdin
            assert sender.stdout
            try:
                print(url, USER, PASSWORD, sep="\n", file=sender.stdin, flush=True)
                if not sender.stdout.readline():
                    raise ActionableError(f"The JMS client could not send to {url}.")
                self._plane.mq.reboot_broker(BrokerId=self.id)
                self._gone |= pids
                self._instances()
                _, failed = sender.communicate("stop\n", _LAST_SEND_SECONDS)[0].split()
            finally:
                sender.kill()
        return int(failed)

    def _replace_active(self, upset: Callable[[psutil.Process], None], after: float) -> float:
        active, standby = self._instances()
        process = psutil.Process(active["pid"])
        time.sleep(after)
        try:
            seconds = seconds_to_next_send(
                lambda: upset(process), _stomp_port(standby), self._plane.tls
            )
        finally:
            with suppress(psutil.NoSuchProcess):
                process.resume()
        self._gone.add(process.pid)
        self._instances()  # so that its restart does not slow the peer's turn
        return seconds

    def _instances(self) -> list[Json]:
        """The active one and the standby, once both are there."""

        def whole() -> list[Json] | None:
            time.sleep(_API_POLL_SECONDS)
            view = self._plane.api.get("brokers", self.id)
            instances = sorted(view["instances"], key=lambda each: each["phase"] != "ready")
            is_news = self._gone.isdisjoint(each["pid"] for each in instances)
            is_well = (view["state"], view["health"]) == ("RUNNING", "healthy")
            return instances if is_news and is_well else None

        return poll(whole, "the pair to be healthy")

    def _sender(self) -> list[str]:
        java = ensure_program(JAVA, cache_dir(), lambda _: None)
        jars = ensure_jars(DEFAULT_ENGINE.builds[0].version, cache_dir(), lambda _: None)
        trust = [f"-Djavax.net.ssl.trustStore={self._plane.trust_store}"]
        trust += ["-Djavax.net.ssl.trustStorePassword=changeit"]
        return [str(java), *trust, "-cp", ":".join(map(str, jars)), str(_SENDER)]


def _stomp_port(instance: Json) -> int:
    return next(int(each["port"]) for each in instance["endpoints"] if each["protocol"] == "stomp")
