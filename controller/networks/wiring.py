"""What a broker's networks add to its specs, and forbid."""

from sqlalchemy.orm import Session

from contracts.specs import Link, Login
from controller.brokers.models import Broker
from controller.core.service import Plane


def wiring_of(
    db: Session, plane: Plane, broker: Broker
) -> tuple[tuple[Link, ...], tuple[Login, ...]]:
    return (), ()


def refuse_if_needed(db: Session, broker: Broker) -> None:
    """Before a delete, with the broker's row locked."""
