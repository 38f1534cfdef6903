"""The names by which clients reach a machine."""

import ipaddress
import re
from collections.abc import Callable

_LABEL = re.compile(r"[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?")


def check_host_name(value: str, quote: Callable[[str], str] = repr) -> str:
    labels = value.split(".")
    if len(value) <= 253 and all(map(_LABEL.fullmatch, labels)) and not labels[-1].isdigit():
        return value.lower()
    try:
        ipaddress.ip_address(value)
    except ValueError:
        raise ValueError(f"{quote(value)} must be a DNS name or an IP address") from None
    return check_address(value, quote)


def check_address(value: str, quote: Callable[[str], str] = repr) -> str:
    try:
        address = ipaddress.ip_address(value)
    except ValueError:
        raise ValueError(f"{quote(value)} must be an IP address") from None
    if address.is_unspecified or "%" in value:
        raise ValueError(f"{quote(value)} is not an address that a client can connect to")
    return str(address)


def authority(host: str, port: int | str) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
