"""Finding the caller's own configurations."""

from sqlalchemy.orm import Session

from controller.configurations.models import Configuration, Revision
from controller.core.schemas import Caller, NotFound, quoted


def find_configuration(
    db: Session, caller: Caller, configuration_id: str, *, lock: bool = False
) -> Configuration:
    found = db.get(Configuration, configuration_id, with_for_update=lock or None)
    if found is None or found.account_id != caller.account_id:
        raise NotFound(
            f"Can't find requested configuration {quoted(configuration_id)}.", "configuration-id"
        )
    return found


def find_revision(db: Session, configuration: Configuration, number: int) -> Revision:
    if not 1 <= number <= configuration.latest_revision:
        raise NotFound(
            f"Configuration [{configuration.id}] has no revision {quoted(str(number))}.",
            "configuration-revision",
        )
    return db.get_one(Revision, (configuration.id, number))
