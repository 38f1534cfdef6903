"""Showing, renewing and replacing certificates. A running broker takes one with no restart."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from contracts.specs import TlsIdentity
from controller.brokers.lookup import find_by_name_or_id, lock_named_for_change
from controller.brokers.models import Broker
from controller.certificates import identities
from controller.certificates.schemas import (
    AuthorityChange,
    BrokerCertificateView,
    CertificateAndKey,
    CertificateView,
)
from controller.core.schemas import Caller, Conflict, Role
from controller.core.service import Plane
from controller.events.history import record
from controller.installation import certificates, pem
from controller.installation.models import CA_KEY_PURPOSE, Installation
from controller.sql.database import now


def ca_certificates(plane: Plane) -> str:
    with plane.database.read() as db:
        return identities.trusted_authorities(db)


def java_trust_store(plane: Plane) -> bytes:
    return certificates.java_trust_store(ca_certificates(plane))


def replace_authority(plane: Plane, caller: Caller, request: AuthorityChange) -> CertificateView:
    caller.require_owner(Role.ADMIN)
    with plane.database.read() as db:
        moment = now(db)
    chain, key = pem.check_authority(request.certificate_pem, request.private_key_pem, moment)
    with plane.database.write() as db:
        # Brokers first, as every other writer takes them.
        locked = select(Broker).order_by(Broker.id).with_for_update(key_share=True)
        brokers = db.scalars(locked).all()
        installation = Installation.lock(db)
        former = [*installation.former_authorities, installation.ca_certificate]
        installation.former_authorities = [ca for ca in dict.fromkeys(former) if ca != chain]
        installation.ca_certificate = chain
        installation.ca_key_sealed = plane.vault.seal(key, CA_KEY_PURPOSE)
        for broker in brokers:
            for instance in broker.instances:
                identities.plan_move(plane, instance, now(db), at_once=request.renew_now)
            broker.update_instances(now(db))  # so that bridges trust the new CA
        view = _view(chain, chain)
        record(db, installation, "ReplaceAuthority", f"The CA is now {view.subject}.", caller)
    plane.wake_controller()
    return view


def view_certificate(plane: Plane, caller: Caller, name_or_id: str) -> BrokerCertificateView:
    with plane.database.read() as db:
        broker = find_by_name_or_id(db, caller, name_or_id)
        if broker.instances[0].identity_sealed is None:
            raise Conflict(f"Broker [{broker.name}] has no certificate yet.", "broker-id")
        return _broker_view(db, plane, broker)


def set_certificate(
    plane: Plane, caller: Caller, name_or_id: str, request: CertificateAndKey
) -> BrokerCertificateView:
    caller.require(Role.OPERATOR)
    with plane.database.read() as db:
        found, moment = find_by_name_or_id(db, caller, name_or_id), now(db)
        names = [*(instance.host_name for instance in found.instances), found.stable_host_name]
    # Between transactions: checking a large RSA key takes seconds.
    chain, key = pem.check_identity(
        request.certificate_pem, request.private_key_pem, filter(None, names), moment
    )
    with plane.database.write() as db:
        broker = lock_named_for_change(db, caller, found.id)
        identity = TlsIdentity(certificate_pem=chain, private_key_pem=key, ca_pem="")
        for instance in broker.instances:
            identities.hold_identity(plane, instance, identity)
        view = _send(db, plane, broker, "SetCertificate", caller)
    plane.wake_controller()
    return view


def renew_certificate(plane: Plane, caller: Caller, name_or_id: str) -> BrokerCertificateView:
    """A new one from the installation's CA, also in place of one that the owner brought."""
    with plane.database.write() as db:
        broker = lock_named_for_change(db, caller, name_or_id)
        for instance in broker.instances:
            identities.issue_identity(db, plane, broker, instance)
        view = _send(db, plane, broker, "RenewCertificate", caller)
    plane.wake_controller()
    return view


def _send(
    db: Session, plane: Plane, broker: Broker, action: str, caller: Caller
) -> BrokerCertificateView:
    broker.update_instances(now(db))
    view = _broker_view(db, plane, broker)
    message = f"Gave it a certificate from {view.issuer}, until {view.expires_at:%F}."
    record(db, broker, action, message, caller)
    return view


def _broker_view(db: Session, plane: Plane, broker: Broker) -> BrokerCertificateView:
    instance = broker.instances[0]
    identity = identities.identity_of(db, plane, broker, instance)
    own = instance.has_own_certificate
    view = _view(identity.certificate_pem, identity.certificate_pem if own else identity.ca_pem)
    return BrokerCertificateView(**dict(view), own=own, renews_at=instance.certificate_renews_at)


def _view(chain: str, holding_roots: str) -> CertificateView:
    first = pem.read_chain(chain)[0]
    roots = [each for each in pem.read_chain(holding_roots) if each.issuer == each.subject]
    return CertificateView(
        subject=first.subject.rfc4514_string(),
        issuer=first.issuer.rfc4514_string(),
        expires_at=pem.expiry(chain),
        certificate_pem=chain,
        root_pem=pem.chain_pem(roots) or None,
    )
