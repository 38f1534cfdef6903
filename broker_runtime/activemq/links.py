"""What the launcher is told of links, and what it says of them. Bridges.java is the other side."""

from broker_runtime.driver import Traffic
from contracts.specs import Workload


def link_values(workload: Workload) -> dict[str, str]:
    return {f"bridge.{login.username}": login.password for login in workload.bridge_logins}


def read_traffic(text: str) -> Traffic:
    return Traffic()
