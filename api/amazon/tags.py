from typing import Annotated

from fastapi import Query

from api.amazon.routing import AmazonRoutes
from api.dependencies import TheCaller, ThePlane
from controller.tags import schemas, service

route = AmazonRoutes("tags")


@route("GET", "/tags/{resource_arn}")
def list_tags(plane: ThePlane, caller: TheCaller, resource_arn: str) -> schemas.ListTagsReply:
    return service.list_tags(plane, caller, resource_arn)


@route("POST", "/tags/{resource_arn}", status=204)
def create_tags(
    plane: ThePlane,
    caller: TheCaller,
    resource_arn: str,
    request: schemas.CreateTagsRequest | None = None,
) -> None:
    service.create_tags(plane, caller, resource_arn, request or schemas.CreateTagsRequest())


@route("DELETE", "/tags/{resource_arn}", status=204)
def delete_tags(
    plane: ThePlane,
    caller: TheCaller,
    resource_arn: str,
    keys: Annotated[list[str], Query(alias="tagKeys", max_length=schemas.MAX_TAGS)],
) -> None:
    service.delete_tags(plane, caller, resource_arn, keys)
