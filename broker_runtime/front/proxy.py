"""One address's nginx, which outlives the agent as a broker does.

Its master and workers share a lock and a process group. While the lock is held the group has a
member, so the recorded pid cannot have gone to another program.
"""

import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from broker_runtime import processes
from broker_runtime.front.nginx import CONFIGURATION_FILE, WRITABLE_DIRECTORY, Nginx
from broker_runtime.layout import InstancePaths
from broker_runtime.records import Launch
from plumbing.errors import ActionableError
from plumbing.files import make_directory, write_atomically

_STOP_SECONDS = 10.0


class Proxy:
    def __init__(self, paths: InstancePaths) -> None:
        self._paths = paths
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def broker_id(self) -> str:
        return self._paths.workspace.name

    def is_running(self) -> bool:
        """Workers that have lost their master do not count: they can take no change."""
        if self._child is not None:
            return self._child.poll() is None
        return self._master() is not None

    def runs_as(self, listen: str, uid: int) -> bool:
        with suppress(ActionableError):
            if launch := Launch.load(self._paths.launch):
                return (launch.address, launch.uid) == (listen, uid)
        return False

    def configure(self, text: str, uid: int) -> None:
        make_directory(self._paths.records, 0o700)
        workspace = make_directory(self._paths.workspace, 0o755)
        writable = make_directory(workspace / WRITABLE_DIRECTORY, 0o700)
        if os.geteuid() == 0:
            os.chown(writable, uid, uid, follow_symlinks=False)
        path = workspace / CONFIGURATION_FILE
        if not path.exists() or path.read_text() != text:  # so that a full disk stops no restart
            write_atomically(path, text, mode=0o644)

    def start(self, nginx: Nginx, listen: str, uid: int) -> None:
        self.stop()
        launch = Launch(boot=0, address=listen, uid=uid)
        self._child = processes.spawn(self._paths, launch, nginx.command(self._paths.workspace))
        if self._child.stdin:
            self._child.stdin.close()

    def reload(self) -> None:
        """A new worker takes new connections, and the old one stays until its own have ended."""
        if master := self._master():
            with suppress(psutil.Error):
                master.send_signal(signal.SIGHUP)

    def stop(self) -> None:
        deadline = time.monotonic() + _STOP_SECONDS
        while processes.is_running(self._paths):
            if time.monotonic() > deadline:
                raise ActionableError(f"Even SIGKILL did not end the proxy of {self.broker_id}.")
            if pid := processes.running_pid(self._paths):
                with suppress(ProcessLookupError):
                    os.killpg(pid, signal.SIGKILL)  # it has nothing to save
            time.sleep(0.01)
        if self._child is not None:
            self._child.wait()
            self._child = None

    def remove(self) -> None:
        self.stop()
        for directory in (self._paths.workspace, self._paths.records):
            with suppress(FileNotFoundError):
                shutil.rmtree(directory)

    def workers(self) -> set[psutil.Process]:
        with suppress(psutil.Error):
            return set(master.children()) if (master := self._master()) else set()
        return set()

    def listening_ports(self) -> set[int]:
        return _listening_ports(master) if (master := self._master()) else set()

    def has_loaded(self, ports: set[int], former_workers: set[psutil.Process]) -> bool:
        """nginx forks a worker once it has taken a configuration, then retires the former ones."""
        return (
            bool(self.workers() - former_workers)
            and self.listening_ports() == ports
            and not any(map(_listening_ports, former_workers))
        )

    def ports_of_twins(self) -> set[int]:
        """Where the other nodes of this machine serve the same address."""
        ports: set[int] = set()
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if Path(process.cwd()).parts[-3:] == self._paths.workspace.parts[-3:]:
                    ports |= _listening_ports(process)
        return ports

    def cut_connections_to(self, peers: set[tuple[str, int]]) -> bool:
        """Ends each worker that is still connected to one of them. Returns whether one was."""
        cut = False
        for worker in self.workers():
            with suppress(psutil.Error):
                if any(
                    each.status == psutil.CONN_ESTABLISHED and each.raddr[:2] in peers
                    for each in worker.net_connections("tcp")
                ):
                    worker.kill()
                    cut = True
        return cut

    def last_words(self) -> str:
        lines = processes.output_tail(self._paths).strip().splitlines()
        return lines[-1] if lines else "it said nothing"

    def trim_output(self) -> None:
        processes.trim_output(self._paths)

    def _master(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            if pid := processes.running_pid(self._paths):
                master = psutil.Process(pid)
                return None if master.status() == psutil.STATUS_ZOMBIE else master
        return None


def _listening_ports(process: psutil.Process) -> set[int]:
    with suppress(psutil.Error):
        sockets = process.net_connections("tcp")
        return {each.laddr[1] for each in sockets if each.status == psutil.CONN_LISTEN}
    return set()
