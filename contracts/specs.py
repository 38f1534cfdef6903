"""Desired state, sent whole from the controller to a node."""

from enum import StrEnum

from pydantic import Field

from contracts.message import Message

SPEC_VERSION = 1


class Desired(StrEnum):
    RUNNING = "running"
    STOPPED = "stopped"  # no process, but the data stays
    ABSENT = "absent"  # no process and no data; kept as a tombstone


class Listener(Message):
    protocol: str
    tls: bool
    port: int


class Limits(Message):
    memory_bytes: int
    vcpus: int
    connections: int  # for each protocol
    store_bytes: int
    temp_bytes: int


class Login(Message):
    username: str
    password_hash: str = Field(repr=False)  # in the engine's format; nodes never see passwords
    groups: tuple[str, ...] = ()


class TlsIdentity(Message):
    certificate_pem: str
    private_key_pem: str = Field(repr=False)  # PKCS #8
    ca_pem: str


class Workload(Message):
    """All that a node needs to run one broker process."""

    engine: str
    build: str
    uid: int
    host_name: str  # advertised to clients, and in the certificate
    listeners: tuple[Listener, ...]
    management_port: int
    management_secret: str = Field(repr=False)  # the same for the instance's whole life
    limits: Limits
    logins: tuple[Login, ...]
    configuration: str  # the tenant's document, already sanitised
    tls: TlsIdentity
    store_id: str
    # Once a broker has served, an empty store means lost data, never a first start.
    expects_store: bool = False


class InstanceSpec(Message):
    version: int = SPEC_VERSION
    instance_id: str = Field(pattern=r"^[a-z0-9-]{1,64}$")
    broker_id: str
    broker_name: str
    epoch: int  # raised when a plane is restored from a backup; outranks the generation
    generation: int
    boot: int  # the process is restarted when this changes, and only then
    desired: Desired
    workload: Workload | None = None  # needed only when it is to run

    @property
    def rank(self) -> tuple[int, int]:
        return self.epoch, self.generation
