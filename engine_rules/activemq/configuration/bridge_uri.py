"""A network connector's `uri`, taken apart and built again from the parts that are understood."""

import ipaddress
import re
from collections.abc import Mapping

from engine_rules.activemq.configuration.values import (
    COUNT,
    INT,
    STRICT_FLAG,
    InvalidValue,
    ValueType,
    one_of,
    whole,
)

MAX_PEERS = 16

_FORMS = "must be static:(ssl://host:port,...) or masterslave:(ssl://host:port,ssl://host:port)"
_GROUP = re.compile(r"(static|masterslave|failover):(?://)?(?:\((.*)\)(?:\?([^()]*))?|([^(].*))")
_PEER = re.compile(r"(ssl|tcp|nio|nio\+ssl)://([\w.-]+|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})", re.ASCII)
_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
# A last label that starts with a digit could be an address that resolvers read differently.
_HOST_NAME = re.compile(rf"({_LABEL}\.)*(?=[a-z]){_LABEL}")
_RETRY_OPTIONS = {
    "initialReconnectDelay": COUNT,
    "maxReconnectDelay": COUNT,
    "maxReconnectAttempts": INT,
    "useExponentialBackOff": STRICT_FLAG,
}
_STATIC_OPTIONS = {**_RETRY_OPTIONS, "backOffMultiplier": COUNT, "minConnectTime": COUNT}
# Left on, these let a peer send the bridge to any URI, past the operator's allow-list.
_NO_REDIRECTS = {"reconnectSupported": "false", "updateURIsSupported": "false"}
_FAILOVER_OPTIONS = {
    **_RETRY_OPTIONS,
    **dict.fromkeys(_NO_REDIRECTS, one_of("false")),
    "priorityBackup": STRICT_FLAG,
    "randomize": STRICT_FLAG,
    "startupMaxReconnectAttempts": INT,
    "timeout": INT,
}
_MASTER_SLAVE = {"maxReconnectAttempts": "0", "randomize": "false"}  # as ActiveMQ defines it
_PEER_OPTIONS = {
    "connectionTimeout": COUNT,
    "ioBufferSize": whole(1, 2**24),
    "keepAlive": STRICT_FLAG,
    "socket.verifyHostName": STRICT_FLAG,
    "socketBufferSize": whole(1, 2**24),
    "soTimeout": COUNT,
    "soWriteTimeout": COUNT,
    "tcpNoDelay": STRICT_FLAG,
    "verifyHostName": STRICT_FLAG,
    "wireFormat.cacheEnabled": STRICT_FLAG,
    "wireFormat.maxFrameSize": COUNT,
    "wireFormat.maxInactivityDuration": COUNT,
    "wireFormat.maxInactivityDurationInitalDelay": COUNT,
    "wireFormat.tightEncodingEnabled": STRICT_FLAG,
}


def peers_of(rebuilt_uri: str) -> list[tuple[str, int]]:
    return [(host.strip("[]"), int(port)) for _, host, port in _PEER.findall(rebuilt_uri)]


def _rebuild(uri: str) -> str:
    scheme, members, query = _group(re.sub(r" *+([(),]) *+", r"\1", re.sub(" +", " ", uri)))
    if scheme == "static":
        services = [_service(member) for member in members]
    elif scheme == "masterslave":
        services = [_failover(members, _MASTER_SLAVE)]
    else:
        raise InvalidValue(_FORMS)
    rebuilt = f"static:({','.join(services)}){_query(_options(query, _STATIC_OPTIONS))}"
    if len(peers_of(rebuilt)) > MAX_PEERS:
        raise InvalidValue(f"names more than {MAX_PEERS} peers")
    return rebuilt


def _group(text: str) -> tuple[str, list[str], str]:
    group = _GROUP.fullmatch(text)
    if not group:
        raise InvalidValue(_FORMS)
    inside = group[2] or group[4] or ""
    members, start, depth = [], 0, 0
    for position, character in enumerate(inside):
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            members.append(inside[start:position])
            start = position + 1
    return group[1], [*members, inside[start:]], group[3] or ""


def _service(text: str) -> str:
    if not text.startswith("failover:"):
        return _peer(text)
    _, members, query = _group(text)
    return _failover(members, _options(query, _FAILOVER_OPTIONS))


def _failover(members: list[str], options: Mapping[str, str]) -> str:
    return f"failover:({','.join(map(_peer, members))}){_query({**options, **_NO_REDIRECTS})}"


def _peer(text: str) -> str:
    address, _, query = text.partition("?")
    peer = _PEER.fullmatch(address)
    if not peer or not 0 < int(peer[3]) < 2**16:
        raise InvalidValue("must give each peer as ssl://host:port (or tcp, nio, nio+ssl)")
    options = _query(_options(query, _PEER_OPTIONS))
    return f"{peer[1]}://{_host(peer[2].lower())}:{int(peer[3])}{options}"


def _host(host: str) -> str:
    if len(host) <= 253 and _HOST_NAME.fullmatch(host):
        return host
    try:
        if host.startswith("["):
            return f"[{ipaddress.IPv6Address(host[1:-1])}]"
        return str(ipaddress.IPv4Address(host))
    except ValueError:
        raise InvalidValue("names a peer that is neither a host name nor an address") from None


def _options(query: str, permitted: Mapping[str, ValueType]) -> dict[str, str]:
    options = {}
    for option in query.split("&") if query else ():
        name, _, value = option.partition("=")
        if name not in permitted:
            raise InvalidValue(f"has an option other than {', '.join(sorted(permitted))}")
        try:
            options[name] = permitted[name].parse(value)
        except InvalidValue as problem:
            raise InvalidValue(f"has the option {name}, which {problem}") from None
    return options


def _query(options: Mapping[str, str]) -> str:
    query = "&".join(f"{name}={value}" for name, value in sorted(options.items()))
    return f"?{query}" if query else ""


BRIDGE_URI = ValueType(_rebuild, "URI")
