"""Building an instance's spec. It is stored whole, so every resend says the same."""

import os

from sqlalchemy.orm import Session

from contracts.specs import Desired, InstanceSpec, Listener, Login, Workload
from controller.brokers.listeners import MANAGEMENT, listeners_of
from controller.brokers.models import Broker, Instance
from controller.brokers.steps import Step
from controller.configurations.models import Revision
from controller.core.service import Plane
from controller.installation import certificates
from controller.installation.models import Installation
from controller.sql.database import now
from engine_rules.registry import ENGINES

_DESIRED = {Step.FAILED: Desired.STOPPED, Step.DELETING: Desired.ABSENT}
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_SALT_BYTES = 16


def assign_spec(db: Session, plane: Plane, broker: Broker, instance: Instance) -> None:
    installation = Installation.get(db)
    desired = _DESIRED.get(Step(broker.step), Desired.RUNNING)
    workload = None
    if desired is Desired.RUNNING:
        workload = _workload(db, plane, installation, broker, instance)
        instance.certificate_expires_at = now(db) + certificates.BROKER_LIFETIME
    spec = InstanceSpec(
        instance_id=instance.id,
        broker_id=broker.id,
        broker_name=broker.name,
        epoch=installation.epoch,
        generation=broker.generation,
        boot=broker.boot,
        desired=desired,
        workload=workload,
    )
    instance.generation = broker.generation
    instance.spec_sealed = plane.vault.seal(spec.model_dump_json(), instance.spec_purpose)
    instance.sent_at = None


def assigned_spec(plane: Plane, broker: Broker, instance: Instance) -> InstanceSpec:
    assert instance.spec_sealed is not None
    spec = InstanceSpec.model_validate_json(
        plane.vault.open(instance.spec_sealed, instance.spec_purpose)
    )
    if spec.workload is None or broker.current is None:
        return spec
    # The broker has served. A node that lost its disk must not take this for a first start.
    return spec.model_copy(
        update={"workload": spec.workload.model_copy(update={"expects_store": True})}
    )


def _workload(
    db: Session, plane: Plane, installation: Installation, broker: Broker, instance: Instance
) -> Workload:
    engine = ENGINES[broker.engine]
    with_changes = broker.step in (Step.CREATING, Step.REBOOTING)
    setup = (broker.pending if with_changes else None) or broker.shown
    revision = db.get_one(Revision, (setup.configuration_id, setup.configuration_revision))
    logins = [
        Login(
            username=user.username,
            password_hash=engine.hash_password(
                plane.vault.open(profile.password_sealed, user.password_purpose),
                os.urandom(_SALT_BYTES),
            ),
            groups=profile.groups,
        )
        for user in broker.users
        if (profile := user.wanted if with_changes else user.current)
    ]
    return Workload(
        engine=engine.name,
        build=setup.build,
        uid=instance.uid,
        host_name=broker.host_name,
        listeners=tuple(
            Listener(protocol=kind.protocol, tls=kind.tls, port=port)
            for kind, port in listeners_of(broker, instance, plaintext=setup.plaintext)
        ),
        management_port=instance.port_numbers[MANAGEMENT],
        management_secret=plane.vault.open(instance.secret_sealed, instance.secret_purpose),
        limits=setup.limits,
        logins=tuple(logins),
        configuration=revision.data.decode(),
        tls=certificates.issue(
            installation.ca_certificate,
            installation.open_ca_key(plane.vault),
            subject=instance.id,
            hosts=(broker.host_name, instance.node.facts.ip_address, *_LOOPBACK_NAMES),
            now=now(db),
        ),
        store_id=instance.store_id,
    )
