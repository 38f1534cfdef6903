from typing import Annotated

from fastapi import Path, Query

from api.dependencies import NativePage, TheCaller, ThePlane
from api.native.routing import native_router
from controller.core.schemas import Page
from controller.events.schemas import EventView
from controller.networks import service
from controller.networks.schemas import (
    LinkView,
    MemberAddition,
    NetworkChange,
    NetworkCreate,
    NetworkDeleted,
    NetworkView,
)

router = native_router("networks")

NameOrId = Annotated[str, Path(description="The network's name or id.")]
BrokerNameOrId = Annotated[str, Path(description="The broker's name or id.")]
Force = Annotated[bool, Query(description="Unlink it at once. Its messages stay on it.")]


@router.post("/networks", status_code=201)
def create_network(plane: ThePlane, caller: TheCaller, request: NetworkCreate) -> NetworkView:
    """Links brokers with no restart. The network is `healthy` once every link is up."""
    return service.create_network(plane, caller, request)


@router.get("/networks")
def list_networks(plane: ThePlane, caller: TheCaller, page: NativePage) -> Page[NetworkView]:
    return service.list_networks(plane, caller, page)


@router.get("/networks/{network}")
def get_network(plane: ThePlane, caller: TheCaller, network: NameOrId) -> NetworkView:
    """Its health and members, and whether each link is up and what it has carried."""
    return service.view_network(plane, caller, network)


@router.patch("/networks/{network}")
def change_network(
    plane: ThePlane, caller: TheCaller, network: NameOrId, request: NetworkChange
) -> NetworkView:
    return service.change_network(plane, caller, network, request)


@router.delete("/networks/{network}")
def delete_network(plane: ThePlane, caller: TheCaller, network: NameOrId) -> NetworkDeleted:
    """Removes the links. Queued messages stay on the broker that holds them."""
    return service.delete_network(plane, caller, network)


@router.post("/networks/{network}/members", status_code=201)
def add_network_member(
    plane: ThePlane, caller: TheCaller, network: NameOrId, request: MemberAddition
) -> NetworkView:
    """For a member that is leaving, this calls its departure off."""
    return service.add_member(plane, caller, network, request)


@router.delete("/networks/{network}/members/{broker}", status_code=202)
def remove_network_member(
    plane: ThePlane,
    caller: TheCaller,
    network: NameOrId,
    broker: BrokerNameOrId,
    force: Force = False,
) -> NetworkView:
    """Moves the member's queued messages to another, and then unlinks it."""
    return service.remove_member(plane, caller, network, broker, force=force)


@router.get("/networks/{network}/events")
def list_network_events(
    plane: ThePlane, caller: TheCaller, network: NameOrId, page: NativePage
) -> Page[EventView]:
    """Newest first. A deleted network's history is still found by its id."""
    return service.list_network_events(plane, caller, network, page)


@router.get("/brokers/{broker}/links")
def list_broker_links(
    plane: ThePlane, caller: TheCaller, broker: BrokerNameOrId, page: NativePage
) -> Page[LinkView]:
    """Its networks' links to and from it, and the connectors in its own configuration."""
    return service.list_broker_links(plane, caller, broker, page)
