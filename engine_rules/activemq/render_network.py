"""What makes bridges safe, however they were declared. The launcher does the rest."""

import re

from contracts.specs import Workload
from engine_rules.activemq.render_xml import Element, tag

# The first two drop a message that is older than its producer's last, as one that returns is.
# The others keep one route to a consumer, and find no other when it fails.
UNSAFE_BRIDGE_SETTINGS = (
    "auditNetworkProducers",
    "checkDuplicateMessagesOnDuplex",
    "suppressDuplicateQueueSubscriptions",
    "suppressDuplicateTopicSubscriptions",
)
_UNSAFE_ON_LISTENERS, *_UNSAFE_ON_CONNECTORS = UNSAFE_BRIDGE_SETTINGS
# No limit, to ActiveMQ. To the launcher, it also says that the tenant chose none.
_AS_FAR_AS_DEMAND = "-2"
_LONGEST_RECONNECT_MILLISECONDS = 5000
_FAILOVER = re.compile(r"(failover:\([^()]*\))(?:\?([^(),]*))?")


def set_networking(broker: Element, workload: Workload) -> None:
    # A message's path names brokers by this, so it must outlast a restart and a failover.
    broker.set("brokerId", broker.attrib["brokerName"])
    for connector in broker.iter(tag("networkConnector")):
        _set_connector(connector)
    for listener in broker.iter(tag("transportConnector")):
        listener.attrib.pop(_UNSAFE_ON_LISTENERS, "")
    for replay in broker.iter(tag("conditionalNetworkBridgeFilterFactory")):
        _default(replay, "replayWhenNoConsumers", "true")
        _default(replay, "selectorAware", "true")


def _set_connector(connector: Element) -> None:
    _default(connector, "consumerTTL", connector.attrib.pop("networkTTL", "1"))
    _default(connector, "messageTTL", _AS_FAR_AS_DEMAND)
    _default(connector, "decreaseNetworkConsumerPriority", "true")
    connector.attrib.update(dict.fromkeys(_UNSAFE_ON_CONNECTORS, "false"))
    connector.set("uri", _uri(connector.get("uri", "")))


def _uri(uri: str) -> str:
    uri = _FAILOVER.sub(_without_resending, uri)
    peers, bracket, query = uri.rpartition(")")
    if not bracket or "maxReconnectDelay=" in query:
        return uri
    joint = "&" if query else "?"
    return f"{peers}){query}{joint}maxReconnectDelay={_LONGEST_RECONNECT_MILLISECONDS}"


def _without_resending(failover: re.Match[str]) -> str:
    """The connector reconnects. The transport would do it unseen, and send messages twice."""
    options = (failover[2] or "").split("&")
    kept = [option for option in options if option and "maxReconnectAttempts=" not in option]
    return f"{failover[1]}?{'&'.join(['maxReconnectAttempts=0', *kept])}"


def _default(element: Element, name: str, value: str) -> None:
    element.set(name, element.get(name, value))
