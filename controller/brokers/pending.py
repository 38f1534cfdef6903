"""What is pending, in words."""

from controller.brokers.models import Broker, Setup
from controller.users.models import User


def describe_user_change(user: User) -> str:
    return f"{(user.pending_change or 'restore').lower()} user {user.username}"


def describe_pending(broker: Broker) -> list[str]:
    if broker.current is None:
        return []
    changes = [describe_user_change(user) for user in broker.users if user.pending_change]
    if broker.pending and documents_differ(broker.current, broker.pending):
        changes.append(f"use configuration {broker.pending.revision_name}")
    return changes + describe_restart_changes(broker)


def documents_differ(old: Setup, new: Setup) -> bool:
    return old.revision_name != new.revision_name or old.document != new.document


def describe_restart_changes(broker: Broker) -> list[str]:
    """Those, apart from the configuration, that a running broker cannot take."""
    old, new = broker.shown, broker.wanted
    logins = "LDAP" if new.uses_ldap else "the broker's own users"
    wording = {
        ("engine_version", "build"): f"run version {new.engine_version} (build {new.build})",
        ("host_instance_type",): f"become {new.host_instance_type}",
        ("authentication_strategy", "directory_sealed"): f"check logins against {logins}",
        ("general_logs",): f"turn general logs {_on_or_off(new.general_logs)}",
        ("audit_logs",): f"turn audit logs {_on_or_off(new.audit_logs)}",
        ("plaintext",): f"turn plain-text listeners {_on_or_off(new.plaintext)}",
    }
    return [
        words
        for columns, words in wording.items()
        if any(getattr(old, column) != getattr(new, column) for column in columns)
    ]


def _on_or_off(value: bool) -> str:
    return "on" if value else "off"
