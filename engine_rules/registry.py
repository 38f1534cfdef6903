"""The engines on offer."""

from engine_rules.activemq.rules import ACTIVEMQ
from engine_rules.engine import Engine

ENGINES: dict[str, Engine] = {ACTIVEMQ.name: ACTIVEMQ}
DEFAULT_ENGINE = ACTIVEMQ
# Amazon has these, so asking for one deserves a better answer than "unknown".
PLANNED_ENGINES = {"rabbitmq": "RabbitMQ"}
