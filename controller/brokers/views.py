"""A broker's rows as replies: Amazon's, and ours."""

from datetime import datetime
from itertools import pairwise
from typing import Any

from sqlalchemy.orm import Session

from controller.brokers.directories import open_directory
from controller.brokers.health import Circumstances, Problem, health_of, problems_of
from controller.brokers.listeners import endpoint_url, listeners_of
from controller.brokers.maintenance import Window
from controller.brokers.models import Broker, Instance, Setup, SetupRole
from controller.brokers.pending import describe_pending
from controller.brokers.schemas import amazon, native
from controller.brokers.situation import situation_of
from controller.brokers.steps import Step
from controller.core.service import Plane
from controller.sql.database import now
from controller.tags.store import tags_of
from controller.users.schemas import UserSummary
from engine_rules.registry import ENGINES

RECORDED_ONLY = [
    "encryptionOptions",
    "logs",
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
    setup, wanted = broker.shown, broker.wanted

    def pending(column: str) -> Any:
        return new if (new := getattr(wanted, column)) != getattr(setup, column) else None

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
        ldap_server_metadata=_directory(plane, broker, setup),
        pending_authentication_strategy=pending("authentication_strategy"),
        pending_engine_version=pending("engine_version"),
        pending_host_instance_type=pending("host_instance_type"),
        pending_ldap_server_metadata=pending("directory_sealed")
        and _directory(plane, broker, wanted),
        logs=amazon.LogsSummary(
            audit=setup.audit_logs,
            audit_log_group=f"/aws/amazonmq/broker/{broker.id}/audit",
            general=setup.general_logs,
            general_log_group=f"/aws/amazonmq/broker/{broker.id}/general",
            pending=_logs(wanted) if _logs(wanted) != _logs(setup) else None,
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


def update_reply(plane: Plane, broker: Broker) -> amazon.UpdateBrokerReply:
    wanted = broker.wanted
    return amazon.UpdateBrokerReply(
        authentication_strategy=wanted.authentication_strategy,
        auto_minor_version_upgrade=broker.auto_minor_version_upgrade,
        broker_id=broker.id,
        configuration=_revision(wanted),
        data_replication_mode="NONE",
        engine_version=wanted.engine_version,
        host_instance_type=wanted.host_instance_type,
        ldap_server_metadata=_directory(plane, broker, wanted),
        logs=_logs(wanted),
        maintenance_window_start_time=amazon.WeeklyStartTime.model_validate(
            broker.maintenance_window
        ),
        security_groups=broker.security_groups,
    )


def _logs(setup: Setup) -> amazon.Logs:
    return amazon.Logs(audit=setup.audit_logs, general=setup.general_logs)


def _revision(setup: Setup) -> amazon.ConfigurationId:
    return amazon.ConfigurationId(id=setup.configuration_id, revision=setup.configuration_revision)


def _directory(
    plane: Plane, broker: Broker, setup: Setup
) -> amazon.LdapServerMetadataOutput | None:
    held = open_directory(plane, broker, setup)
    return amazon.LdapServerMetadataOutput.model_validate(held.model_dump()) if held else None


def view(db: Session, plane: Plane, broker: Broker) -> native.BrokerView:
    setup, step = broker.shown, Step(broker.step)
    moment = now(db)
    problems = _problems(broker, moment)
    changing = broker.wanted.revision_name != setup.revision_name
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
        authentication=setup.authentication_strategy.lower(),
        own_certificate=any(instance.has_own_certificate for instance in broker.instances),
        configuration=_revision_view(setup),
        pending_configuration=_revision_view(broker.wanted) if changing else None,
        pending_changes=describe_pending(broker),
        applying=step is Step.RUNNING and _is_applying(broker),
        auto_upgrade=broker.auto_minor_version_upgrade,
        next_maintenance_at=Window.of(broker.maintenance_window).next_start(moment),
        recorded_only=RECORDED_ONLY,
        tags=tags_of(db, broker.id),
    )


def _revision_view(setup: Setup) -> native.RevisionView:
    return native.RevisionView(id=setup.configuration_id, revision=setup.configuration_revision)


def _is_applying(broker: Broker) -> bool:
    reports = (instance.observed for instance in broker.instances)
    unheard = any(report and report.generation < broker.generation for report in reports)
    return unheard or broker.applying is not None


def _problems(broker: Broker, moment: datetime) -> list[Problem]:
    expiries = [
        instance.certificate_expires_at - moment
        for instance in broker.instances
        if instance.certificate_expires_at and (instance.certificate_renews_at or moment) <= moment
    ]
    pending = broker.pending
    unconsented = pending.wiping if pending and pending.revision_name != broker.wipe_consent else []
    known = Circumstances(
        failure=broker.failure,
        certificate_left=min(expiries, default=None),
        unconsented=tuple(unconsented),
        left_out=tuple(broker.shown.left_out),
    )
    return problems_of(situation_of(broker, ENGINES[broker.engine], moment), known)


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
    current = _revision(broker.current) if broker.current else None
    pending = _revision(broker.pending) if broker.pending else None
    replaced = [
        _revision(setup)
        for setup, successor in pairwise(broker.setups)
        if setup.role == SetupRole.PAST and setup.revision_name != successor.revision_name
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
