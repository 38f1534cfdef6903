"""A new configuration, whose first revision is the engine's default."""

import uuid

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from controller.configurations.models import Configuration, Revision
from controller.core.schemas import Caller, Invalid
from controller.sql.database import now
from engine_rules.engine import Engine

MAX_CONFIGURATIONS = 1000


def add_configuration(
    db: Session,
    caller: Caller,
    name: str,
    engine: Engine,
    *,
    engine_type: str,
    engine_version: str,
    authentication_strategy: str,
) -> Configuration:
    held = select(func.count()).where(Configuration.account_id == caller.account_id)
    if db.execute(held).scalar_one() >= MAX_CONFIGURATIONS:
        raise Invalid(
            f"An account may have {MAX_CONFIGURATIONS} configurations. "
            "Delete those that deleted brokers left behind.",
            "configuration",
        )
    configuration = Configuration(
        id=f"c-{uuid.uuid4()}",
        account_id=caller.account_id,
        name=name,
        engine=engine.name,
        engine_type=engine_type,
        engine_version=engine_version,
        authentication_strategy=authentication_strategy,
        latest_revision=1,
        created_at=now(db),
    )
    db.add(configuration)
    db.flush()
    db.add(
        Revision(
            configuration_id=configuration.id,
            number=1,
            description=f"Auto-generated default for {name} on {engine.display_name} "
            f"{engine_version}",
            data=engine.default_configuration.encode(),
            created_at=configuration.created_at,
        )
    )
    return configuration
