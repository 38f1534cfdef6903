"""A broker's rows as replies: Amazon's, and ours."""

from datetime import datetime

from sqlalchemy.orm import Session

from controller.brokers.health import Problem, health_of, problems_of
from controller.brokers.listeners import endpoint_url, listeners_of
from controller.brokers.models import Broker, Instance, Setup, SetupRole
from controller.brokers.schemas import amazon, native
from controller.brokers.situation import situation_of
from controller.brokers.steps import Step
from controller.core.service import Plane
from controller.sql.database import now
from controller.tags.store import tags_of
from controller.users.schemas import UserSummary

RECORDED_ONLY = [
    "autoMinorVersionUpgrade",
    "encryptionOptions",
    "logs",
    "maintenanceWindowStartTime",
    "publiclyAccessible",
    "securityGroups",
    "storageType",
    "subnetIds",
    "users.consoleAccess",
    "users.replicationUser",
]


def summary(plane: Plane, broker: Broker) -> amazon.BrokerSummary:
    return amazon.BrokerSummary(
        broker_arn=plane.arn(broker.account_id, broker.arn_resource),
        broker_id=broker.id,
        broker_name=broker.name,
        broker_state=Step(broker.step).state,
        created=broker.created_at,
        deployment_mode=broker.deployment_mode,
        engine_type=broker.engine_type,
        host_instance_type=broker.shown.host_instance_type,
    )


def description(db: Session, plane: Plane, broker: Broker) -> amazon.DescribeBrokerReply:
    setup = broker.shown
    return amazon.DescribeBrokerReply(
        **dict(summary(plane, broker)),
        actions_required=[
            amazon.ActionRequired(action_required_code=p.code, action_required_info=p.message)
            for p in _problems(broker, now(db))
        ],
        authentication_strategy=setup.authentication_strategy,
        auto_minor_version_upgrade=broker.auto_minor_version_upgrade,
        broker_instances=[
            amazon.BrokerInstance(
                endpoints=[endpoint.url for endpoint in endpoints if endpoint.tls],
                ip_address=instance.node.facts.ip_address,
            )
            for instance in broker.instances
            if (endpoints := _endpoints(broker, instance))
        ],
        configurations=_configurations(broker),
        data_replication_mode="NONE",
        encryption_options=amazon.EncryptionOptions.model_validate(broker.encryption_options),
        engine_version=setup.engine_version,
        logs=amazon.LogsSummary(
            audit=setup.audit_logs,
            audit_log_group=f"/aws/amazonmq/broker/{broker.id}/audit",
            general=setup.general_logs,
            general_log_group=f"/aws/amazonmq/broker/{broker.id}/general",
        ),
        maintenance_window_start_time=amazon.WeeklyStartTime.model_validate(
            broker.maintenance_window
        ),
        publicly_accessible=broker.publicly_accessible,
        security_groups=broker.security_groups,
        storage_type=broker.storage_type,
        subnet_ids=broker.subnet_ids,
        tags=tags_of(db, broker.id),
        users=[
            UserSummary(username=user.username, pending_change=user.pending_change)
            for user in broker.users
        ],
    )


def view(db: Session, plane: Plane, broker: Broker) -> native.BrokerView:
    setup, step = broker.shown, Step(broker.step)
    problems = _problems(broker, now(db))
    return native.BrokerView(
        id=broker.id,
        arn=plane.arn(broker.account_id, broker.arn_resource),
        name=broker.name,
        state=step.state,
        health=health_of(step, problems),
        reason=problems[0].message if problems else broker.reason,
        problems=[native.ProblemView(code=p.code, message=p.message) for p in problems],
        created_at=broker.created_at,
        engine=broker.engine,
        engine_version=setup.engine_version,
        build=setup.build,
        size=setup.host_instance_type,
        limits=setup.limits,
        host_name=broker.host_name,
        plaintext=setup.plaintext,
        endpoints=[e for instance in broker.instances for e in _endpoints(broker, instance)],
        instances=[_instance_view(instance) for instance in broker.instances],
        pending_changes=_pending_changes(broker),
        recorded_only=RECORDED_ONLY,
        tags=tags_of(db, broker.id),
    )


def _problems(broker: Broker, moment: datetime) -> list[Problem]:
    expiries = [i.certificate_expires_at for i in broker.instances if i.certificate_expires_at]
    left = min(expiries) - moment if expiries else None
    return problems_of(situation_of(broker, moment), broker.failure, left)


def _endpoints(broker: Broker, instance: Instance) -> list[native.Endpoint]:
    if broker.current is None:
        return []
    return [
        native.Endpoint(
            protocol=kind.protocol,
            tls=kind.tls,
            host=broker.host_name,
            port=port,
            url=endpoint_url(kind.scheme, broker.host_name, port),
        )
        for kind, port in listeners_of(broker, instance, plaintext=broker.current.plaintext)
    ]


def _configurations(broker: Broker) -> amazon.Configurations:
    def used_by(setup: Setup | None) -> amazon.ConfigurationId | None:
        if setup is None:
            return None
        return amazon.ConfigurationId(
            id=setup.configuration_id, revision=setup.configuration_revision
        )

    current, pending = used_by(broker.current), used_by(broker.pending)
    replaced = [
        used
        for setup, successor in zip(broker.setups, broker.setups[1:], strict=False)
        if setup.role == SetupRole.PAST and (used := used_by(setup)) and used != used_by(successor)
    ]
    return amazon.Configurations(
        current=current, history=replaced, pending=pending if pending != current else None
    )


def _instance_view(instance: Instance) -> native.InstanceView:
    report = instance.observed
    return native.InstanceView(
        id=instance.id,
        node=instance.node.name,
        ip_address=instance.node.facts.ip_address,
        phase=report.phase if report else None,
        pid=report.pid if report else None,
        deaths=report.deaths if report else 0,
        limits_in_force=report.limits if report else None,
        certificate_expires_at=instance.certificate_expires_at,
    )


def _pending_changes(broker: Broker) -> list[str]:
    current, pending = broker.current, broker.pending
    if current is None:
        return []
    changes = [
        f"{change.lower()} user {user.username}"
        for user in broker.users
        if (change := user.pending_change)
    ]
    if pending and pending.plaintext != current.plaintext:
        changes.append(f"turn plain-text listeners {'on' if pending.plaintext else 'off'}")
    return changes
