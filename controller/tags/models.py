from sqlalchemy.orm import Mapped, mapped_column

from controller.sql.base import Base


class Tag(Base):
    __tablename__ = "tags"

    resource_id: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
