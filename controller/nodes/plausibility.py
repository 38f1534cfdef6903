"""Checks what a node says before it is stored, so that one odd value cannot stop every step."""

import ipaddress

from contracts.reports import InstanceReport, NodeFacts
from controller.core.schemas import Invalid
from plumbing.text import one_line

LARGEST_COUNT = 2**63 - 1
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
    texts = {"detail": one_line(report.detail), "last_death": one_line(report.last_death)}
    return report.model_copy(update=texts)
