"""The ActiveMQ builds on offer."""

import re

from engine_rules.engine import Build

BUILDS = (Build("6.3.3"), Build("6.2.10"), Build("5.19.2"))

_VERSION = re.compile(r"([0-9]{1,2})\.([0-9]{1,2})(\.[0-9]{1,3})?")
# Amazon MQ began with 5.15, so nothing older can be in a script written for it.
_OLDEST_AMAZON_LINE = (5, 15)
_NEWEST_5X_LINE = (5, 19)


def nearest_build(version: str) -> Build | None:
    """A 5.x line that is not on offer runs on the oldest one that is."""
    match = _VERSION.fullmatch(version)
    if match and _OLDEST_AMAZON_LINE <= (int(match[1]), int(match[2])) <= _NEWEST_5X_LINE:
        return BUILDS[-1]
    return None
