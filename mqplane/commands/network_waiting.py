"""Following a network until it settles, saying why it has not yet."""

import time
from collections.abc import Callable

from mqplane.commands import waiting
from mqplane.commands.output import note, progress_display
from mqplane.remote.native import Api, Json, Unreachable
from plumbing.errors import ActionableError
from plumbing.progress import Progress

_PATIENCE_SECONDS = 30 * 60
_TROUBLE_SECONDS = 30  # long enough for a failover, or an API that is being restarted


def until_healthy(api: Api, network_id: str) -> Json:
    return _follow(api, network_id, lambda network: network["health"] == "healthy")


def until_left(api: Api, network_id: str, broker: str) -> Json:
    """Trouble elsewhere in the network holds up neither the drain nor this."""

    def find(network: Json) -> Json | None:
        return next((m for m in network["members"] if broker in (m["id"], m["name"])), None)

    def has_left(network: Json) -> bool:
        member = find(network)
        if member and not member["leaving"]:
            raise ActionableError(f"{member['name']} was added again meanwhile.")
        return member is None and network["health"] != "changing"

    def is_stuck(network: Json) -> bool:
        name = (find(network) or {}).get("name")
        moving = any(e["up"] and e["drains"] and e["source"] == name for e in network["links"])
        return _is_impaired(network) and not moving

    network = _follow(api, network_id, has_left, is_stuck)
    until_unlinked(api, broker)
    return network


def until_unlinked(api: Api, broker: str) -> None:
    """A former member that is down drops its links when it is back, which is no failure."""
    try:
        waiting.until_applied(api, broker)
    except ActionableError as error:
        note(f"{broker}: {error}")


def _is_impaired(network: Json) -> bool:
    return bool(network["health"] == "impaired")


def _follow(
    api: Api,
    network_id: str,
    settled: Callable[[Json], bool],
    is_stuck: Callable[[Json], bool] = _is_impaired,
) -> Json:
    began = untroubled = time.monotonic()
    with progress_display() as show:
        while True:
            try:
                network = api.find("networks", network_id)
            except Unreachable as error:
                reason = str(error)
            else:
                if network is None:
                    raise ActionableError("The network was deleted meanwhile.")
                if settled(network):
                    return network
                reason = network["reason"]
                if not is_stuck(network):
                    untroubled = time.monotonic()
            waited = time.monotonic() - began
            if waited > _PATIENCE_SECONDS or time.monotonic() - untroubled > _TROUBLE_SECONDS:
                raise ActionableError(f"Gave up waiting, but the plane goes on. Last: {reason}")
            show(Progress(reason))
            time.sleep(0.1 if waited < 10 else 0.5)
