"""Add networks"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    json = sa.JSON(none_as_null=True)
    op.create_table(
        "networks",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("account_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("shape", sa.String(), nullable=False),
        sa.Column("included", json, nullable=False),
        sa.Column("excluded", json, nullable=False),
        sa.Column("hops", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("settles_by", sa.DateTime(timezone=True)),
        sa.Column("recorded_health", sa.String()),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_networks")),
        sa.UniqueConstraint("account_id", "name", name=op.f("uq_networks_account_id_name")),
        _refers("networks", "account_id", "accounts.id"),
    )
    op.create_table(
        "network_members",
        sa.Column("network_id", sa.String(), nullable=False),
        sa.Column("broker_id", sa.String(), nullable=False),
        sa.Column("centre", sa.Boolean(), nullable=False),
        sa.Column("targets", json, nullable=False),
        sa.Column("leaving", sa.Boolean(), nullable=False),
        sa.Column("wiring", sa.String()),
        sa.Column("generation", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("network_id", "broker_id", name=op.f("pk_network_members")),
        _refers("network_members", "network_id", "networks.id", ondelete="CASCADE"),
        _refers("network_members", "broker_id", "brokers.id"),
    )
    op.create_index("ix_network_members_broker_id", "network_members", ["broker_id"])
    op.create_table(
        "network_links",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("network_id", sa.String(), nullable=False),
        sa.Column("source_id", sa.String(), nullable=False),
        sa.Column("target_id", sa.String(), nullable=False),
        sa.Column("password_sealed", sa.String(), nullable=False),
        sa.Column("drains", sa.Boolean(), nullable=False),
        sa.Column("carried", sa.BigInteger(), nullable=False),
        sa.Column("counted", json, nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_network_links")),
        sa.UniqueConstraint(
            "source_id", "target_id", name=op.f("uq_network_links_source_id_target_id")
        ),
        _refers("network_links", "network_id", "networks.id", ondelete="CASCADE"),
        _refers("network_links", "source_id", "brokers.id"),
        _refers("network_links", "target_id", "brokers.id"),
    )
    op.create_index("ix_network_links_network_id", "network_links", ["network_id"])


def _refers(
    table: str, column: str, to: str, ondelete: str | None = None
) -> sa.ForeignKeyConstraint:
    name = op.f(f"fk_{table}_{column}")
    return sa.ForeignKeyConstraint([column], [to], name=name, ondelete=ondelete)
