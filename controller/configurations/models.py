from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from controller.sql.base import Base


class Configuration(Base):
    __tablename__ = "configurations"

    id: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), index=True)
    name: Mapped[str]
    engine: Mapped[str]
    # These three are as the caller spelled them.
    engine_type: Mapped[str]
    engine_version: Mapped[str]
    authentication_strategy: Mapped[str]
    latest_revision: Mapped[int]
    created_at: Mapped[datetime]

    @property
    def arn_resource(self) -> str:
        return f"configuration:{self.id}"


class Revision(Base):
    """Never changes once written."""

    __tablename__ = "configuration_revisions"

    configuration_id: Mapped[str] = mapped_column(
        ForeignKey(Configuration.id, ondelete="CASCADE"), primary_key=True
    )
    number: Mapped[int] = mapped_column(primary_key=True)
    description: Mapped[str | None]
    data: Mapped[bytes] = mapped_column(deferred=True)
    created_at: Mapped[datetime]
