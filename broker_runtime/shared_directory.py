"""The directory that nodes share. Its marker tells it from an empty mount point."""

import uuid
from pathlib import Path

from broker_runtime.records import Record
from plumbing.files import make_directory

MARKER = "mqplane-shared.json"
STORES = "stores"
NODES = "nodes"  # a lock file for each


class SharedMarker(Record):
    id: str


def mark_shared(directory: Path) -> str:
    """Only on an operator's word: a node cannot know that the right file system is mounted."""
    if (existing := shared_id(directory)) is not None:
        return existing
    for each in (directory, directory / STORES, directory / NODES):
        make_directory(each, 0o711)
    marker = SharedMarker(id=str(uuid.uuid4()))
    marker.save(directory / MARKER)
    return marker.id


def shared_id(directory: Path) -> str | None:
    marker = SharedMarker.load(directory / MARKER)
    return marker.id if marker else None
