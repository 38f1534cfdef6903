"""Add pairs and node duties"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    json = sa.JSON(none_as_null=True)
    _add("nodes", "duty", sa.String(), "'open'")
    _add("nodes", "front_json", json)
    _add("nodes", "heard_since", sa.DateTime(timezone=True))
    _add("join_tokens", "spent_by", sa.String())
    _add("brokers", "move_problem", sa.String())
    _add("brokers", "move_retry_at", sa.DateTime(timezone=True))
    _add("brokers", "store", sa.String(), "'local'")
    _add("brokers", "shared_id", sa.String())
    _add("brokers", "bringing_store", sa.String())
    _add("brokers", "roster", sa.BigInteger(), "1")
    _add("brokers", "store_members", json)
    _add("brokers", "store_problem", sa.String())
    _add("brokers", "stable_host_name", sa.String())
    _add("instances", "standing", sa.String(), "'member'")
    _add("instances", "slot", sa.BigInteger(), "1")
    _add("instances", "restart_due", sa.Boolean(), "FALSE")
    for name, kind in (("host_name", sa.String()), ("boot", sa.BigInteger())):
        _add("instances", name, kind, f"(SELECT {name} FROM brokers WHERE brokers.id = broker_id)")
    with op.batch_alter_table("instances") as table:
        table.drop_constraint("uq_instances_uid", type_="unique")
        table.create_index("ix_instances_uid", ["uid"])
    with op.batch_alter_table("brokers") as table:
        table.drop_column("boot")


def _add(table_name: str, name: str, kind: Any, value: str | None = None) -> None:
    """With a value, which is SQL, the column is required."""
    op.add_column(table_name, sa.Column(name, kind))
    if value is not None:
        op.execute(f"UPDATE {table_name} SET {name} = {value}")
        with op.batch_alter_table(table_name) as table:
            table.alter_column(name, existing_type=kind, nullable=False)
