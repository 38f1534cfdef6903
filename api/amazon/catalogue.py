from typing import Annotated

from fastapi import Query

from api.amazon.routing import AmazonRoutes
from api.dependencies import AmazonPage, ThePlane
from controller.catalogue import schemas, service

route = AmazonRoutes("catalogue")

EngineType = Annotated[str | None, Query(alias="engineType")]


@route("GET", "/broker-engine-types")
def describe_broker_engine_types(
    plane: ThePlane, page: AmazonPage, engine_type: EngineType = None
) -> schemas.DescribeBrokerEngineTypesReply:
    return service.describe_engine_types(plane, engine_type, page)


@route("GET", "/broker-instance-options")
def describe_broker_instance_options(
    plane: ThePlane,
    page: AmazonPage,
    engine_type: EngineType = None,
    size: Annotated[str | None, Query(alias="hostInstanceType")] = None,
    storage_type: Annotated[str | None, Query(alias="storageType")] = None,
) -> schemas.DescribeBrokerInstanceOptionsReply:
    return service.describe_instance_options(plane, engine_type, size, storage_type, page)
