"""Adds up what links have carried, though each process counts from nought."""

from typing import Any

from controller.networks.models import Network, NetworkLink
from controller.nodes.plausibility import LARGEST_COUNT

Recount = tuple[NetworkLink, int, dict[str, Any]]


def recounts(network: Network) -> list[Recount]:
    """The links with news, each with its new `carried` and `counted`."""
    latest: dict[tuple[str, str], list[Any]] = {
        (instance.id, link.name): [report.pid, link.carried]
        for broker in network.brokers.values()
        for instance in broker.instances
        if (report := instance.observed)
        for link in report.links
        if not link.declared and link.carried >= 0
    }
    instances = {key: broker.instances for key, broker in network.brokers.items()}
    news = []
    for row in network.links:
        carried, counted = row.carried, {}
        for instance in instances[row.source_id]:
            before = row.counted.get(instance.id, (None, 0))
            pid, count = counted[instance.id] = latest.get((instance.id, row.name), before)
            goes_on = pid == before[0] and count >= before[1]
            carried += count - before[1] if goes_on else count
        counted = {key: value for key, value in counted.items() if value[1]}
        if counted != row.counted:
            news.append((row, min(carried, LARGEST_COUNT), counted))
    return news
