"""Periodic work."""

from controller.core.service import Plane
from plumbing.bus import Bus


def tend(plane: Plane, bus: Bus) -> None:
    return None
