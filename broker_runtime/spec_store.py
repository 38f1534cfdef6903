"""Specs on disk, sealed because they hold the broker's secrets."""

from pathlib import Path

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
        return self._read(instance_id, self._node.instance(instance_id).spec)

    def save(self, spec: InstanceSpec) -> None:
        self._write(spec, self._node.instance(spec.instance_id).spec)

    def load_in_force(self, instance_id: str) -> InstanceSpec | None:
        return self._read(instance_id, self._node.instance(instance_id).spec_in_force)

    def save_in_force(self, spec: InstanceSpec) -> None:
        self._write(spec, self._node.instance(spec.instance_id).spec_in_force)

    def _read(self, instance_id: str, path: Path) -> InstanceSpec | None:
        try:
            sealed = path.read_text()
        except FileNotFoundError:
            return None
        return InstanceSpec.model_validate_json(unseal(self._keys, sealed, _purpose(instance_id)))

    def _write(self, spec: InstanceSpec, path: Path) -> None:
        if not path.parent.is_dir():
            sync_directory(make_directory(path.parent, 0o700).parent)
        sealed = seal(self._keys[0], spec.model_dump_json(), _purpose(spec.instance_id))
        write_atomically(path, sealed)


def _purpose(instance_id: str) -> str:
    return f"stored-spec:{instance_id}"
