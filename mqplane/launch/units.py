"""systemd's units for the plane's processes."""

import os
import pwd
from collections.abc import Iterable
from pathlib import Path

from mqplane.launch.layout import own_command
from plumbing.errors import ActionableError
from plumbing.files import make_directory, write_atomically
from plumbing.locations import cache_dir, home_dir

UNIT_DIRECTORY = Path("/etc/systemd/system")
# What the operator chose for downloads and programs must hold for a service too.
_PASSED_ON = ("MQPLANE_JAVA_HOME", "MQPLANE_MAVEN", "MQPLANE_REDIS_SERVER", "JAVA_HOME")

_FRAME = """\
# Written by `mqplane install`. Keep your own changes in `systemctl edit mqplane-{name}`.
[Unit]
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0
{unit}

[Service]
User={user}
{environment}
{service}

[Install]
WantedBy=multi-user.target
"""
_DAEMON = """\
Type=exec
ExecStart={serve} {name}
Restart=always
RestartSec=2"""
_CONFINED = """
NoNewPrivileges=yes
ProtectSystem=full
ProtectKernelTunables=yes
ProtectControlGroups=yes"""
_AFTER_STORES = "After=postgresql.service mqplane-redis.service"

_UNITS = {
    "api": (f"Description=mqplane's API\n{_AFTER_STORES}", _DAEMON + _CONFINED),
    "controller": (f"Description=mqplane's controller\n{_AFTER_STORES}", _DAEMON + _CONFINED),
    "redis": ("Description=mqplane's Redis", _DAEMON + _CONFINED),
    "node": (
        """\
Description=mqplane's node agent
Requires=mqplane-brokers.service
After=mqplane-brokers.service""",
        _DAEMON
        + """
# Brokers and the proxy for stable addresses outlive the agent, and the next one adopts them.
KillMode=process
# The agent makes a cgroup for each broker, and a broker that outgrows its own dies alone.
Delegate=cpu memory
OOMPolicy=continue
# Brokers inherit these. They must also see the machine's mounts, so nothing here is sandboxed.
TasksMax=infinity
LimitNOFILE=524288""",
    ),
    "brokers": (
        """\
Description=mqplane's brokers
# At shutdown they stop after the agent, while their stores can still be reached.
After=remote-fs.target postgresql.service nfs-server.service""",
        """\
Type=oneshot
RemainAfterExit=yes
ExecStop={serve} stop-brokers
TimeoutStopSec=180""",
    ),
}


def write_units(names: Iterable[str], directory: Path) -> None:
    make_directory(directory, 0o755)
    for name in names:
        write_atomically(directory / f"mqplane-{name}.service", unit_text(name), mode=0o644)


def unit_text(name: str) -> str:
    variables = {"MQPLANE_HOME": str(home_dir()), "MQPLANE_CACHE": str(cache_dir())}
    variables |= {each: os.environ[each] for each in _PASSED_ON if os.environ.get(each)}
    program, *arguments = own_command("serve")
    # systemd expands variables in arguments, but not in the program's path.
    serve = " ".join(map(_quoted, [program, *(word.replace("$", "$$") for word in arguments)]))
    unit, service = _UNITS[name]
    return _FRAME.format(
        name=name,
        unit=unit,
        user=pwd.getpwuid(os.geteuid()).pw_name,
        environment="\n".join(f"Environment={_quoted(f'{k}={v}')}" for k, v in variables.items()),
        service=service.format(serve=serve, name=name),
    )


def _quoted(word: str) -> str:
    if not word.isprintable():
        raise ActionableError(f"A systemd unit cannot hold {word!r}. Choose a plainer path.")
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
