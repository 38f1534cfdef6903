"""What the launcher is told of a store in PostgreSQL. DatabaseStore.java is the other side."""

from contracts.specs import Workload


def database_values(workload: Workload) -> dict[str, str]:
    return {}
