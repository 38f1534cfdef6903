from enum import StrEnum
from typing import Annotated

from pydantic import BaseModel, Field

from controller.brokers.schemas.native import PortNumber
from controller.core.schemas import HostName, NativeRequest, Text


class AddressChange(NativeRequest):
    """What is left out stays as it is."""

    host_name: HostName | None = Field(
        None, description="Your DNS name over the nodes. At first, the broker's own host name."
    )
    ports: Annotated[dict[Text, PortNumber], Field(max_length=16)] = Field(
        {},
        description="By protocol: `openwire`, `amqp`, `stomp`, `mqtt` or `websocket`. "
        "The plane picks the rest.",
    )


class Serving(StrEnum):
    SERVING = "serving"
    STARTING = "starting"
    FAILED = "failed"
    UNREACHABLE = "unreachable"
    EXCLUDED = "excluded"


class AddressNode(BaseModel):
    name: str
    zone: str
    ip_address: str
    state: Serving
    reason: str = Field(description="Why it is not serving, or any other trouble.")


class AddressEndpoint(BaseModel):
    protocol: str
    port: int
    url: str


class AddressView(BaseModel):
    broker_id: str
    host_name: str
    endpoints: list[AddressEndpoint]
    ip_addresses: list[str] = Field(description="Those that serve it now, for your DNS name.")
    nodes: list[AddressNode]
