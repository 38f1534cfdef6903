"""The engines that this node can run."""

from broker_runtime.activemq.driver import ActiveMqDriver
from broker_runtime.driver import Driver
from engine_rules.activemq.rules import ACTIVEMQ

DRIVERS: dict[str, Driver] = {ACTIVEMQ.name: ActiveMqDriver()}
