"""Checks what a node says before it is stored, so that one odd value cannot stop every step."""

import ipaddress
import re

from contracts.reports import InstanceReport, NodeFacts
from controller.core.schemas import Invalid
from plumbing.text import one_line

LARGEST_COUNT = 2**63 - 1
_BUILD = re.compile(r"[0-9]{1,3}(\.[0-9]{1,3}){2}")
_LARGEST_OVERCOMMIT = 10**6


def check_facts(facts: NodeFacts) -> None:
    for name, value in facts:
        if isinstance(value, str) and not (value.isprintable() and 1 <= len(value) <= 253):
            rule = "must be 1 to 253 printable characters"
        elif name == "ip_address" and not _is_address(value):
            rule = "must be an IP address"
        elif isinstance(value, int) and not 0 <= value <= LARGEST_COUNT:
            rule = f"must be from 0 to {LARGEST_COUNT}"
        elif isinstance(value, float) and not 0 < value <= _LARGEST_OVERCOMMIT:
            rule = f"must be above 0 and at most {_LARGEST_OVERCOMMIT}"
        else:
            continue
        raise Invalid(f"facts.{name}: {rule}.", f"facts.{name}")


def _is_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


def storable(report: InstanceReport) -> InstanceReport:
    """Causes are cut from a broker's log, which can hold anything."""
    texts = {name: one_line(value) for name, value in report if type(value) is str}
    withheld = tuple(map(one_line, report.withheld))
    build = report.store_build if _BUILD.fullmatch(report.store_build or "") else None
    return report.model_copy(update=texts | {"withheld": withheld, "store_build": build})
