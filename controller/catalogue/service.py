"""What is on offer, in Amazon's shapes and in ours."""

from sqlalchemy import func, select

from controller.brokers.models import Broker, Setup, SetupRole
from controller.catalogue.choices import choose_engine
from controller.catalogue.schemas import (
    BrokerEngineType,
    BrokerInstanceOption,
    DescribeBrokerEngineTypesReply,
    DescribeBrokerInstanceOptionsReply,
    EngineView,
    Named,
    SizeView,
)
from controller.core.paging import page_of_values
from controller.core.schemas import Caller, Page, PageRequest
from controller.core.service import Plane
from controller.nodes.models import Node
from engine_rules.engine import Engine
from engine_rules.registry import ENGINES, PLANNED_ENGINES


def describe_engine_types(
    engine_type: str | None, page: PageRequest
) -> DescribeBrokerEngineTypesReply:
    engines, token = page_of_values(_engines(engine_type), page)
    return DescribeBrokerEngineTypesReply(
        broker_engine_types=[
            BrokerEngineType(
                engine_type=engine.name.upper(),
                engine_versions=[Named(name=build.line) for build in engine.builds],
            )
            for engine in engines
        ],
        max_results=page.size,
        next_token=token,
    )


def describe_instance_options(
    plane: Plane,
    engine_type: str | None,
    size_name: str | None,
    storage_type: str | None,
    page: PageRequest,
) -> DescribeBrokerInstanceOptionsReply:
    with plane.database.read() as db:
        zones = db.scalars(select(Node.zone).distinct().order_by(Node.zone)).all()
    options = (
        BrokerInstanceOption(
            availability_zones=[Named(name=zone) for zone in zones],
            engine_type=engine.name.upper(),
            host_instance_type=name,
            storage_type=storage,
            supported_deployment_modes=["SINGLE_INSTANCE"],
            supported_engine_versions=[build.line for build in engine.builds],
        )
        for engine in _engines(engine_type)
        for name, size in plane.sizes.items()
        for storage in size.storage_types
        if name == (size_name or name).lower() and storage == (storage_type or storage).lower()
    )
    shown, token = page_of_values(options, page)
    return DescribeBrokerInstanceOptionsReply(
        broker_instance_options=shown, max_results=page.size, next_token=token
    )


def _engines(engine_type: str | None) -> list[Engine]:
    if not engine_type:
        return list(ENGINES.values())
    return [] if engine_type.lower() in PLANNED_ENGINES else [choose_engine(engine_type)]


def list_sizes(plane: Plane) -> Page[SizeView]:
    return Page(
        items=[
            SizeView(name=name, hourly_price=size.hourly_price, **size.limits.model_dump())
            for name, size in plane.sizes.items()
        ]
    )


def list_engines(plane: Plane, caller: Caller) -> Page[EngineView]:
    in_use = (
        select(Broker.engine, Setup.build, func.count())
        .join(Setup)
        .where(Broker.account_id == caller.account_id, Setup.role == SetupRole.CURRENT)
        .group_by(Broker.engine, Setup.build)
    )
    with plane.database.read() as db:
        counts = {(engine, build): count for engine, build, count in db.execute(in_use)}
    return Page(
        items=[
            EngineView(
                engine=engine.name,
                version=build.line,
                build=build.version,
                default=build is engine.builds[0],
                brokers=counts.get((engine.name, build.version), 0),
            )
            for engine in ENGINES.values()
            for build in engine.builds
        ]
    )
