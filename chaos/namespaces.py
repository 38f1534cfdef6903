"""Several hosts on one machine: network namespaces, on a bridge that has a namespace of its own.

    with Lan() as lan:
        one, two = lan.add_host("one"), lan.add_host("two")
        server = one.start(["some-server", "--listen", one.address])
        two.run(["some-client", "one"])
        with one.cut_off_from(two):
            ...

No namespace has a name that another could collide with. A process holds each, and ends all that
runs in it once this program lets go or dies. The machine's own network and mounts never change.
"""

import ctypes
import itertools
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from plumbing.errors import ActionableError

Command = Sequence[str | Path]

_SUBNET = "10.213.0"
_CLONE_NEWNET = 0x40000000
_PATIENCE_SECONDS = 60
_PACKAGES = {"ip": "iproute2", "nft": "nftables", "nsenter": "util-linux", "unshare": "util-linux"}
_HOLDER = """
echo ready
read -r _
for attempt in 1 2 3; do
  for process in /proc/[0-9]*; do
    pid=${process#/proc/}
    if [ $pid != $$ ] && [ $pid != $PPID ] && [ $process/ns/net -ef /proc/$$/ns/net ]; then
      kill -9 $pid
    fi
  done
done 2>/dev/null
"""


def tool(name: str) -> str:
    if found := shutil.which(name, path=f"{os.environ.get('PATH', '')}:/usr/sbin:/sbin"):
        return found
    raise ActionableError(f"There is no `{name}` here. Install the package {_PACKAGES[name]}.")


