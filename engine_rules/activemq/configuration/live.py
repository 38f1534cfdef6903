"""Which of a change can be made in a running broker."""

from collections.abc import Iterator

from engine_rules.activemq.configuration.checking import require_broker
from engine_rules.activemq.configuration.destinations import PolicyIndex, Target, narrowest
from engine_rules.activemq.configuration.permitted_policies import (
    LIVE_POLICY_ATTRIBUTES,
    TARGET_AIM,
)
from engine_rules.activemq.configuration.reading import read_text
from engine_rules.activemq.configuration.tree import Element, write_document, write_elements
from engine_rules.configuration import LivePlan

_AUTHORIZATION = "authorizationPlugin"
_POLICY = "destinationPolicy"
_LIVE_IN_ENTRY = {*LIVE_POLICY_ATTRIBUTES, *TARGET_AIM, "deadLetterStrategy"}
_MAX_COMPARISONS = 200_000
_IN_WORDS = {
    "destinationInterceptors": "virtual, composite and mirrored destinations",
    "destinations": "the declared destinations",
    "networkConnectors": "network connectors",
    "persistenceAdapter": "the store's settings",
    "systemUsage": "the broker's memory settings",
    "transportConnectors": "the listeners' settings",
}

_Fixed = frozenset[tuple[str, str]]  # those settings of an entry that only a start can apply


def plan_live(current: str, wanted: str) -> LivePlan:
    running, goal = read_text(current), read_text(wanted)
    require_broker(running)
    require_broker(goal)
    applied, needs_restart = [], []

    if _rights_can_change(running, goal):
        _set_slot(running, "plugins", _plugins_with_new_rights(running, goal))
        applied.append("permissions")
    if _differs(running, goal, _POLICY):
        if fixed := _changed_fixed_settings(PolicyIndex(running), PolicyIndex(goal)):
            needs_restart += [f"{name} in the destination policies" for name in fixed]
        else:
            _set_slot(running, _POLICY, goal.at(f"{_POLICY}/*"))
            applied.append("destination policies")

    needs_restart += _other_differences(running, goal)
    if not needs_restart:
        return LivePlan(wanted, tuple(applied), ())
    return LivePlan(
        write_document(running) if applied else current, tuple(applied), tuple(needs_restart)
    )


def _differs(running: Element, goal: Element, path: str) -> bool:
    return write_elements(running.at(path)) != write_elements(goal.at(path))


def _set_slot(broker: Element, name: str, members: list[Element]) -> None:
    slots = [slot for slot in broker.children if slot.name != name]
    if members:
        slots.append(Element(name, children=members))
    broker.children = sorted(slots, key=lambda slot: slot.name)


def _rights_can_change(running: Element, goal: Element) -> bool:
    path = f"plugins/{_AUTHORIZATION}"
    return _differs(running, goal, path) and all(
        len(broker.at(path)) == len(broker.at(f"{path}/map/authorizationMap"))
        for broker in (running, goal)
    )


def _plugins_with_new_rights(running: Element, goal: Element) -> list[Element]:
    plugins = [plugin for plugin in running.at("plugins/*") if plugin.name != _AUTHORIZATION]
    for position, plugin in enumerate(goal.at("plugins/*")):
        if plugin.name == _AUTHORIZATION:
            plugins.insert(position, plugin)
    return plugins


def _other_differences(running: Element, goal: Element) -> Iterator[str]:
    for name in sorted({name for name, _ in running.attributes.items() ^ goal.attributes.items()}):
        yield f"the broker's setting {name}"
    for name in sorted({slot.name for slot in running.children + goal.children} - {_POLICY}):
        if not _differs(running, goal, name):
            continue
        if name != "plugins":
            yield _IN_WORDS.get(name, name)
            continue
        plugins = sorted({plugin.name for plugin in running.at("plugins/*") + goal.at("plugins/*")})
        changed = [plugin for plugin in plugins if _differs(running, goal, f"plugins/{plugin}")]
        for plugin in changed:
            yield (
                "permissions that come from LDAP"
                if plugin == _AUTHORIZATION
                else f"the plugin {plugin}"
            )
        if not changed:
            yield "the order of the plugins"


def _fixed(entries: list[Element]) -> _Fixed:
    settings = [
        setting
        for entry in entries
        for setting in (
            *entry.attributes.items(),
            *((slot.name, write_elements([slot])) for slot in entry.children),
        )
    ]
    return frozenset(setting for setting in settings if setting[0] not in _LIVE_IN_ENTRY)


def _changed_fixed_settings(before: PolicyIndex, after: PolicyIndex) -> list[str]:
    """Entries do not inherit, so a new one also takes away what a wider one gave."""
    changed = set(_fixed(before.defaults) ^ _fixed(after.defaults))
    for mine, theirs in ((before, after), (after, before)):
        their_settings = {target: _fixed(entries) for target, entries in theirs.by_target.items()}
        their_default = _fixed(theirs.defaults)
        wild = [target for target in their_settings if target.is_wild]
        unmatched = mine.by_target.keys() - their_settings.keys()
        too_many = len(unmatched) * len(wild) > _MAX_COMPARISONS
        all_of_theirs = [their_default, *their_settings.values()]
        in_any = frozenset().union(*all_of_theirs)
        in_all = their_default.intersection(*all_of_theirs)
        for target, entries in mine.by_target.items():
            settings = _fixed(entries)
            if target in their_settings:
                changed |= settings ^ their_settings[target]
            elif too_many:  # suppose that it takes the place of every other entry
                changed |= settings - in_all
                in_any, missing = in_any & settings, in_any - settings
                changed |= missing
            else:
                for rival in _rivals(target, wild):
                    changed |= settings ^ (their_settings[rival] if rival else their_default)
    return sorted({name for name, _ in changed})


def _rivals(target: Target, wild: list[Target]) -> list[Target | None]:
    """The entries that `target` takes destinations from. None is the default entry."""
    overlapping = [other for other in wild if other.overlaps(target) and not target.covers(other)]
    covering = [other for other in overlapping if other.covers(target)]
    if not covering:
        return [*overlapping, None]
    nearest = narrowest(covering)
    return [other for other in overlapping if other == nearest or not other.covers(nearest)]
