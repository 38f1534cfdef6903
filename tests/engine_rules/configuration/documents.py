"""Small documents, and the shortest ways to put them through the rules."""

from dataclasses import replace

import pytest

from engine_rules.activemq.configuration import RULES
from engine_rules.activemq.configuration.permitted import FIRST_LINE, KINDS, LDAP_MAP
from engine_rules.activemq.configuration.tree import CORE_NAMESPACE
from engine_rules.activemq.configuration.values import InvalidValue
from engine_rules.activemq.render_broker import render_broker_xml
from engine_rules.configuration import BadDocument, Surroundings
from engine_rules.rendering import Placement
from tests.broker_runtime.specs import make_spec

PEERS = ("a.example", "b.example", "127.0.0.1", "::1")
HERE = Surroundings("6.3.3", uses_ldap=False, may_reach=lambda host, port: host in PEERS)
GOOD_VALUES = (
    *("true", "5000", "1000", "5", "always", "zeros", "amqp", "bucket", "ou=a,dc=example"),
    *("(cn=Read)", "static:(ssl://127.0.0.1:1)"),
)
LDAP_BASES = 'queueSearchBase="ou=q" topicSearchBase="ou=t" tempSearchBase="ou=x"'
_WORKLOAD = make_spec().workload


def broker(inside="", attributes=""):
    return f'<broker xmlns="{CORE_NAMESPACE}" {attributes}>{inside}</broker>'


def nested(path, inside):
    for name in reversed(path.split("/")):
        inside = f"<{name}>{inside}</{name}>"
    return inside


def policies(entries):
    return nested("destinationPolicy/policyMap/policyEntries", entries)


def rights(entries, others=""):
    inside = nested("authorizationEntries", entries) + others
    return nested("plugins/authorizationPlugin/map/authorizationMap", inside)


def ldap_rights(attributes=LDAP_BASES):
    return nested("plugins/authorizationPlugin/map", f"<{LDAP_MAP} {attributes}/>")


def routes(inside):
    path = "destinationInterceptors/virtualDestinationInterceptor/virtualDestinations"
    return nested(path, inside)


def bridge(uri="static:(ssl://a.example:1)", attributes='userName="link"', inside=""):
    uri = uri.replace("&", "&amp;")
    connector = f'<networkConnector uri="{uri}" {attributes}>{inside}</networkConnector>'
    return nested("networkConnectors", connector)


def check(inside="", attributes="", **surroundings):
    return RULES.check(broker(inside, attributes).encode(), replace(HERE, **surroundings))


def refusal(data, **surroundings):
    with pytest.raises(BadDocument) as raised:
        RULES.check(data.encode() if isinstance(data, str) else data, replace(HERE, **surroundings))
    return raised.value


def rendered(runnable):
    workload = _WORKLOAD.model_copy(update={"configuration": runnable})
    return render_broker_xml(workload, Placement("b-1", "b-1-1", "127.0.0.1", 0))


def good_values(value_type):
    for value in GOOD_VALUES:
        try:
            value_type.parse(value)
        except InvalidValue:
            continue
        yield value


def attributes_of(kind, build):
    line = tuple(map(int, build.split(".")[:2]))
    return {n: t for n, t in KINDS[kind].attributes.items() if FIRST_LINE.get(n, ()) <= line}


def every_placement(build):
    """A document for each kind in each slot that may hold it, with all of its attributes."""

    def element(kind, filled):
        slots = KINDS[kind].slots
        needed = {n: element(slots[n].kinds[0], {}) for n in KINDS[kind].required if n in slots}
        values = {n: next(good_values(t)) for n, t in attributes_of(kind, build).items()}
        attributes = "".join(f' {name}="{value}"' for name, value in values.items())
        inside = "".join(nested(name, text) for name, text in (needed | filled).items())
        return f"<{kind}{attributes}>{inside}</{kind}>"

    paths = {"broker": []}
    waiting = ["broker"]
    for owner in waiting:
        for name, slot in KINDS[owner].slots.items():
            for kind in slot.kinds:
                path = [(owner, name), *paths[owner]]
                if kind not in paths:
                    paths[kind] = path
                    waiting.append(kind)
                text = element(kind, {})
                for outer, outer_slot in path:
                    text = element(outer, {outer_slot: text})
                yield kind, text
