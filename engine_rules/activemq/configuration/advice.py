"""Advice about settings that are permitted, and may hurt."""

import re
from collections.abc import Iterator
from itertools import islice

from engine_rules.activemq.configuration.destinations import (
    PolicyIndex,
    Target,
    declared_by_entry,
    targets_of,
)
from engine_rules.activemq.configuration.permitted_policies import TARGET
from engine_rules.activemq.configuration.sanitiser import Sanitised
from engine_rules.activemq.configuration.tree import Element
from engine_rules.activemq.configuration.values import size_in_bytes
from engine_rules.activemq.render_jvm import heap_bytes
from engine_rules.activemq.render_network import UNSAFE_BRIDGE_SETTINGS
from engine_rules.configuration import Advice

MAX_ADVICE_PER_TOPIC = 20

_MIB = 1024 * 1024
_DEFAULT_HEAP_PERCENT = 70
_WIPING = (  # attribute, value, the setting's name, its effect
    ("deleteAllMessagesOnStartup", "true", "deleteAllMessagesOnStartup", "empties the store"),
    ("persistent", "false", "persistent=false", "loses every message"),
)
# Every OpenWire client subscribes to these as it connects.
_CLIENT_ADVISORIES = [
    Target("topic", ("ActiveMQ", "Advisory", name)) for name in ("TempQueue", "TempTopic")
]
_CONSOLE_GROUP = "activemq-webconsole"

_Declared = dict[Element, dict[Target, int]]


def wiping_settings(broker: Element) -> tuple[str, ...]:
    return tuple(name for key, value, name, _ in _WIPING if broker.attributes.get(key) == value)


def advise(sanitised: Sanitised, memory_bytes: int | None) -> tuple[Advice, ...]:
    broker = sanitised.broker
    policies = PolicyIndex(broker)
    declared = declared_by_entry(broker, policies)
    topics = (
        _wiping(broker),
        _durability(broker),
        _memory(broker, policies, declared, memory_bytes),
        _cursors(policies),
        _advisory_rights(broker),
        _shadowed_policies(policies),
        _several_targets(broker),
        _idle_clean_up(broker, policies, declared),
        _virtual_topics(broker),
        _bridges(broker),
        _unsafe_bridge_settings(broker),
        _merged_lists(sanitised.merged),
    )
    found = [advice for topic in topics for advice in islice(topic, MAX_ADVICE_PER_TOPIC)]
    return tuple(sorted(found, key=lambda advice: advice.line))


def _wiping(broker: Element) -> Iterator[Advice]:
    for attribute, value, _, effect in _WIPING:
        if broker.attributes.get(attribute) == value:
            yield Advice(
                "wipes-messages",
                broker.line_of(attribute),
                f'{attribute}="{value}" {effect} at each restart. On a broker that holds '
                "messages, it waits for the owner's consent.",
            )


def _durability(broker: Element) -> Iterator[Advice]:
    for store in broker.at("persistenceAdapter/kahaDB"):
        for attribute in ("journalDiskSyncStrategy", "enableJournalDiskSyncs"):
            if (value := store.attributes.get(attribute)) in ("periodic", "never", "false"):
                yield Advice(
                    "weak-fsync",
                    store.line_of(attribute),
                    f'With {attribute}="{value}", a send is acknowledged before it is on disk, '
                    "so a power cut loses messages.",
                )
    for plugin in broker.at("plugins/forcePersistencyModeBrokerPlugin"):
        if plugin.attributes.get("persistenceFlag") != "true":
            yield Advice(
                "forced-non-persistent",
                plugin.line,
                'Without persistenceFlag="true", this plugin makes every message non-persistent, '
                "so a restart loses them.",
            )
    for plugin in broker.at("plugins/discardingDLQBrokerPlugin"):
        if "dropOnly" in plugin.attributes and plugin.attributes.get("dropAll") != "false":
            yield Advice(
                "drops-all-dead-letters",
                plugin.line,
                'dropOnly has no effect without dropAll="false": every dead letter is discarded.',
            )


