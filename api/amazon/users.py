from api.amazon.routing import AmazonRoutes, EmptyReply
from api.dependencies import AmazonPage, TheCaller, ThePlane
from controller.users import schemas, service

route = AmazonRoutes("users")

_USER = "/brokers/{broker_id}/users/{username}"


@route("GET", "/brokers/{broker_id}/users")
def list_users(
    plane: ThePlane, caller: TheCaller, broker_id: str, page: AmazonPage
) -> schemas.ListUsersReply:
    return service.list_users(plane, caller, broker_id, page)


@route("GET", _USER)
def describe_user(
    plane: ThePlane, caller: TheCaller, broker_id: str, username: str
) -> schemas.DescribeUserReply:
    return service.describe_user(plane, caller, broker_id, username)


@route("POST", _USER)
def create_user(
    plane: ThePlane,
    caller: TheCaller,
    broker_id: str,
    username: schemas.Username,
    request: schemas.CreateUserRequest,
) -> EmptyReply:
    """Takes effect at the next reboot."""
    service.create_user(plane, caller, broker_id, username, request)
    return EmptyReply()


@route("PUT", _USER)
def update_user(
    plane: ThePlane,
    caller: TheCaller,
    broker_id: str,
    username: str,
    request: schemas.UpdateUserRequest | None = None,
) -> EmptyReply:
    """Takes effect at the next reboot. Members that are left out stay as they are."""
    service.update_user(plane, caller, broker_id, username, request or schemas.UpdateUserRequest())
    return EmptyReply()


@route("DELETE", _USER)
def delete_user(plane: ThePlane, caller: TheCaller, broker_id: str, username: str) -> EmptyReply:
    """Takes effect at the next reboot."""
    service.delete_user(plane, caller, broker_id, username)
    return EmptyReply()
