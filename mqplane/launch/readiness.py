"""Waiting until a plane that has just been started really works."""

import time
from datetime import datetime

from mqplane.commands.output import progress_display
from mqplane.launch import pid_locks
from mqplane.launch.layout import SUPERVISOR, Layout
from mqplane.remote.native import Api, Unreachable
from plumbing.errors import ActionableError
from plumbing.progress import Progress

_PATIENCE_SECONDS = 90
_RESTARTS_BEFORE_GIVING_UP = 3


def wait_until_ready(api: Api, layout: Layout, services: list[str], since: datetime) -> None:
    """A fresh report from each node has passed through Redis, the controller, SQL and the API."""
    nodes = {name for name in services if name.startswith("node-")}
    pids: dict[str, set[int]] = {name: set() for name in services}
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with progress_display() as show:
        show(Progress("starting the plane"))
        while awaited := _awaited(api, nodes, since):
            if pid_locks.holder(layout.lock(SUPERVISOR)) is None:
                raise ActionableError(f"The plane stopped: {layout.last_words(SUPERVISOR)}")
            for name, seen in pids.items():
                seen.add(pid_locks.holder(layout.lock(name)) or 0)
                if len(seen - {0}) > _RESTARTS_BEFORE_GIVING_UP:
                    raise ActionableError(f"{name} cannot start: {layout.last_words(name)}")
            if time.monotonic() > deadline:
                raise ActionableError(
                    f"Gave up waiting for {awaited}. The logs are in {layout.log(awaited).parent}; "
                    f"its own ends: {layout.last_words(awaited)}"
                )
            time.sleep(0.05)


def _awaited(api: Api, nodes: set[str], since: datetime) -> str | None:
    try:
        heard = {
            node["name"]
            for node in api.items("nodes")
            if node["reported_at"] and datetime.fromisoformat(node["reported_at"]) >= since
        }
    except Unreachable:
        return "api"
    return min(nodes - heard, default=None)
