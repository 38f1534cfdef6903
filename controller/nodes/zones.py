"""Amazon's subnet ids, as names for zones."""

import hashlib

from sqlalchemy import select
from sqlalchemy.orm import Session

from controller.core.service import Plane
from controller.nodes.models import Node


def subnet_of(zone: str) -> str:
    return "subnet-" + hashlib.sha256(zone.encode()).hexdigest()[:17]


def zones_by_subnet(db: Session, plane: Plane) -> dict[str, str]:
    """Any other id, such as one from a real AWS account, is recorded and binds nothing."""
    zones = db.scalars(select(Node.zone).distinct())
    return {subnet_of(zone): zone for zone in zones} | plane.settings.subnets


def lies_in(plane: Plane, zone: str, subnet_ids: list[str]) -> bool:
    mapped = (plane.settings.subnets.get(subnet) for subnet in subnet_ids)
    return subnet_of(zone) in subnet_ids or zone in mapped
