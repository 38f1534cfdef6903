"""Getting nginx, and writing its configuration."""

import resource
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from broker_runtime.records import Command
from contracts.front import Backend, Route
from plumbing.errors import ActionableError
from plumbing.host_names import authority
from plumbing.programs import NGINX, ensure_program, nginx_modules
from plumbing.progress import ProgressSink

CONFIGURATION_FILE = "nginx.conf"
WRITABLE_DIRECTORY = "run"

_SPARE_FILES = 64


@dataclass(frozen=True)
class Nginx:
    executable: Path
    modules: tuple[Path, ...]

    @classmethod
    def obtain(cls, cache: Path, progress: ProgressSink) -> Self:
        executable = ensure_program(NGINX, cache, progress)
        if (modules := nginx_modules(executable)) is None:
            raise ActionableError(f"{executable} has lost its stream module.")
        return cls(executable, tuple(modules))

    @property
    def is_present(self) -> bool:
        return all(path.exists() for path in (self.executable, *self.modules))

    def command(self, workspace: Path) -> Command:
        options = ("-p", str(workspace.resolve()), "-c", CONFIGURATION_FILE, "-e", "stderr")
        return Command(
            arguments=(str(self.executable), *options),
            environment={"PATH": "/usr/bin:/bin"},
            needed_files=(self.executable, *self.modules),
            shared_directories=(self.executable.parent.parent,),
        )

    def configuration(self, route: Route, listen: str, active: Backend | None) -> str:
        """nginx finds the active instance by itself: a refused connection goes on to the other."""
        files = _open_files(route)
        lines = [
            *(f"load_module {_quoted(module)};" for module in self.modules),
            "daemon off;",
            f"pid {WRITABLE_DIRECTORY}/nginx.pid;",
            "error_log stderr crit;",  # a standby's refusal would count as an error
            "worker_processes 1;",
            f"worker_rlimit_nofile {files};",
            f"events {{ worker_connections {files - _SPARE_FILES // 2}; }}",
            "stream {",
            "  proxy_connect_timeout 2s;",
            "  proxy_timeout 3650d;",  # it cannot be turned off, and a consumer may idle for long
            "  proxy_socket_keepalive on;",
        ]
        for protocol, port in route.ports.items():
            lines += [
                f"  upstream {protocol} {{",
                *(f"    server {each};" for each in _servers(route.backends, protocol, active)),
                "  }",
                f"  server {{ listen {_listener(listen, port)}; proxy_pass {protocol}; }}",
            ]
        return "\n".join([*lines, "}", ""])


def _servers(backends: tuple[Backend, ...], protocol: str, active: Backend | None) -> list[str]:
    """One that has failed is passed over for a while, but each is always tried in the end."""
    first = [active] if active else backends
    return [
        *(f"{authority(each.ip_address, each.ports[protocol])} max_fails=1" for each in first),
        *(f"{authority(b.ip_address, b.ports[protocol])} max_fails=0 backup" for b in backends),
    ]


def _listener(listen: str, port: int) -> str:
    keepalive = "60s:10s:6" if sys.platform == "linux" else "on"
    both_families = " ipv6only=off" if listen == "::" else ""
    # With reuseport, the nodes of one machine listen side by side.
    return f"{authority(listen, port)} reuseport so_keepalive={keepalive}{both_families}"


def _open_files(route: Route) -> int:
    """Two for each connection, and room for more of them than the broker will take."""
    wanted = 2 * route.connections * (len(route.ports) + 1) + _SPARE_FILES
    _, allowed = resource.getrlimit(resource.RLIMIT_NOFILE)
    return wanted if allowed == resource.RLIM_INFINITY else min(wanted, allowed)


def _quoted(path: Path) -> str:
    return '"' + str(path).replace("\\", "\\\\").replace('"', '\\"') + '"'
