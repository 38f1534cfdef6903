"""Amazon's configuration calls."""

import base64

from sqlalchemy import select
from sqlalchemy.orm import Session

from controller.brokers.models import Broker, Setup, SetupRole
from controller.configurations.lookup import find_configuration, find_revision
from controller.configurations.models import Configuration, Revision
from controller.configurations.schemas import (
    ConfigurationRevision,
    ConfigurationSummary,
    DeleteConfigurationReply,
    DescribeConfigurationRevisionReply,
    ListConfigurationRevisionsReply,
    ListConfigurationsReply,
)
from controller.core.paging import page_of_rows
from controller.core.schemas import Caller, Conflict, PageRequest, Role
from controller.core.service import Plane
from controller.events.history import record
from controller.tags.store import remove_tags, tags_of


def describe_configuration(
    plane: Plane, caller: Caller, configuration_id: str
) -> ConfigurationSummary:
    with plane.database.read() as db:
        return _summary(db, plane, find_configuration(db, caller, configuration_id))


def list_configurations(plane: Plane, caller: Caller, page: PageRequest) -> ListConfigurationsReply:
    mine = select(Configuration).where(Configuration.account_id == caller.account_id)
    with plane.database.read() as db:
        rows, token = page_of_rows(db, mine, Configuration.id, page)
        return ListConfigurationsReply(
            configurations=[_summary(db, plane, row) for row in rows],
            max_results=page.size,
            next_token=token,
        )


def list_revisions(
    plane: Plane, caller: Caller, configuration_id: str, page: PageRequest
) -> ListConfigurationRevisionsReply:
    with plane.database.read() as db:
        configuration = find_configuration(db, caller, configuration_id)
        its = select(Revision).where(Revision.configuration_id == configuration.id)
        rows, token = page_of_rows(db, its, Revision.number, page)
    return ListConfigurationRevisionsReply(
        configuration_id=configuration.id,
        max_results=page.size,
        next_token=token,
        revisions=[_revision(row) for row in rows],
    )


def describe_revision(
    plane: Plane, caller: Caller, configuration_id: str, number: int
) -> DescribeConfigurationRevisionReply:
    with plane.database.read() as db:
        revision = find_revision(db, find_configuration(db, caller, configuration_id), number)
        return DescribeConfigurationRevisionReply(
            configuration_id=revision.configuration_id,
            created=revision.created_at,
            data=base64.b64encode(revision.data).decode(),
            description=revision.description,
        )


def delete_configuration(
    plane: Plane, caller: Caller, configuration_id: str
) -> DeleteConfigurationReply:
    caller.require(Role.OPERATOR)
    with plane.database.write() as db:
        configuration = find_configuration(db, caller, configuration_id, lock=True)
        using = (
            select(Broker.name)
            .join(Setup)
            .where(Setup.configuration_id == configuration.id, Setup.role != SetupRole.PAST)
        )
        if names := sorted(set(db.scalars(using))):
            raise Conflict(
                f"Configuration [{configuration.id}] is in use by [{', '.join(names)}].",
                "configuration-id",
            )
        remove_tags(db, configuration.id)
        record(db, configuration, "DeleteConfiguration", f"Deleted {configuration.name}.", caller)
        db.delete(configuration)
    return DeleteConfigurationReply(configuration_id=configuration_id)


def _summary(db: Session, plane: Plane, configuration: Configuration) -> ConfigurationSummary:
    latest = find_revision(db, configuration, configuration.latest_revision)
    return ConfigurationSummary(
        arn=plane.arn(configuration.account_id, configuration.arn_resource),
        authentication_strategy=configuration.authentication_strategy,
        created=configuration.created_at,
        description=latest.description or "",
        engine_type=configuration.engine_type,
        engine_version=configuration.engine_version,
        id=configuration.id,
        latest_revision=_revision(latest),
        name=configuration.name,
        tags=tags_of(db, configuration.id),
    )


def _revision(revision: Revision) -> ConfigurationRevision:
    return ConfigurationRevision(
        created=revision.created_at, description=revision.description, revision=revision.number
    )
