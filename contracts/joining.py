"""The one HTTP call by which a node trades a one-use token for a key of its own."""

from pydantic import Field

from contracts.message import Message
from contracts.reports import NodeFacts

JOIN_PATH = "/api/v1/nodes/join"


class JoinRequest(Message):
    token: str = Field(repr=False, max_length=200)
    facts: NodeFacts
    # Random. A repeat with the same one gets the same reply, in case the first was lost.
    attempt: str | None = Field(None, repr=False, min_length=32, max_length=200)


class JoinReply(Message):
    node_id: str
    name: str
    key: str = Field(repr=False)
