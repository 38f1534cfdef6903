"""The certificate that each instance holds. It lasts across reboots, until it is renewed."""

from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from contracts.specs import TlsIdentity
from controller.brokers.models import Broker, Instance
from controller.core.service import Plane
from controller.installation import certificates, pem
from controller.installation.models import Installation
from controller.sql.database import now

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_SHARE_OF_LIFE_BEFORE_RENEWAL = 2 / 3


def trusted_authorities(db: Session) -> str:
    """The CA, and any earlier one for as long as a broker has a certificate from it."""
    installation = Installation.get(db)
    in_use = set(db.scalars(select(Instance.certificate_authority).distinct()))
    earlier = [ca for ca in installation.former_authorities if pem.fingerprint(ca) in in_use]
    return "".join(dict.fromkeys([installation.ca_certificate, *earlier]))


def identity_of(db: Session, plane: Plane, broker: Broker, instance: Instance) -> TlsIdentity:
    if instance.identity_sealed is None:
        issue_identity(db, plane, broker, instance)
    return held_identity(plane, instance).model_copy(update={"ca_pem": trusted_authorities(db)})


def held_identity(plane: Plane, instance: Instance) -> TlsIdentity:
    assert instance.identity_sealed is not None
    held = plane.vault.open(instance.identity_sealed, instance.identity_purpose)
    return TlsIdentity.model_validate_json(held)


def issue_identity(db: Session, plane: Plane, broker: Broker, instance: Instance) -> None:
    installation, moment = Installation.get(db), now(db)
    lifetime = timedelta(days=plane.settings.certificate_days)
    names = (instance.host_name, broker.stable_host_name, instance.node.facts.ip_address)
    identity = certificates.issue(
        installation.ca_certificate,
        installation.open_ca_key(plane.vault),
        subject=instance.id,
        hosts=(*filter(None, names), *_LOOPBACK_NAMES),
        now=moment,
        lifetime=lifetime,
    )
    hold_identity(plane, instance, identity)
    instance.certificate_authority = pem.fingerprint(installation.ca_certificate)
    # One that ends with its CA cannot be bettered until the CA is replaced.
    if moment + lifetime < pem.expiry(installation.ca_certificate):
        instance.certificate_renews_at = moment + lifetime * _SHARE_OF_LIFE_BEFORE_RENEWAL


def plan_move(plane: Plane, instance: Instance, moment: datetime, *, at_once: bool) -> None:
    """After a change of CA. Clients need time to learn of it, so the default is the usual date."""
    if instance.certificate_authority is None or instance.certificate_expires_at is None:
        return
    if at_once:
        instance.certificate_renews_at = moment
    elif instance.certificate_renews_at is None:  # it ends with the former CA
        lifetime = timedelta(days=plane.settings.certificate_days)
        margin = lifetime * (1 - _SHARE_OF_LIFE_BEFORE_RENEWAL)
        instance.certificate_renews_at = max(moment, instance.certificate_expires_at - margin)


def hold_identity(plane: Plane, instance: Instance, identity: TlsIdentity) -> None:
    instance.identity_sealed = plane.vault.seal(
        identity.model_dump_json(), instance.identity_purpose
    )
    instance.certificate_expires_at = pem.expiry(identity.certificate_pem)
    instance.certificate_authority = instance.certificate_renews_at = None
