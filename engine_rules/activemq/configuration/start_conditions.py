"""Settings that are each valid, and together stop a broker from starting."""

import re

from engine_rules.activemq.configuration.destinations import PolicyIndex, declared_by_entry
from engine_rules.activemq.configuration.tree import Element
from engine_rules.configuration import BadDocument

_SHORTEST_REDELIVERY_MS = 1000
_UNNAMED_BRIDGE = "NC"


def refuse_if_unstartable(broker: Element) -> None:
    _check_authorization(broker)
    _check_redelivery(broker)
    _check_bridge_names(broker)
    _check_destination_counts(broker)


def _check_authorization(broker: Element) -> None:
    for another in broker.at("plugins/authorizationPlugin")[1:]:
        raise BadDocument(
            "a broker takes one <authorizationPlugin>; put every entry in its map", another.line
        )


def _check_redelivery(broker: Element) -> None:
    for plugin in broker.at("plugins/redeliveryPlugin"):
        if broker.attributes.get("schedulerSupport") != "true":
            raise BadDocument(
                '<redeliveryPlugin> needs schedulerSupport="true" on <broker>', plugin.line
            )
        for policy in plugin.walk():
            for name in ("initialRedeliveryDelay", "redeliveryDelay"):
                delay = int(policy.attributes.get(name, _SHORTEST_REDELIVERY_MS))
                if delay < _SHORTEST_REDELIVERY_MS:
                    raise BadDocument(
                        f"ActiveMQ does not start if {name} is below {_SHORTEST_REDELIVERY_MS}",
                        policy.line_of(name),
                    )


def _check_bridge_names(broker: Element) -> None:
    lines: dict[str, int] = {}
    for connector in broker.at("networkConnectors/networkConnector"):
        # JMX, which needs them to differ, has an underscore in place of these characters.
        name = re.sub(r"[:,'\"]", "_", connector.attributes.get("name", _UNNAMED_BRIDGE))
        if name in lines:
            raise BadDocument(
                f"this <networkConnector> and the one in line {lines[name]} need different names",
                connector.line,
            )
        lines[name] = connector.line


def _check_destination_counts(broker: Element) -> None:
    for entry, declared in declared_by_entry(broker, PolicyIndex(broker)).items():
        limit = int(entry.attributes.get("maxDestinations", -1))
        if 0 <= limit < len(declared):
            raise BadDocument(
                f"maxDestinations is {limit}, but <destinations> declares {len(declared)} "
                "that this entry applies to",
                entry.line_of("maxDestinations"),
            )
