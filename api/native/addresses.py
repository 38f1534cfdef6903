from api.dependencies import TheCaller, ThePlane
from api.native.brokers import NameOrId
from api.native.routing import native_router
from controller.addresses import schemas, service

router = native_router("addresses")


@router.get("/brokers/{broker}/address")
def get_address(plane: ThePlane, caller: TheCaller, broker: NameOrId) -> schemas.AddressView:
    """A pair's stable address, the nodes that serve it, and why the others do not."""
    return service.view_address(plane, caller, broker)


@router.put("/brokers/{broker}/address")
def set_address(
    plane: ThePlane, caller: TheCaller, broker: NameOrId, request: schemas.AddressChange
) -> schemas.AddressView:
    """Gives a pair an address that follows its active instance, or changes it, with no restart."""
    return service.set_address(plane, caller, broker, request)


@router.delete("/brokers/{broker}/address")
def remove_address(plane: ThePlane, caller: TheCaller, broker: NameOrId) -> schemas.AddressView:
    """Closes the address and the connections through it. The reply shows what it was."""
    return service.remove_address(plane, caller, broker)
