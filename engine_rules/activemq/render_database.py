"""A pair's store in PostgreSQL, in place of KahaDB."""

from contracts.specs import StoreKind, Workload
from engine_rules.activemq.render_xml import Element, Unrenderable, part


def set_database_store(broker: Element, workload: Workload) -> None:
    """The launcher makes the store, since it has a password. KahaDB's tuning goes with KahaDB."""
    if workload.pairing is None or workload.pairing.store != StoreKind.JDBC:
        return
    if workload.pairing.database is None:  # it would start on an empty KahaDB, with no lock
        raise Unrenderable("the pair's store is in a database, but none is named")
    broker.remove(part(broker, "persistenceAdapter"))
