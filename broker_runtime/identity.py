"""Who this node is to the plane. Light enough for the command line to import."""

import json
from contextlib import suppress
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
    name: str | None = None  # the token's, which need not be the setting's


def find_node(home: Path, node_name: str) -> NodePaths:
    """A node answers to the name of its directory, and to the name that its token gave it."""
    named = NodePaths.of(home, node_name)
    if not named.identity.is_file():
        for node in NodePaths.all_in(home):
            with suppress(ActionableError):
                if (identity := load_identity(node)) and identity.name == node_name:
                    return node
    return named


def has_joined(home: Path, node_name: str) -> bool:
    return find_node(home, node_name).identity.is_file()


def load_identity(node: NodePaths) -> Identity | None:
    try:
        saved = json.loads(node.identity.read_bytes())
        if saved["version"] != _VERSION:
            raise ActionableError(f"{node.identity} was written by a newer release of mqplane.")
        return Identity(
            saved["node_id"], tuple(saved["keys"]), saved["token_digest"], saved.get("name")
        )
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise ActionableError(
            f"{node.identity} is damaged. Restore it, or remove it and join with a new token."
        ) from None


def save_identity(node: NodePaths, identity: Identity) -> None:
    write_atomically(node.identity, json.dumps({"version": _VERSION, **asdict(identity)}))
