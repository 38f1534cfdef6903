"""Amazon's rules that span several members of a request, and what we do not offer."""

from collections import Counter

from controller.brokers.listeners import listener_kinds
from controller.brokers.schemas.amazon import BrokerOptions, CreateBrokerRequest
from controller.catalogue.choices import check_strategy
from controller.catalogue.sizes import Size
from controller.core.schemas import Invalid, quoted
from controller.settings import PlaneSettings
from engine_rules.engine import Engine


def check_create(request: CreateBrokerRequest, engine: Engine, size: Size) -> None:
    mode = request.deployment_mode.upper()
    if mode == "CLUSTER_MULTI_AZ":
        raise Invalid(f"{engine.display_name} has no deployment mode [{mode}].", "deploymentMode")
    if mode != "SINGLE_INSTANCE":
        raise Invalid(f"[{mode}] is not offered yet. Use SINGLE_INSTANCE.", "deploymentMode")
    check_options(request, engine)
    if request.data_replication_primary_broker_arn:
        raise _no_replication()
    check_storage_type(request.storage_type, request.host_instance_type, size, "storageType")
    uses_ldap = (request.authentication_strategy or "").upper() == "LDAP"
    check_logins(uses_ldap, request.ldap_server_metadata is not None, bool(request.users))
    if len(request.subnet_ids or ()) > 1:
        raise Invalid("A SINGLE_INSTANCE broker takes exactly one subnet.", "subnetIds")
    for name, count in Counter(user.username for user in request.users or ()).items():
        if count > 1:
            raise Invalid(f"The user {quoted(name)} is listed more than once.", "users")


def check_options(request: BrokerOptions, engine: Engine) -> None:
    check_strategy(request.authentication_strategy, engine)
    if (request.data_replication_mode or "").upper() == "CRDR":
        raise _no_replication()
    if request.storage_size is not None:
        raise Invalid(
            f"The storage of {engine.display_name} comes with the instance type.", "storageSize"
        )


def _no_replication() -> Invalid:
    return Invalid("Cross-region data replication is not offered.", "dataReplicationMode")


def check_storage_type(storage_type: str | None, size_name: str, size: Size, field: str) -> None:
    if storage_type and storage_type.lower() not in size.storage_types:
        raise Invalid(
            f"Storage type {quoted(storage_type)} is not available on {quoted(size_name)}.", field
        )


def check_logins(uses_ldap: bool, has_directory: bool, has_users: bool) -> None:
    if uses_ldap != has_directory:
        raise Invalid("LDAP settings and the strategy LDAP go together.", "ldapServerMetadata")
    if not (uses_ldap or has_users):
        raise Invalid("A broker needs at least one user.", "users")


def check_ports(
    ports: dict[str, int], engine: Engine, settings: PlaneSettings, *, plaintext: bool
) -> None:
    known = [kind.name for kind in listener_kinds(engine, plaintext=plaintext)]
    for listener, number in ports.items():
        if listener not in known:
            hint = " Turn plaintext on first." if listener.endswith("-plain") else ""
            raise Invalid(
                f"{quoted(listener)} is no listener. Valid values: [{', '.join(known)}].{hint}",
                "ports",
            )
        if not settings.may_choose(number):
            raise Invalid(
                f"The operator lets users choose ports in [{settings.choosable_ports}] only.",
                f"ports.{listener}",
            )
