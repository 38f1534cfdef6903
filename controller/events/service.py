"""Reading the history, newest first."""

from sqlalchemy import select

from controller.brokers.lookup import find_by_name_or_id
from controller.core.paging import page_of_rows
from controller.core.schemas import Caller, NotFound, Page, PageRequest
from controller.core.service import Plane
from controller.events.models import Event
from controller.events.schemas import EventView


def list_events(
    plane: Plane, caller: Caller, page: PageRequest, resource_id: str | None = None
) -> Page[EventView]:
    query = select(Event).where(Event.account_id == caller.account_id)
    if resource_id is not None:
        query = query.where(Event.resource_id == resource_id)
    with plane.database.read() as db:
        rows, token = page_of_rows(db, query, Event.id, page, descending=True)
    return Page(items=[EventView.model_validate(row) for row in rows], next_token=token)


def list_broker_events(
    plane: Plane, caller: Caller, broker: str, page: PageRequest
) -> Page[EventView]:
    """A deleted broker's history is still found by its id."""
    try:
        with plane.database.read() as db:
            broker_id = find_by_name_or_id(db, caller, broker).id
    except NotFound:
        if not list_events(plane, caller, PageRequest(size=1), broker).items:
            raise
        broker_id = broker
    return list_events(plane, caller, page, broker_id)
