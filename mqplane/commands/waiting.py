"""Following a broker until it settles, saying why it has not yet."""

import time
from collections.abc import Callable

from mqplane.commands.output import progress_display
from mqplane.remote.native import Api, Json, Refused, Unreachable
from plumbing.errors import ActionableError
from plumbing.progress import Progress

_PATIENCE_SECONDS = 30 * 60  # past the plane's own deadline for any step
_FAILURES = (
    "BROKER_DOWN",
    "BROKER_UNRESPONSIVE",
    "CHANGES_ROLLED_BACK",
    "CREATION_FAILED",
    "NODE_UNREACHABLE",
)
_OUTAGE_SECONDS = 30  # long enough for an API that is being restarted


def follow(api: Api, broker_id: str, settled: Callable[[Json], bool]) -> Json | None:
    """The broker once `settled` holds, or None once it is gone."""
    began = answered = time.monotonic()
    reason = ""
    with progress_display() as show:
        while (waited := time.monotonic() - began) < _PATIENCE_SECONDS:
            try:
                broker = api.get("brokers", broker_id)
            except Refused as refusal:
                if refusal.status == 404:
                    return None
                raise
            except Unreachable:
                if time.monotonic() - answered > _OUTAGE_SECONDS:
                    raise
                reason = "waiting for the API"
            else:
                if settled(broker):
                    return broker
                answered, reason = time.monotonic(), broker["reason"]
            show(Progress(reason))
            time.sleep(0.1 if waited < 10 else 0.5)
    raise ActionableError(f"Gave up waiting, but the plane goes on. Last: {reason}")


def until_running(api: Api, broker_id: str) -> Json:
    """Fails unless the broker serves, with all that was asked of it."""
    broker = follow(api, broker_id, _has_settled)
    if broker is None:
        raise ActionableError("The broker was deleted meanwhile.")
    for problem in broker["problems"]:
        if problem["code"] in _FAILURES:
            raise ActionableError(problem["message"])
    return broker


def _has_settled(broker: Json) -> bool:
    """After an `up`, a broker is RUNNING all along, though its process is only now starting."""
    if broker["health"] == "changing":
        return False
    down = any(problem["code"] == "BROKER_DOWN" for problem in broker["problems"])
    return not down or any(each["phase"] == "failing" for each in broker["instances"])


def until_gone(api: Api, broker_id: str) -> None:
    follow(api, broker_id, lambda _: False)
