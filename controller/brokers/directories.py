"""A broker's LDAP settings, which are sealed because they hold a password."""

from contracts.specs import Directory
from controller.brokers.listeners import endpoint_url
from controller.brokers.models import Broker, Setup
from controller.brokers.schemas.amazon import LdapServerMetadataInput
from controller.core.hosts import split_port
from controller.core.schemas import Invalid, quoted
from controller.core.service import Plane

_LDAPS_PORT = 636
_FIELD = "ldapServerMetadata"


def seal_directory(plane: Plane, broker: Broker, metadata: LdapServerMetadataInput) -> str:
    for text in metadata.hosts:
        if not plane.settings.allows_host(*_address(text)):
            raise Invalid(
                f"The LDAP host {quoted(text)} is not in the operator's setting allowed_hosts.",
                f"{_FIELD}.hosts",
            )
    # Sealing twice gives two texts, and the same settings must not look like a change.
    for setup in filter(None, (broker.current, broker.pending)):
        if setup.directory_sealed and open_directory(plane, broker, setup) == metadata:
            return setup.directory_sealed
    return plane.vault.seal(metadata.model_dump_json(), broker.directory_purpose)


def open_directory(plane: Plane, broker: Broker, setup: Setup) -> LdapServerMetadataInput | None:
    if setup.directory_sealed is None:
        return None
    text = plane.vault.open(setup.directory_sealed, broker.directory_purpose)
    return LdapServerMetadataInput.model_validate_json(text)


def directory_for_spec(plane: Plane, broker: Broker, setup: Setup) -> Directory | None:
    metadata = open_directory(plane, broker, setup)
    if metadata is None:
        return None
    return Directory(
        urls=tuple(endpoint_url("ldaps", *_address(text)) for text in metadata.hosts),
        ca_pem=plane.ldap_ca_pem,
        **metadata.model_dump(by_alias=False, exclude={"hosts"}, exclude_none=True),
    )


def _address(text: str) -> tuple[str, int]:
    host, port = split_port(text)
    return host, port or _LDAPS_PORT
