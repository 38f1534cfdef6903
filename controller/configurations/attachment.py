"""Checks a configuration that a broker is asked to use."""

from sqlalchemy.orm import Session

from controller.configurations.lookup import find_configuration, find_revision
from controller.core.schemas import Caller, Invalid, NotFound


def choose_revision(db: Session, caller: Caller, configuration_id: str, number: int | None) -> int:
    """The revision's number, the latest by default. The lock keeps a delete from slipping in."""
    try:
        configuration = find_configuration(db, caller, configuration_id, lock=True)
        wanted = configuration.latest_revision if number is None else number
        return find_revision(db, configuration, wanted).number
    except NotFound as missing:
        # A 404 from these calls would tell Terraform that the broker is gone.
        raise Invalid(missing.message, "configuration") from None
