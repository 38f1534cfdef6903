"""A Redis for many machines: TLS only, with a login for each node that fits its own queue."""

import hashlib
import json
import os
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlsplit

import redis

from broker_runtime import trampoline
from contracts.routing import CONTROL_QUEUE, node_queue
from mqplane.launch.tls_files import served_file
from plumbing.errors import ActionableError
from plumbing.files import make_directory, write_atomically
from plumbing.host_names import authority
from plumbing.settings import CommonSettings

# By node name: the `digest` of its password, when its invitation `lapses_at`, and its
# `node_id` once it has joined.
Users = dict[str, dict[str, Any]]

PLANE_USER = "plane"
_NODE_PREFIX = "node."
_QUEUE_COMMANDS = ("+@list", "+@set", "+@transaction", "+exists", "-@dangerous")
_CONNECTION_COMMANDS = ("+ping", "+select", "+client|setinfo")
_PATIENCE_SECONDS = 60


def new_password() -> str:
    return secrets.token_hex(24)


def url(user: str, password: str, host: str, port: int) -> str:
    return f"rediss://{user}:{password}@{authority(host, port)}/0"


def check_version(server: Path) -> None:
    answer = subprocess.run([server, "--version"], capture_output=True, text=True).stdout
    if re.search(r"\bv=[0-6]\.", answer):
        raise ActionableError(
            f"{server} is older than Redis 7, so it cannot keep a node to its own queue."
            " Upgrade it, or remove it and mqplane downloads one."
        )


def write_configuration(home: Path, listen: str, port: int, uid: int | None) -> None:
    directory = make_directory(home / "redis", 0o750)
    if uid is not None:
        os.chown(directory, 0, uid)
    certificate = Path("..", served_file(home, "redis").relative_to(home))
    lines = [
        f"bind {'* ::*' if listen == '::' else listen}",
        "port 0",
        f"tls-port {port}",
        f"tls-cert-file {certificate}",
        f"tls-key-file {certificate}",
        "tls-auth-clients no",
        "aclfile users.acl",
        'save ""',  # SQL remembers; an emptied Redis costs seconds
        "maxmemory 256mb",
        "maxmemory-policy noeviction",
        "loglevel warning",
    ]
    _write(directory / "redis.conf", lines)


def write_users(home: Path, plane_url: str, users: Users) -> None:
    plane = f"user {PLANE_USER} on #{_digest(urlsplit(plane_url).password or '')} ~* +@all"
    nodes = (" ".join(["user", _NODE_PREFIX + name, *node_rules(users[name])]) for name in users)
    _write(home / "redis" / "users.acl", ["user default off", plane, *nodes])


def node_rules(user: Mapping[str, Any]) -> list[str]:
    """It may add reports but not read them. Its queue's name is not known until it has joined."""
    queue = node_queue(user.get("node_id") or "")
    own_keys = f"~*{queue}*"  # Celery adds prefixes and suffixes
    reports = f"(+lpush ~{CONTROL_QUEUE})"
    return ["on", f"#{user['digest']}", own_keys, *_QUEUE_COMMANDS, *_CONNECTION_COMMANDS, reports]


def add_user(users: Users, node_name: str, plane_url: str, lapses_at: float) -> str:
    """Returns the node's URL."""
    password, plane = new_password(), urlsplit(plane_url)
    users[node_name] = {"digest": _digest(password), "lapses_at": lapses_at}
    return url(_NODE_PREFIX + node_name, password, plane.hostname or "", plane.port or 6379)


def confined(users: Users, node_ids: Mapping[str, str], now: float) -> Users:
    """Without those of removed nodes and of lapsed invitations."""
    kept = {}
    for name, user in users.items():
        if name in node_ids:
            kept[name] = user | {"node_id": node_ids[name]}
        elif "node_id" not in user and now < user["lapses_at"]:
            kept[name] = user
    return kept


def apply_users(settings: CommonSettings, users: Users) -> None:
    """One by one, since ACL LOAD can drop every node's connection."""
    assert settings.redis_url
    plane_url = settings.redis_url.get_secret_value()
    write_users(settings.home, plane_url, users)
    ca_file = settings.plane_ca_file and str(settings.plane_ca_file)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            with redis.Redis.from_url(plane_url, ssl_ca_certs=ca_file, socket_timeout=5) as client:
                return _set_users(client, users)
        except redis.RedisError as error:
            if time.monotonic() > deadline:
                raise ActionableError(
                    f"Redis does not answer: {error} See `systemctl status mqplane-redis`."
                ) from None
            time.sleep(0.1)


def _set_users(client: Any, users: Users) -> None:
    for name, user in users.items():
        client.execute_command("ACL SETUSER", _NODE_PREFIX + name, "reset", *node_rules(user))
    for login in client.acl_users():
        if login.startswith(_NODE_PREFIX) and login.removeprefix(_NODE_PREFIX) not in users:
            client.acl_deluser(login)


def become_redis(server: Path, home: Path) -> NoReturn:
    """Root gives way, as it does for a broker, to the uid that may read Redis's files."""
    directory = home / "redis"
    if not (directory / "redis.conf").exists():
        raise ActionableError(f"There is no Redis in {home}. Run `mqplane install redis`.")
    plan: dict[str, object] = {
        "pid_file": os.devnull,
        "cgroups": [],
        "uid": directory.stat().st_gid if os.geteuid() == 0 else None,
        "workspace": str(directory),
        "directories": [str(directory), str(home / "tls"), str(server.parent.parent)],
        "arguments": [str(server), "redis.conf"],
        "environment": {},
    }
    os.execv(sys.executable, [sys.executable, "-IS", trampoline.__file__, json.dumps(plan)])


def _write(path: Path, lines: list[str]) -> None:
    write_atomically(path, "\n".join(lines) + "\n", mode=0o640, group=path.parent.stat().st_gid)


def _digest(password: str) -> str:
    return hashlib.sha256(password.encode()).hexdigest()
