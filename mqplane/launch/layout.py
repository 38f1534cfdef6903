"""The files that `up` keeps in the home for the processes that it runs."""

import re
import shutil
import signal
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from mqplane.launch import pid_locks
from plumbing.errors import ActionableError
from plumbing.files import make_directory, write_atomically

REDIS = "redis"
SUPERVISOR = "up"
_SHORT_SOCKET_PATH = re.compile(r"[A-Za-z0-9/._-]{1,100}")  # the kernel's limit, and safe in a URL
_STOP_SECONDS = 6


def own_command(*arguments: str) -> list[str]:
    """This very code, whatever the working directory and PATH hold."""
    entry_point = Path(__file__).resolve().parent.parent / "__main__.py"
    return [sys.executable, "-P", str(entry_point), *arguments]


@dataclass(frozen=True)
class Layout:
    home: Path

    @property
    def run(self) -> Path:
        return self.home / "run"

    @property
    def shared(self) -> Path:
        return self.home / "shared"

    def create(self) -> None:
        make_directory(self.home, 0o711)  # brokers, under uids of their own, must pass through
        make_directory(self.run, 0o700)
        make_directory(self.home / "logs", 0o700)

    def claim_pid_namespace(self) -> None:
        """Locks reach across containers that share the home, but the pids in them do not."""
        try:
            ours = str(Path("/proc/self/ns/pid").readlink())
        except OSError:
            return  # this system has no such thing
        path = self.run / "pid-namespace"
        recorded = path.read_text() if path.exists() else None
        if recorded == ours:
            return
        locks = [*self.run.glob("*.pid"), *self.home.glob("nodes/*/records/*/process.lock")]
        if recorded and any(pid_locks.holder(lock) is not None for lock in locks):
            raise ActionableError(
                f"The processes of {self.home} run in another container. Run this command there."
            )
        write_atomically(path, ours)

    def lock(self, name: str) -> Path:
        return self.run / f"{name}.pid"

    def log(self, name: str) -> Path:
        return self.home / "logs" / f"{name}.log"

    def last_words(self, name: str) -> str:
        try:
            lines = self.log(name).read_text(errors="replace").strip().splitlines()
        except OSError:
            lines = []
        return lines[-1].removeprefix("mqplane: ") if lines else "it wrote nothing"

    def new_redis_socket(self) -> Path:
        socket = self.run / "redis.sock"
        if _SHORT_SOCKET_PATH.fullmatch(str(socket)):
            return socket
        elsewhere = Path(tempfile.mkdtemp(prefix="mqplane-", dir="/tmp"))
        self._socket_link.symlink_to(elsewhere)
        return elsewhere / socket.name

    def stop_services(self) -> bool:
        """Stop all but the supervisor, Redis last. Returns whether any was running."""
        others = set(self.run.glob("*.pid")) - {self.lock(SUPERVISOR), self.lock(REDIS)}
        found = pid_locks.stop(others, signal.SIGTERM, _STOP_SECONDS)
        found |= pid_locks.stop([self.lock(REDIS)], signal.SIGTERM, _STOP_SECONDS)
        if self._socket_link.is_symlink():
            shutil.rmtree(self._socket_link.readlink(), ignore_errors=True)
            self._socket_link.unlink()
        return found

    @property
    def _socket_link(self) -> Path:
        return self.run / "socket-directory"
