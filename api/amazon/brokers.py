from api.amazon.routing import AmazonRoutes, EmptyReply
from api.dependencies import AmazonBrokerPage, TheCaller, ThePlane
from api.errors import bad_request
from controller.brokers import service
from controller.brokers.schemas import amazon

route = AmazonRoutes("brokers")


@route("POST", "/brokers")
def create_broker(
    plane: ThePlane, caller: TheCaller, request: amazon.CreateBrokerRequest
) -> amazon.CreateBrokerReply:
    """Answers at once. The broker becomes RUNNING after a real login on its endpoints."""
    return service.create_broker(plane, caller, request)


@route("GET", "/brokers")
def list_brokers(
    plane: ThePlane, caller: TheCaller, page: AmazonBrokerPage
) -> amazon.ListBrokersReply:
    return service.list_brokers(plane, caller, page)


@route("GET", "/brokers/{broker_id}")
def describe_broker(
    plane: ThePlane, caller: TheCaller, broker_id: str
) -> amazon.DescribeBrokerReply:
    return service.describe_broker(plane, caller, broker_id)


@route("PUT", "/brokers/{broker_id}")
def update_broker(
    plane: ThePlane,
    caller: TheCaller,
    broker_id: str,
    request: amazon.UpdateBrokerRequest | None = None,
) -> amazon.UpdateBrokerReply:
    """Most changes wait for a reboot or the maintenance window."""
    return service.update_broker(plane, caller, broker_id, request or amazon.UpdateBrokerRequest())


@route("DELETE", "/brokers/{broker_id}")
def delete_broker(plane: ThePlane, caller: TheCaller, broker_id: str) -> amazon.DeleteBrokerReply:
    """Works in every state, and deletes the broker's messages."""
    return service.delete_broker(plane, caller, broker_id)


@route("POST", "/brokers/{broker_id}/reboot")
def reboot_broker(plane: ThePlane, caller: TheCaller, broker_id: str) -> EmptyReply:
    """Restarts the broker, and applies its pending changes."""
    service.reboot_broker(plane, caller, broker_id)
    return EmptyReply()


@route("POST", "/brokers/{broker_id}/promote")
def promote(broker_id: str) -> EmptyReply:
    """Always refused."""
    raise bad_request("Cross-region data replication is not offered.", "mode")


@route("GET", "/brokers/{broker_id}/shared-resources")
def describe_shared_resources(
    plane: ThePlane, caller: TheCaller, broker_id: str
) -> amazon.DescribeSharedResourcesReply:
    return service.describe_shared_resources(plane, caller, broker_id)
