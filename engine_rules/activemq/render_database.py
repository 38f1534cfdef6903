"""A pair's store in PostgreSQL, in place of KahaDB."""

from contracts.specs import Workload
from engine_rules.activemq.render_xml import Element


def set_database_store(broker: Element, workload: Workload) -> None:
    return None
