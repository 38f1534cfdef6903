from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from controller.sql.base import Base


class AddedBuild(Base):
    """A release that the operator added. Specs carry its lock, so any node can fetch it."""

    __tablename__ = "added_builds"

    engine: Mapped[str] = mapped_column(primary_key=True)
    version: Mapped[str] = mapped_column(primary_key=True)
    lock: Mapped[str] = mapped_column(deferred=True)
    added_at: Mapped[datetime]
