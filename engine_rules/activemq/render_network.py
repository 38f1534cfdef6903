"""What makes bridges safe, however they were declared."""

from contracts.specs import Workload
from engine_rules.activemq.render_xml import Element


def set_networking(broker: Element, workload: Workload) -> None:
    return None
