"""Changes that a running broker takes with no restart.

A live change is a copy of what was pending when it was asked for. It goes into the spec, and
becomes current only when the node confirms it; callers may go on making changes meanwhile.
"""

from typing import Any

from pydantic import BaseModel
from sqlalchemy.orm import Session

from controller.brokers.documents import DOCUMENT_COLUMNS, fit_document
from controller.brokers.models import Broker
from controller.brokers.pending import (
    describe_restart_changes,
    describe_user_change,
    documents_differ,
)
from controller.brokers.schemas.native import Applied
from controller.brokers.setups import change_current
from controller.core.schemas import Invalid
from controller.core.service import Plane
from controller.sql.database import now
from controller.users.models import Profile, User
from engine_rules.registry import ENGINES


class LiveChange(BaseModel):
    users: dict[str, Profile | None] = {}
    setup: dict[str, Any] = {}  # columns of the current setup
    user_words: dict[str, str] = {}
    setup_words: list[str] = []

    @classmethod
    def of(cls, broker: Broker) -> "LiveChange":
        return cls.model_validate(broker.applying or {})

    @property
    def words(self) -> list[str]:
        return [*self.user_words.values(), *self.setup_words]

    @property
    def configuration_id(self) -> str | None:
        """Only when a whole revision is on its way."""
        return self.setup.get("configuration_id")

    @property
    def revision_name(self) -> str | None:
        whole = self.configuration_id
        return whole and f"{whole}:{self.setup['configuration_revision']}"


def begin_live_change(
    db: Session, plane: Plane, broker: Broker, only_users: list[str] | None
) -> Applied:
    change = LiveChange.of(broker)
    user_words = {}
    for user in broker.users:
        asked = only_users is None or user.username in only_users
        # Compared with what is on its way, so that undoing that is a change too.
        if asked and user.wanted != change.users.get(user.username, user.current):
            change.users[user.username] = user.wanted
            user_words[user.username] = describe_user_change(user)
    for name in change.users.keys() - {user.username for user in broker.users}:
        if change.users[name] and (only_users is None or name in only_users):
            change.users[name] = None
            user_words[name] = f"delete user {name}"
    change.user_words |= user_words
    applied = list(user_words.values())
    needs_restart: list[str] = []
    if only_users is None:
        change.setup, change.setup_words, needs_restart = _plan_document(db, plane, broker)
        applied += change.setup_words
        needs_restart += describe_restart_changes(broker)
    if change != LiveChange.of(broker):
        broker.applying = change.model_dump(mode="json")
        if change.setup or broker.pending is None:  # else it is about the pending setup
            broker.failure = None
        broker.update_instances(now(db))
    return Applied(applied=applied, needs_restart=needs_restart)


def _plan_document(
    db: Session, plane: Plane, broker: Broker
) -> tuple[dict[str, Any], list[str], list[str]]:
    """The columns to change, what that applies, and what it leaves for a restart."""
    current, wanted = broker.shown, broker.wanted
    if not documents_differ(current, wanted):
        return {}, [], []
    whole = f"use configuration {wanted.revision_name}"
    # The running build and logins decide what the document may hold, not the pending ones.
    revision = {name: wanted.values[name] for name in DOCUMENT_COLUMNS}
    try:
        revision |= fit_document(db, plane, broker, current.values | revision)
    except Invalid:
        return {}, [], [whole]
    plan = ENGINES[broker.engine].configuration.plan_live(current.document, revision["document"])
    if not plan.needs_restart:
        return revision, [*plan.applied, whole], []
    partial = {"document": plan.document} if plan.applied else {}
    return partial, list(plan.applied), list(plan.needs_restart)


def confirm_live_change(broker: Broker) -> None:
    change = LiveChange.of(broker)
    broker.applying = None
    users = {user.username: user for user in broker.users}
    for name, profile in change.users.items():
        user = users.get(name)
        if user is None:  # it was deleted while its creation was on the way
            broker.users.append(user := User(broker_id=broker.id, username=name))
        user.current_json = profile.model_dump(mode="json") if profile else None
        if user.current_json is None and user.wanted_json is None:
            broker.users.remove(user)
    if change.setup:
        change_current(broker, **change.setup)
