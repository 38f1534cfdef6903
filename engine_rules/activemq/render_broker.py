"""activemq.xml: the tenant's sanitised <broker>, with the platform's parts laid over it."""

import ipaddress
import re
from urllib.parse import urlencode

from lxml import etree

from contracts.specs import Limits, Listener, Workload
from engine_rules.rendering import Placement

JOURNAL_DIRECTORY = "store/kahadb"
SCHEDULER_DIRECTORY = "store/scheduler"
WORK_DIRECTORY = "work"
MAX_FRAME_BYTES = 100 * 1024 * 1024

_CORE = "http://activemq.apache.org/schema/core"
_BEANS = "http://www.springframework.org/schema/beans"
_MIB = 1024 * 1024
_SAFE_NAME = re.compile(r"[A-Za-z0-9-]{1,64}")

# Blocking transports: they answer sooner than NIO's, a blocked producer cannot starve a shared
# pool, and a thread for each allowed connection fits beside the heap of the smallest size.
_SCHEMES = {  # plain, TLS
    "openwire": ("tcp", "ssl"),
    "amqp": ("amqp", "amqp+ssl"),
    "stomp": ("stomp", "stomp+ssl"),
    "mqtt": ("mqtt", "mqtt+ssl"),
    "websocket": ("ws", "wss"),
}

Element = etree._Element


class Unrenderable(ValueError):
    """The workload is not one that the controller should have sent."""


def render_broker_xml(workload: Workload, placement: Placement) -> str:
    if not _SAFE_NAME.fullmatch(placement.broker_id):
        raise Unrenderable("the broker's id has characters other than letters, digits and -")
    broker = _parse(workload.configuration)
    broker.attrib.update(
        {
            "brokerName": placement.broker_id,  # never its name, which the tenant chose
            "dataDirectory": WORK_DIRECTORY,
            "tmpDataDirectory": f"{WORK_DIRECTORY}/temp-store",
            "schedulerDirectory": SCHEDULER_DIRECTORY,
            "persistent": "true",
            "useJmx": "true",
            "populateUserNameInMBeans": "true",
            "start": "false",  # the launcher adds TLS and logins first, and owns the shutdown
            "useShutdownHook": "false",
        }
    )
    _part(broker, "managementContext", "managementContext").set("createConnector", "false")
    _set_store(broker, workload.limits)
    _set_connectors(broker, workload, placement.listen_address)
    beans = etree.Element(f"{{{_BEANS}}}beans", nsmap={None: _BEANS})
    beans.append(broker)
    etree.indent(beans)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{etree.tostring(beans, encoding="unicode")}\n'


def _parse(configuration: str) -> Element:
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True
    )
    try:
        broker = etree.fromstring(configuration.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise Unrenderable(f"the configuration is not XML: {error.msg}") from None
    if broker.tag != _tag("broker") or broker.getroottree().docinfo.doctype:
        raise Unrenderable("the configuration is not a plain <broker> in ActiveMQ's namespace")
    # The sanitiser has seen to this. Spring would run it as code, so it is checked twice.
    if "#{" in etree.tostring(broker, encoding="unicode"):
        raise Unrenderable("the configuration holds a Spring expression")
    return broker


def _set_store(broker: Element, limits: Limits) -> None:
    kahadb = _part(broker, "persistenceAdapter", "kahaDB")
    kahadb.set("directory", JOURNAL_DIRECTORY)
    # Space comes back a whole file at a time, so a small store needs small files.
    file_bytes = min(32 * _MIB, max(_MIB, limits.store_bytes // 16))
    kahadb.set("journalMaxFileLength", str(file_bytes))

    usage = _part(broker, "systemUsage", "systemUsage")
    for name, attribute, value in (
        ("memoryUsage", "percentOfJvmHeap", 70),
        ("storeUsage", "limit", limits.store_bytes),
        ("tempUsage", "limit", limits.temp_bytes),
        ("jobSchedulerUsage", "limit", limits.temp_bytes),
    ):
        element = _part(usage, name, name)
        element.attrib.clear()
        element.set(attribute, str(value))


def _set_connectors(broker: Element, workload: Workload, listen_address: str) -> None:
    connectors = _part(broker, "transportConnectors")
    # As on Amazon, the tenant tunes a protocol through a connector of that name.
    tuning = {connector.get("name"): dict(connector.attrib) for connector in connectors}
    connectors.clear()
    for listener in workload.listeners:
        connector = etree.SubElement(
            connectors, _tag("transportConnector"), tuning.get(listener.protocol, {})
        )
        # The launcher counts connections by the part before the hyphen.
        connector.set("name", f"{listener.protocol}-{'tls' if listener.tls else 'plain'}")
        connector.set("uri", _uri(listener, listen_address, workload.limits.connections))


def _uri(listener: Listener, listen_address: str, connections: int) -> str:
    if listener.protocol not in _SCHEMES:
        raise Unrenderable(f"ActiveMQ has no protocol {listener.protocol!r}")
    options: dict[str, int | str] = {"wireFormat.maxFrameSize": MAX_FRAME_BYTES}
    if listener.protocol == "websocket":
        options["websocket.maxTextMessageSize"] = MAX_FRAME_BYTES
        options["websocket.maxBinaryMessageSize"] = MAX_FRAME_BYTES
    else:
        # The real limit is applied at login. This one bounds sockets that never log in, and
        # leaves room for the probe and for clients that are being told why they are refused.
        options["maximumConnections"] = connections + max(32, connections // 4)
        options["transport.tcpNoDelay"] = "true"
    address = ipaddress.ip_address(listen_address)
    host = f"[{address}]" if address.version == 6 else str(address)
    scheme = _SCHEMES[listener.protocol][listener.tls]
    return f"{scheme}://{host}:{listener.port}?{urlencode(options)}"


def _part(parent: Element, *path: str) -> Element:
    """The element at `path`, made if the tenant has none."""
    for name in path:
        found = parent.findall(_tag(name))
        for repeat in found[1:]:  # Spring would let a later one undo what is set on the first
            parent.remove(repeat)
        parent = found[0] if found else etree.SubElement(parent, _tag(name))
    return parent


def _tag(name: str) -> str:
    return f"{{{_CORE}}}{name}"
