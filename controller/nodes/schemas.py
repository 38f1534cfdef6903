from datetime import datetime

from pydantic import BaseModel

from contracts.joining import JOIN_PATH, JoinReply, JoinRequest
from contracts.reports import NodeFacts

__all__ = ["JOIN_PATH", "JoinReply", "JoinRequest", "NodeView"]


class NodeView(BaseModel):
    id: str
    name: str
    zone: str
    reporting: bool
    reported_at: datetime | None
    instances: int
    reserved_memory_bytes: int
    facts: NodeFacts
