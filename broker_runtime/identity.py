"""Who this node is to the plane. Light enough for the command line to import."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from broker_runtime.layout import NodePaths
from plumbing.errors import ActionableError
from plumbing.files import write_atomically

_VERSION = 1


@dataclass(frozen=True)
class Identity:
    node_id: str
    # The current key first. Those of earlier joins still open the specs on disk.
    keys: tuple[str, ...] = field(repr=False)
    token_digest: str  # a restart with the token that was already spent is no request to re-join


def has_joined(home: Path, node_name: str) -> bool:
    return NodePaths.of(home, node_name).identity.is_file()


def load_identity(node: NodePaths) -> Identity | None:
    try:
        saved = json.loads(node.identity.read_bytes())
        if saved["version"] != _VERSION:
            raise ActionableError(f"{node.identity} was written by a newer release of mqplane.")
        return Identity(saved["node_id"], tuple(saved["keys"]), saved["token_digest"])
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise ActionableError(
            f"{node.identity} is damaged. Restore it, or remove it and join with a new token."
        ) from None


def save_identity(node: NodePaths, identity: Identity) -> None:
    write_atomically(node.identity, json.dumps({"version": _VERSION, **asdict(identity)}))