def _memory(
    broker: Element, policies: PolicyIndex, declared: _Declared, memory_bytes: int | None
) -> Iterator[Advice]:
    if memory_bytes is None:
        return
    percent = _DEFAULT_HEAP_PERCENT
    for usage in broker.at("systemUsage/systemUsage/memoryUsage/memoryUsage"):
        percent = int(usage.attributes.get("percentOfJvmHeap", 0)) or percent
    available = heap_bytes(memory_bytes) * percent // 100
    claims = {
        entry: size_in_bytes(entry.attributes["memoryLimit"])
        * max(1, len(targets_of(entry)), len(declared.get(entry, ())))
        for entry in policies.listed + policies.defaults
        if "memoryLimit" in entry.attributes
    }
    if (total := sum(claims.values())) > available:
        yield Advice(
            "memory-overcommitted",
            max(claims, key=claims.__getitem__).line_of("memoryLimit"),
            f"The memory limits add up to at least {total // _MIB:,} MB, as each applies to every "
            f"destination that it matches, and the broker has {available // _MIB:,} MB for "
            "messages. Full destinations would block the producers of all the others.",
        )


def _cursors(policies: PolicyIndex) -> Iterator[Advice]:
    for entry in policies.listed + policies.defaults:
        in_memory = [cursor for cursor in entry.at("*/*") if cursor.name.startswith("vm")]
        if in_memory and entry.attributes.get("producerFlowControl") == "false":
            yield Advice(
                "unbounded-memory-cursor",
                in_memory[0].line,
                f"<{in_memory[0].name}> keeps a whole backlog in memory, and with "
                'producerFlowControl="false" one destination can take all that the broker has.',
            )


def _groups(entry: Element, right: str) -> set[str]:
    return {group.strip() for group in entry.attributes.get(right, "").split(",")} - {""}


def _advisory_rights(broker: Element) -> Iterator[Advice]:
    for rights in broker.at("plugins/authorizationPlugin/map/authorizationMap"):
        listed, defaults = rights.at("authorizationEntries/*"), rights.at("defaultEntry/*")
        holders = []
        for topic in _CLIENT_ADVISORIES:
            entries = defaults + [e for e in listed if any(t.covers(topic) for t in targets_of(e))]
            for right in ("read", "admin"):
                holders.append({group for entry in entries for group in _groups(entry, right)})
        users = {g for entry in listed for r in ("read", "write") for g in _groups(entry, r)}
        left_out = {g for g in users if any(g not in h and "*" not in h for h in holders)}
        left_out -= {_CONSOLE_GROUP, "*"}
        remedy = 'Give them read, write and admin on topic="ActiveMQ.Advisory.>".'
        if not all(holders):
            yield Advice(
                "advisories-forgotten",
                rights.line,
                "No group may both create and read the advisory topics, so OpenWire clients "
                f"are refused as they connect. {remedy}",
            )
        elif left_out:
            names = ", ".join(group[:100] for group in sorted(left_out)[:5])
            yield Advice(
                "advisories-partial",
                rights.line,
                f"OpenWire clients whose users are only in {names} lack rights to the advisory "
                f"topics, and can be refused as they connect. {remedy}",
            )


def _shadowed_policies(policies: PolicyIndex) -> Iterator[Advice]:
    for target, (first, *others) in policies.by_target.items():
        for entry in others:
            yield Advice(
                "shadowed-policy",
                entry.line,
                f"Line {first.line} also has an entry for {target}. ActiveMQ uses only one of "
                "them, so put all the settings in one.",
            )


def _several_targets(broker: Element) -> Iterator[Advice]:
    for entry in broker.walk():
        count = len(entry.attributes.keys() & TARGET.keys()) + len(entry.at("destination"))
        if count > 1:
            yield Advice(
                "several-targets",
                entry.line,
                f"<{entry.name}> takes one destination, so this one applies only to "
                f"{', '.join(map(str, targets_of(entry)[:3]))}. Write one element for each.",
            )


