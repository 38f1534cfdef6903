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
    password_hash: str = Field(repr=False)  # in the engine's format
    groups: tuple[str, ...] = ()


class TlsIdentity(Message):
    certificate_pem: str  # the broker's own first, then any intermediates; it may be from any CA
    private_key_pem: str = Field(repr=False)  # PKCS #8, EC or RSA
    ca_pem: str  # the authorities that the broker trusts when it connects to another


class Directory(Message):
    """An LDAP directory that checks logins, in place of `Workload.logins`."""

    urls: tuple[str, ...]  # ldaps://HOST:PORT, tried in turn
    ca_pem: str | None = None  # trusted besides the JDK's own authorities
    service_account_username: str
    service_account_password: str = Field(repr=False)
    user_base: str
    user_search_matching: str
    user_search_subtree: bool = False
    user_role_name: str | None = None
    role_base: str
    role_name: str | None = None
    role_search_matching: str
    role_search_subtree: bool = False


class BridgeLogin(Message):
    """For a network connector that names this user: the one case where a node needs a password."""

    username: str
    password: str = Field(repr=False)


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
    directory: Directory | None = None
    bridge_logins: tuple[BridgeLogin, ...] = ()
    # Without this consent, a setting that wipes stored messages is withheld if there are any.
    may_wipe: bool = False
    package_lock: str | None = None  # what a build that the operator added consists of


class InstanceSpec(Message):
    version: int = SPEC_VERSION
    instance_id: str = Field(pattern=r"^[a-z0-9-]{1,64}$")
    broker_id: str
    broker_name: str
    epoch: int  # raised when a plane is restored from a backup; outranks the generation
    generation: int
    # The process is restarted when this changes, and only then. Otherwise a new generation is
    # applied to the running process: logins, the certificate, and parts of the configuration.
    boot: int
    desired: Desired
    workload: Workload | None = None  # needed only when it is to run

    @property
    def rank(self) -> tuple[int, int]:
        return self.epoch, self.generation