class Namespace:
    """A network, a host name and a table of mounts of its own. Files are the machine's."""

    def __init__(self) -> None:
        command = [tool("unshare"), "--net", "--uts", "--mount", "sh", "-c", _HOLDER]
        pipe = subprocess.PIPE
        # In a session of its own, so that it outlives a Ctrl-C and cleans up after it.
        self._holder = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd="/", start_new_session=True
        )
        assert self._holder.stdout
        if not self._holder.stdout.readline():
            reason = self._holder.communicate()[1].decode().strip()
            raise ActionableError(f"Cannot make a network namespace, which needs root: {reason}")
        self.pid = self._holder.pid
        self._network = Path(f"/proc/{self.pid}/ns/net")
        self._started: list[subprocess.Popen[Any]] = []

    def command(self, command: Command, cwd: Path | None = None) -> list[str]:
        """The command line that runs `command` in here, with the pid that it is started with."""
        enter = [tool("nsenter"), f"--target={self.pid}", "--net", "--uts", "--mount"]
        return [*enter, "env", f"--chdir={cwd or Path.cwd()}", *map(str, command)]

    def run(
        self, command: Command, *, check: bool = True, cwd: Path | None = None, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        """Other options are those of `subprocess.run`."""
        options = {"capture_output": True, "text": True, "timeout": 300} | options
        result = subprocess.run(self.command(command, cwd), **options)
        if check and result.returncode:
            raise ActionableError(f"{command[0]} failed: {result.stderr or result.stdout}")
        return result

    def start(
        self, command: Command, *, cwd: Path | None = None, **options: Any
    ) -> subprocess.Popen[Any]:
        """Other options are those of `subprocess.Popen`."""
        options = {"stdin": subprocess.DEVNULL, "start_new_session": True} | options
        self._started.append(subprocess.Popen(self.command(command, cwd), **options))
        return self._started[-1]

    def path(self, path: Path) -> Path:
        """How to reach from outside what is at `path` in here, this namespace's mounts included."""
        return Path(f"/proc/{self.pid}/root", path.relative_to("/"))

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Sockets that this thread opens meanwhile belong here for good. Names do not resolve."""
        with Path("/proc/thread-self/ns/net").open() as before, self._network.open() as here:
            _join_network(here.fileno())
            try:
                yield
            finally:
                _join_network(before.fileno())

    def processes(self) -> list[psutil.Process]:
        """All that was started in here, and all that those started."""
        found = []
        for pid in set(psutil.pids()) - {self.pid, os.getpid()}:
            with suppress(OSError, psutil.Error):
                if self._network.samefile(f"/proc/{pid}/ns/net"):
                    found.append(psutil.Process(pid))
        return found

    def kill_all(self) -> None:
        """As a power cut does, but for the page cache."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while processes := self.processes():
            if time.monotonic() > deadline:
                raise ActionableError(f"These processes outlived SIGKILL: {processes}")
            # All stop first, so that none sees another die and acts on it.
            for end in (psutil.Process.suspend, psutil.Process.kill):
                for process in processes:
                    with suppress(psutil.Error):
                        end(process)
            time.sleep(0.02)
        while self._started:
            self._started.pop().wait(_PATIENCE_SECONDS)

    def close(self) -> None:
        try:
            self.kill_all()
        finally:
            self._holder.communicate(timeout=_PATIENCE_SECONDS)

    def ip(self, *lines: str) -> None:
        self.run([tool("ip"), "-batch", "-"], input="\n".join(lines))


class Host(Namespace):
    def __init__(self, name: str, address: str) -> None:
        super().__init__()
        self.name = name
        self.address = address
        self._table_numbers = itertools.count()

    @contextmanager
    def cut_off_from(self, *others: "Host", ports: Sequence[int] = ()) -> Iterator[None]:
        """Drop all packets between this host and `others`, or those from or to TCP `ports`."""
        addresses = ", ".join(other.address for other in others)
        numbers = ", ".join(map(str, ports))
        matches = [f"tcp {end} {{ {numbers} }}" for end in ("sport", "dport")] if ports else [""]
        table = f"ip partition_{next(self._table_numbers)}"
        rules = [f"add table {table}"]
        rules.append(f"add chain {table} arriving {{ type filter hook input priority 0; }}")
        rules.append(f"add chain {table} leaving {{ type filter hook postrouting priority 0; }}")
        for chain, end in (("arriving", "saddr"), ("leaving", "daddr")):
            rule = f"add rule {table} {chain} ip {end} {{ {addresses} }}"
            rules += [f"{rule} {match} drop" for match in matches]
        self.nft(*rules)
        try:
            yield
        finally:
            self.nft(f"delete table {table}")

    def nft(self, *lines: str) -> None:
        self.run([tool("nft"), "-f", "-"], input="\n".join(lines) + "\n")


class Lan:
    """Hosts that reach each other, by address or by name, and nothing else."""

    def __init__(self) -> None:
        self.hosts: dict[str, Host] = {}
        with ExitStack() as undo:
            self._names = undo.enter_context(tempfile.NamedTemporaryFile("w", prefix="hosts-"))
            os.fchmod(self._names.fileno(), 0o644)
            print("127.0.0.1 localhost", file=self._names, flush=True)
            self._switch = Namespace()
            undo.callback(self._switch.close)
            self._switch.ip("link add switch type bridge", "link set switch up")
            self._undo = undo.pop_all()

    def __enter__(self) -> "Lan":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_host(self, name: str) -> Host:
        """It sees the mounts that the machine has now, and no later ones."""
        number = len(self.hosts) + 1
        host = self.hosts[name] = Host(name, f"{_SUBNET}.{number}")
        self._undo.callback(host.close)
        print(host.address, name, file=self._names, flush=True)
        self._switch.ip(
            f"link add port{number} type veth peer name eth0 netns {host.pid}",
            f"link set port{number} master switch up",
        )
        host.ip("link set lo up", f"address add {host.address}/24 dev eth0", "link set eth0 up")
        host.run(["mount", "--bind", self._names.name, "/etc/hosts"])
        host.run(["tee", "/proc/sys/kernel/hostname"], input=name)
        return host

    def close(self) -> None:
        self._undo.close()


def _join_network(descriptor: int) -> None:
    # os.setns needs Python 3.12.
    if ctypes.CDLL(None, use_errno=True).setns(descriptor, _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "cannot enter a network namespace")