def _idle_clean_up(broker: Element, policies: PolicyIndex, declared: _Declared) -> Iterator[Advice]:
    runs = int(broker.attributes.get("schedulePeriodForDestinationPurge", 0)) > 0
    for entry in policies.listed + policies.defaults:
        if entry.attributes.get("gcInactiveDestinations") != "true":
            continue
        if not runs:
            yield Advice(
                "clean-up-never-runs",
                entry.line_of("gcInactiveDestinations"),
                "gcInactiveDestinations has no effect without schedulePeriodForDestinationPurge "
                "on <broker>.",
            )
        elif entry in declared:
            (first, line), *others = declared[entry].items()
            subject = f"{first} and {len(others)} more are" if others else f"{first} is"
            yield Advice(
                "declared-destination-removed",
                line,
                f"The {subject} declared, but removed when empty and idle, by "
                f"gcInactiveDestinations in line {entry.line}. An entry of its own keeps a "
                "destination.",
            )


def _virtual_topics(broker: Element) -> Iterator[Advice]:
    if broker.attributes.get("useVirtualTopics") == "false":
        return
    for interceptors in broker.at("destinationInterceptors"):
        if not interceptors.at("*/virtualDestinations/virtualTopic"):
            yield Advice(
                "virtual-topics-off",
                interceptors.line,
                "<destinationInterceptors> replaces the built-in rule for VirtualTopic.>. If you "
                'use it, add <virtualTopic name="VirtualTopic.>"/> to <virtualDestinations>.',
            )


def _bridges(broker: Element) -> Iterator[Advice]:
    for bridge in broker.at("networkConnectors/networkConnector"):
        settings = bridge.attributes
        if "userName" not in settings:
            yield Advice(
                "bridge-without-user",
                bridge.line,
                "A bridge logs in to both brokers, so it needs a userName that both know.",
            )
        if any(sign in settings["uri"] for sign in ("tcp://", "nio://", "verifyHostName=false")):
            yield Advice(
                "bridge-unprotected",
                bridge.line_of("uri"),
                "This bridge sends its password and messages in the clear, or to a peer whose "
                "name it does not check. Use ssl:// and leave verifyHostName on.",
            )
        hops = settings.get("networkTTL")
        if hops and any(settings.get(name, hops) != hops for name in ("messageTTL", "consumerTTL")):
            yield Advice(
                "ttl-overridden",
                bridge.line_of("networkTTL"),
                "networkTTL only stands in for a missing consumerTTL; give either it or "
                "consumerTTL and messageTTL.",
            )
        if broker.attributes.get("advisorySupport") == "false" and not bridge.at(
            "staticallyIncludedDestinations"
        ):
            yield Advice(
                "bridge-without-advisories",
                bridge.line,
                'Bridges learn of consumers through advisories, which advisorySupport="false" '
                "turns off. Turn them on, or list <staticallyIncludedDestinations>.",
            )


def _unsafe_bridge_settings(broker: Element) -> Iterator[Advice]:
    for connector in broker.at("networkConnectors/*") + broker.at("transportConnectors/*"):
        for name in UNSAFE_BRIDGE_SETTINGS:
            if connector.attributes.get(name) == "true":
                yield Advice(
                    "bridge-setting-ignored",
                    connector.line_of(name),
                    f"{name} stays off, because it can lose or strand messages. A topic's message "
                    "reaches each subscriber once without it.",
                )
        if re.search(r"failover:\([^()]*\)\?[^(),]*maxReconnectAttempts=(?!0\b)", _uri(connector)):
            yield Advice(
                "bridge-setting-ignored",
                connector.line_of("uri"),
                "Inside failover:, maxReconnectAttempts stays 0, because that transport would send "
                "messages twice unflagged. The connector reconnects by itself.",
            )


def _uri(connector: Element) -> str:
    return connector.attributes.get("uri", "")


def _merged_lists(merged: list[Element]) -> Iterator[Advice]:
    for element in merged:
        yield Advice(
            "lists-merged",
            element.line,
            f"<{element.name}> is given more than once. Here all of them apply, where ActiveMQ "
            "by itself would use only the last.",
        )
