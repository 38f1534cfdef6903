from pydantic import BaseModel, Field

from controller.core.schemas import AmazonModel


class Named(AmazonModel):
    name: str


class BrokerEngineType(AmazonModel):
    engine_type: str
    engine_versions: list[Named]


class DescribeBrokerEngineTypesReply(AmazonModel):
    broker_engine_types: list[BrokerEngineType]
    max_results: int
    next_token: str | None = None


class BrokerInstanceOption(AmazonModel):
    availability_zones: list[Named]
    engine_type: str
    host_instance_type: str
    storage_type: str
    supported_deployment_modes: list[str]
    supported_engine_versions: list[str]


class DescribeBrokerInstanceOptionsReply(AmazonModel):
    broker_instance_options: list[BrokerInstanceOption]
    max_results: int
    next_token: str | None = None


class SizeView(BaseModel):
    name: str
    vcpus: int
    memory_bytes: int
    connections: int = Field(description="For each protocol.")
    store_bytes: int
    temp_bytes: int
    hourly_price: float = Field(description="US dollars.")


class EngineView(BaseModel):
    engine: str
    version: str = Field(description="The line, as CreateBroker takes it.")
    build: str = Field(description="The release that a new broker of this line runs.")
    default: bool
    brokers: int = Field(description="How many of the caller's brokers run this build.")
