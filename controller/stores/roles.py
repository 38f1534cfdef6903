"""Names and passwords in the store's database. They are derived, so no row holds them."""

from contracts.specs import StoreDatabase
from controller.brokers.models import Broker, Instance
from controller.core.service import Plane


def database_for(plane: Plane, broker: Broker, instance: Instance) -> StoreDatabase:
    raise NotImplementedError
