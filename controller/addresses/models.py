from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from controller.brokers.models import Broker
from controller.sql.base import Base


class StablePort(Base):
    """A port of a pair's stable address, whose name is `Broker.stable_host_name`."""

    __tablename__ = "stable_ports"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    broker_id: Mapped[str] = mapped_column(ForeignKey(Broker.id, ondelete="CASCADE"), index=True)
    protocol: Mapped[str]
