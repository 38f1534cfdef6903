"""The node's TCP proxy, which serves the stable addresses of pairs."""

from collections.abc import Callable

from broker_runtime.identity import Identity
from broker_runtime.instance import Site
from broker_runtime.layout import NodePaths


class Front:
    def __init__(self, site: Site, identity: Identity, on_change: Callable[[], None]) -> None:
        self._site = site


def stop_front(node: NodePaths) -> None:
    """For `down`, while no agent runs."""
