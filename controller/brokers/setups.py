"""Staging a change of setup, and making it the current one."""

from typing import Any

from controller.brokers.models import Broker, Setup, SetupRole

_PAST_SETUPS_KEPT = 10


def stage(broker: Broker, **changes: Any) -> bool:
    """Merge `changes` into what is pending. Returns whether that changed anything."""
    current, pending = broker.shown, broker.pending
    before = (pending or current).values
    after = before | changes
    if pending is None:
        if after != before:
            number = broker.setups[-1].number + 1
            broker.setups.append(Setup(number=number, role=SetupRole.PENDING, **after))
    elif after == current.values:
        broker.setups.remove(pending)
    else:
        for name, value in changes.items():
            setattr(pending, name, value)
    return after != before


def promote_setup(broker: Broker) -> None:
    if pending := broker.pending:
        if current := broker.current:
            current.role = SetupRole.PAST
        pending.role = SetupRole.CURRENT
        del broker.setups[: -_PAST_SETUPS_KEPT - 1]
