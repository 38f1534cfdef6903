"""A self-hosted activemq.xml, made into a configuration with an account of every line."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from engine_rules.activemq.configuration.advice import advise
from engine_rules.activemq.configuration.checking import require_broker
from engine_rules.activemq.configuration.import_logins import (
    GROUPS_FILE,
    LOGIN_PLUGINS,
    USERS_FILE,
    Files,
    describe_logins,
    find_users,
)
from engine_rules.activemq.configuration.java_properties import (
    is_encrypted,
    read_properties,
    resolve,
)
from engine_rules.activemq.configuration.platform_parts import MANAGED_ATTRIBUTES, MANAGED_ELEMENTS
from engine_rules.activemq.configuration.reading import read_file
from engine_rules.activemq.configuration.sanitiser import Sanitised, sanitise
from engine_rules.activemq.configuration.start_conditions import refuse_if_unstartable
from engine_rules.activemq.configuration.tree import Element, write_document
from engine_rules.configuration import (
    MAX_DOCUMENT_BYTES,
    BadDocument,
    Fate,
    Imported,
    ImportedLine,
    Surroundings,
)

MAX_LINES = 2000

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_SECRET_KEY = re.compile(r"passw|pwd|secret|(?<![a-z])pass(?![a-z])", re.IGNORECASE)
_PROTOCOLS = {
    **dict.fromkeys(("tcp", "ssl", "nio", "auto"), "openwire"),
    **dict.fromkeys(("ws", "wss"), "websocket"),
    **{name: name for name in ("amqp", "stomp", "mqtt")},
}


def import_server_file(
    data: bytes, beside: Mapping[str, bytes], surroundings: Surroundings
) -> Imported:
    source = read_file(data)
    broker = _find_broker(source.root)
    files = {name: read_properties(name, beside[name]) for name in sorted(beside)}
    _resolve_placeholders(broker, files, source.utf8.decode())
    users = find_users(broker, files)
    lines = [
        *_describe_neighbours(source.root, broker),
        *describe_logins(broker, files, surroundings.uses_ldap),
        *_take_out_listeners(broker),
        *_take_out_managed(broker),
    ]
    sanitised = sanitise(broker, surroundings)
    refuse_if_unstartable(sanitised.broker)
    lines += _describe_settings(sanitised, surroundings)
    document = (_DECLARATION + write_document(sanitised.broker)).encode()
    if len(document) > MAX_DOCUMENT_BYTES:
        raise BadDocument(f"the configuration would have more than {MAX_DOCUMENT_BYTES:,} bytes")
    return Imported(document, _bounded(lines), users)


def _find_broker(root: Element) -> Element:
    if root.name != "beans":
        require_broker(root)
        return root
    brokers = [element for element in root.walk() if element.name == "broker"]
    if not brokers:
        raise BadDocument("<beans> holds no <broker>", root.line)
    if len(brokers) > 1:
        raise BadDocument("this is a second <broker>; import one at a time", brokers[1].line)
    require_broker(brokers[0])
    return brokers[0]


def _resolve_placeholders(broker: Element, files: Files, text: str) -> None:
    properties: dict[str, str] = {}
    for name in sorted(files, key=text.rfind):  # as in Spring, the last that is named wins
        if name not in (USERS_FILE, GROUPS_FILE) or name in text:
            properties |= files[name]
    public = {
        key: value
        for key, value in properties.items()
        if not _SECRET_KEY.search(key) and not is_encrypted(value)
    }
    growth = 0
    for element in broker.walk():
        for name, value in element.attributes.items():
            if "${" in value:
                resolved = resolve(value, properties if name == "password" else public)
                element.attributes[name] = resolved
                growth += len(resolved)
        if growth > MAX_DOCUMENT_BYTES:
            raise BadDocument("the ${placeholders} make the file too large", element.line)


def _describe_neighbours(root: Element, broker: Element) -> Iterator[ImportedLine]:
    for element in () if root is broker else root.children:
        if broker in element.walk():
            continue
        named = " ".join(element.attributes.get(key, "") for key in ("class", "resource")).lower()
        if "jetty" in named:
            fate, message = (
                Fate.MANAGED,
                "The platform has an API of its own, and starts no web console.",
            )
        elif "placeholder" in named or "placeholder" in element.name:
            fate = Fate.MANAGED
            message = "Values from the properties files beside this one are written in."
        elif "datasource" in named:
            fate, message = Fate.MANAGED, MANAGED_ELEMENTS["jdbcPersistenceAdapter"]
        elif element.name == "import":
            fate, message = Fate.DROPPED, "Other files are not read; what it sets up will not run."
        else:
            fate, message = Fate.DROPPED, "Only <broker> is used; Java objects beside it never run."
        yield ImportedLine(element.line, element.name, fate, message)


def _take_out_listeners(broker: Element) -> Iterator[ImportedLine]:
    """A listener that has other settings stays, under the name of its protocol."""
    for holder in broker.at("transportConnectors"):
        staying = []
        for connector in holder.children:
            uri = connector.attributes.get("uri")
            if uri is None or connector.name != "transportConnector":
                staying.append(connector)
                continue
            protocol = _PROTOCOLS.get(re.split(r"[+:]", uri.strip().lower())[0])
            yield from _describe_listener(connector, protocol, uri)
            if protocol and (connector.children or connector.attributes.keys() - {"name", "uri"}):
                connector.attributes["name"] = protocol
                del connector.attributes["uri"]
                staying.append(connector)
        holder.children = staying


def _describe_listener(
    connector: Element, protocol: str | None, uri: str
) -> Iterator[ImportedLine]:
    if protocol is None:
        message = "Only OpenWire, AMQP, STOMP, MQTT and WebSocket are served."
        yield ImportedLine(connector.line, connector.name, Fate.DROPPED, message)
        return
    message = f"The platform opens the {protocol} listener, with its own port, TLS and limits."
    yield ImportedLine(connector.line, connector.name, Fate.MANAGED, message)
    if "clientauth=true" in uri.lower():
        message = "Client certificates are no longer asked for; clients log in with a password."
        yield ImportedLine(connector.line_of("uri"), "needClientAuth", Fate.DROPPED, message)


def _take_out_managed(broker: Element) -> Iterator[ImportedLine]:
    for element in broker.walk():
        for name, message in MANAGED_ATTRIBUTES.get(element.name, {}).items():
            if element.attributes.pop(name, None) is not None:
                yield ImportedLine(element.line_of(name), name, Fate.MANAGED, message)
        staying = []
        for child in element.children:
            if child.name in LOGIN_PLUGINS and element.name == "plugins":
                continue  # described with the logins
            if child.name in MANAGED_ELEMENTS:
                message = MANAGED_ELEMENTS[child.name]
                yield ImportedLine(child.line, child.name, Fate.MANAGED, message)
            else:
                staying.append(child)
        element.children = staying


def _describe_settings(sanitised: Sanitised, surroundings: Surroundings) -> Iterator[ImportedLine]:
    for removal in sanitised.removals:
        subject = removal.attribute or removal.element
        yield ImportedLine(removal.line, subject, Fate.DROPPED, removal.message)
    broker = sanitised.broker
    for name in broker.attributes:
        yield ImportedLine(broker.line_of(name), name, Fate.KEPT, "Kept.")
    for element in _objects_below(broker):
        settings = ", ".join(element.attributes)
        message = f"Kept, with {settings}." if settings else "Kept."
        yield ImportedLine(element.line, element.name, Fate.KEPT, message)
    for advice in advise(sanitised, surroundings.memory_bytes):
        yield ImportedLine(advice.line, advice.code, Fate.KEPT, advice.message)


def _objects_below(element: Element) -> Iterator[Element]:
    for member in element.at("*/*"):
        yield member
        yield from _objects_below(member)


def _bounded(lines: list[ImportedLine]) -> tuple[ImportedLine, ...]:
    if len(lines) > MAX_LINES:
        surplus = len(lines) - MAX_LINES
        by_importance = [Fate.DROPPED, Fate.MANAGED, Fate.KEPT]
        *lines, last = sorted(lines, key=lambda line: by_importance.index(line.fate))[:MAX_LINES]
        more = f"{surplus:,} more parts are not listed."
        lines.append(replace(last, message=f"{last.message} {more}"))
    return tuple(sorted(lines, key=lambda line: line.line))
