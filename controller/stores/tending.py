"""Periodic work."""

from controller.core.service import Plane


def tend(plane: Plane) -> None:
    return None
