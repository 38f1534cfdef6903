"""Certificates for the API and Redis: from the installation's CA, or the operator's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from contracts.specs import TlsIdentity
from controller.core.schemas import Invalid
from controller.core.service import Plane
from controller.installation import certificates, pem
from controller.installation.models import Installation
from mqplane.launch.installed import Installed
from mqplane.launch.tls_files import served_file, trust
from plumbing.errors import ActionableError
from plumbing.files import write_atomically
from plumbing.text import decode_text

LIFETIME = timedelta(days=825)  # the most that Apple's clients take from a private CA


@dataclass(frozen=True)
class OwnFiles:
    certificate: Path | None = None
    key: Path | None = None
    ca: Path | None = None

    def __post_init__(self) -> None:
        if bool(self.certificate) != bool(self.key):
            raise ActionableError("--certificate and --key go together.")


def provide(
    plane: Plane,
    installed: Installed,
    service: str,
    hosts: Sequence[str],
    own: OwnFiles,
    group: int | None = None,
) -> datetime:
    """Returns when the certificate expires."""
    if own.certificate and own.key:
        installed.own_certificates[service] = [
            str(path.absolute()) for path in (own.certificate, own.key, own.ca) if path
        ]
    if files := installed.own_certificates.get(service):
        identity = _read(hosts, *(decode_text(Path(file).read_bytes()) for file in files))
    else:
        identity = _issue(plane, service, hosts)
    home = plane.settings.home
    trust(home, identity.ca_pem)
    text = identity.certificate_pem + identity.private_key_pem
    mode = 0o600 if group is None else 0o640
    write_atomically(served_file(home, service), text, mode=mode, group=group)
    return pem.expiry(identity.certificate_pem)


def _read(hosts: Sequence[str], certificate: str, key: str, ca: str = "") -> TlsIdentity:
    try:
        certificate, key = pem.check_identity(certificate, key, hosts, datetime.now(UTC))
        ca = ca and pem.chain_pem(pem.read_chain(ca))
    except Invalid as error:
        raise ActionableError(error.message) from None
    return TlsIdentity(certificate_pem=certificate, private_key_pem=key, ca_pem=ca)


def _issue(plane: Plane, service: str, hosts: Sequence[str]) -> TlsIdentity:
    with plane.database.read() as db:
        installation = Installation.get(db)
    ca, key = installation.ca_certificate, installation.open_ca_key(plane.vault)
    return certificates.issue(ca, key, f"mqplane {service}", hosts, datetime.now(UTC), LIFETIME)
