"""Add stable addresses"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "stable_ports",
        sa.Column("number", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("broker_id", sa.String(), nullable=False),
        sa.Column("protocol", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_stable_ports"),
        sa.ForeignKeyConstraint(
            ["broker_id"], ["brokers.id"], name="fk_stable_ports_broker_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_stable_ports_broker_id", "stable_ports", ["broker_id"])
