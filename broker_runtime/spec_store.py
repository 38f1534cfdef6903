"""Specs on disk, sealed because they hold the broker's secrets."""

from broker_runtime.identity import Identity
from broker_runtime.layout import NodePaths
from contracts.specs import InstanceSpec
from plumbing.files import make_directory, sync_directory, write_atomically
from plumbing.sealing import Key, seal, unseal


class SpecStore:
    def __init__(self, node: NodePaths, identity: Identity) -> None:
        self._node = node
        self.use(identity)

    def use(self, identity: Identity) -> None:
        self._keys = [Key.from_text(text) for text in identity.keys]

    def load(self, instance_id: str) -> InstanceSpec | None:
        try:
            sealed = self._node.instance(instance_id).spec.read_text()
        except FileNotFoundError:
            return None
        return InstanceSpec.model_validate_json(unseal(self._keys, sealed, _purpose(instance_id)))

    def save(self, spec: InstanceSpec) -> None:
        paths = self._node.instance(spec.instance_id)
        if not paths.records.is_dir():
            sync_directory(make_directory(paths.records, 0o700).parent)
        sealed = seal(self._keys[0], spec.model_dump_json(), _purpose(spec.instance_id))
        write_atomically(paths.spec, sealed)


def _purpose(instance_id: str) -> str:
    return f"stored-spec:{instance_id}"
