"""Which configuration a broker may use, and which brokers use one."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from controller.brokers.live_changes import LiveChange
from controller.brokers.models import Broker, Setup, SetupRole
from controller.configurations.lookup import find_configuration, find_revision
from controller.configurations.models import Configuration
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


def brokers_using(db: Session, configuration: Configuration) -> list[str]:
    """As current, as pending, or in a live change. One query, as it may move between them."""
    uses = (
        select(Broker.name, Broker.applying, Setup.configuration_id)
        .join(Setup)
        .where(Broker.account_id == configuration.account_id, Setup.role != SetupRole.PAST)
    )
    names = {
        name
        for name, applying, used in db.execute(uses)
        if configuration.id in (used, LiveChange.model_validate(applying or {}).configuration_id)
    }
    return sorted(names)
