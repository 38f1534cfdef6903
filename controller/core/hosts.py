"""The operator's allow-list of hosts that a tenant's broker may connect to."""

import ipaddress
import re
from dataclasses import dataclass

from controller.core.schemas import check_host_name

_WITH_PORT = re.compile(r"(?:\[(?P<bracketed>[^\]]+)\]|(?P<bare>[^:]+))(?::(?P<port>[0-9]{1,5}))?")


def split_port(text: str) -> tuple[str, int | None]:
    """HOST, HOST:PORT, [IPV6]:PORT or a bare IPv6 address."""
    match = _WITH_PORT.fullmatch(text)
    if match is None:
        return text, None
    if match["port"] and not 1 <= int(match["port"]) <= 65535:
        raise ValueError(f"the port of {text!r} must be from 1 to 65535")
    return match["bracketed"] or match["bare"], int(match["port"]) if match["port"] else None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class HostPattern:
    """A name, `*.domain`, an address or a network; with a port, or for any."""

    host: str | ipaddress.IPv4Network | ipaddress.IPv6Network
    port: int | None

    @classmethod
    def parse(cls, text: str) -> "HostPattern":
        host, port = split_port(text)
        try:
            return cls(ipaddress.ip_network(host), port)
        except ValueError:
            check_host_name(host.removeprefix("*."))
            return cls(host.lower(), port)

    def matches(self, host: str, port: int) -> bool:
        """No name is resolved, so a network matches only addresses that are written out."""
        if self.port not in (None, port):
            return False
        if isinstance(self.host, str):
            wild = self.host.startswith("*.") and host.lower().endswith(self.host[1:])
            return wild or host.lower() == self.host
        try:
            return ipaddress.ip_address(host.strip("[]")) in self.host
        except ValueError:
            return False
