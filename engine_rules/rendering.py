"""What a renderer needs to know besides the workload."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Placement:
    broker_id: str
    instance_id: str
    listen_address: str  # an IP address, perhaps a wildcard
    disk_reserve_bytes: int
