"""What the two ends say to each other, once the receiver has proved the secret.

The receiver sends a `Request`, and the sender answers:

    status      its own `Status`
    contents    an `Offer`, and then each `Entry`, a directory before what it holds
    file        the blocks of that entry from `offset` on, until one ends where the file does
"""

from typing import Literal

from pydantic import Field

from broker_runtime.records import StoreMarker
from contracts.message import Message

MAX_ENTRIES = 250_000  # the list is held in memory; 200 GB of journal is 6,400 files
MAX_PATH_LENGTH = 1024
_LARGEST = 2**63 - 1


class Status(Message):
    steps: int = 0  # changes for as long as this end gets anywhere
    percent: int = Field(0, ge=0, le=100)
    digest: str | None = None


class Request(Message):
    wants: Literal["status", "contents", "file"]
    status: Status = Status()
    entry: int = Field(0, ge=0)  # counted in the order of the contents
    offset: int = Field(0, ge=0)


class Offer(Message):
    marker: StoreMarker
    entries: int = Field(ge=0, le=MAX_ENTRIES)


class Entry(Message):
    path: str = Field(max_length=MAX_PATH_LENGTH)  # relative to the store
    is_directory: bool = False
    size: int = Field(0, ge=0, le=_LARGEST)
    allocated: int = Field(0, ge=0, le=_LARGEST)
    modified_ns: int = Field(0, ge=-_LARGEST, le=_LARGEST)
