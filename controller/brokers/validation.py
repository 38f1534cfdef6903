"""Amazon's rules that span several members of a request, and what we do not offer."""

from collections import Counter

from controller.brokers.listeners import listener_kinds
from controller.brokers.schemas.amazon import CreateBrokerRequest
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
    strategy = (request.authentication_strategy or "SIMPLE").upper()
    if strategy != "SIMPLE":
        raise Invalid(f"[{strategy}] is not offered yet. Use SIMPLE.", "authenticationStrategy")
    if request.ldap_server_metadata:
        raise Invalid("LDAP settings need the strategy LDAP.", "ldapServerMetadata")
    replicated = (request.data_replication_mode or "").upper() == "CRDR"
    if replicated or request.data_replication_primary_broker_arn:
        raise Invalid("Cross-region data replication is not offered.", "dataReplicationMode")
    if request.storage_size is not None:
        raise Invalid(
            f"The storage of {engine.display_name} comes with the instance type.", "storageSize"
        )
    if request.storage_type and request.storage_type.lower() not in size.storage_types:
        raise Invalid(
            f"Storage type {quoted(request.storage_type)} is not available on "
            f"{quoted(request.host_instance_type)}.",
            "storageType",
        )
    if len(request.subnet_ids or ()) > 1:
        raise Invalid("A SINGLE_INSTANCE broker takes exactly one subnet.", "subnetIds")
    if not request.users:
        raise Invalid("A broker needs at least one user.", "users")
    name, count = Counter(user.username for user in request.users).most_common(1)[0]
    if count > 1:
        raise Invalid(f"The user {quoted(name)} is listed more than once.", "users")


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
