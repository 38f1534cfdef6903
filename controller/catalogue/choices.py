"""Turns what a caller names into what the plane has, or says what it could have named."""

import re

from sqlalchemy import select
from sqlalchemy.orm import Session

from controller.catalogue.models import AddedBuild
from controller.catalogue.sizes import Size
from controller.core.schemas import Invalid, quoted
from engine_rules.engine import Build, Engine
from engine_rules.registry import ENGINES, PLANNED_ENGINES

_VERSION = re.compile(r"[0-9]{1,2}\.[0-9]{1,2}(?:\.([0-9]{1,3}))?")


def choose_engine(db: Session, engine_type: str) -> Engine:
    """With the builds that the operator has added."""
    if engine := ENGINES.get(engine_type.lower()):
        added = db.scalars(select(AddedBuild.version).where(AddedBuild.engine == engine.name))
        return engine.with_builds([Build(version) for version in added])
    offered = ", ".join(name.upper() for name in ENGINES)
    if planned := PLANNED_ENGINES.get(engine_type.lower()):
        raise Invalid(f"{planned} is not offered yet. Use {offered}.", "engineType")
    raise Invalid(f"The engine type {quoted(engine_type)} is unknown. Use {offered}.", "engineType")


def choose_build(engine: Engine, version: str, *, substitute: bool) -> Build:
    """The build of the line asked for; with `substitute`, a stand-in for an older release."""
    stand_in = None
    if match := _VERSION.fullmatch(version):
        build = engine.build_for_line(version)
        if build is None:
            nearest = engine.nearest_build(version)
            stand_in = nearest and engine.build_for_line(nearest.line)
        elif version == build.line:
            return build
        elif Build(version) in engine.builds:
            return Build(version)
        elif int(match[1]) < build.numbers[2]:
            stand_in = build
    if stand_in and substitute:
        return stand_in
    offered = ", ".join(engine.lines)
    turned_off = " The operator has turned off stand-ins for older versions." if stand_in else ""
    raise Invalid(
        f"Broker engine version {quoted(version)} is not offered. "
        f"Valid values: [{offered}].{turned_off}",
        "engineVersion",
    )


def choose_size(sizes: dict[str, Size], name: str) -> Size:
    if size := sizes.get(name.lower()):
        return size
    raise Invalid(
        f"Host instance type {quoted(name)} is not offered. Valid values: [{', '.join(sizes)}].",
        "hostInstanceType",
    )


def check_strategy(strategy: str | None, engine: Engine) -> None:
    if (strategy or "").upper() == "CONFIG_MANAGED":
        raise Invalid(
            f"{engine.display_name} takes the strategies SIMPLE and LDAP.", "authenticationStrategy"
        )
