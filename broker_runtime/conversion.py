"""Moving a single broker's store into the shared directory, when the broker becomes a pair.

Each step is atomic, and at no point can both stores be served:

    1. copy to a draft, and verify    the local store is the one; a draft is never trusted again
    2. mark the local store retired   the draft is whole, and nothing may run
    3. rename the draft               the shared store is the one
    4. delete the local messages
"""

import shutil
import threading
from concurrent.futures import Future, wait
from contextlib import closing
from itertools import chain

from broker_runtime import workspace
from broker_runtime.errands import Errands
from broker_runtime.instance import Instance
from broker_runtime.records import StoreMarker
from broker_runtime.shared_store import SharedStore
from broker_runtime.tree_copy import allocated_bytes, copy_tree, verify_tree
from broker_runtime.workspace import Blocked

_MIB = 1024**2
_SLICE_SECONDS = 0.25  # of waiting, after which the keeper looks for news


class Conversion:
    def __init__(self, errands: Errands, disk_reserve: int) -> None:
        self._errands, self._disk_reserve = errands, disk_reserve
        self._copying: Future[None] | None = None
        self._cancelled = threading.Event()
        self._percent = 0

    def is_due(self, instance: Instance) -> bool:
        marker = instance.local_store_marker()
        if marker is not None and marker.retired:
            return bool(_local_parts(instance))
        return instance.driver.has_journal(instance.paths.workspace)

    def check(self, instance: Instance, store: SharedStore) -> None:
        """Raises if the copy cannot be made. The single broker may still be running."""
        instance.check_local_store(served=True)
        local, names = instance.paths.store, _local_parts(instance)
        for part in (local / name for name in names):
            if part.is_symlink():
                raise Blocked(
                    f"The message store cannot be moved to the shared directory, because {part}"
                    f" is a link. Link or mount the whole of {local} instead."
                )
        needed = allocated_bytes(local, names.__contains__)
        self._errands.run(lambda: self._check_target(store, needed))

    def advance(self, instance: Instance, store: SharedStore) -> str | None:
        """Only while no process runs. Says what it is doing, or None once the store has moved."""
        marker = instance.local_store_marker()
        if marker is None or not marker.retired:
            if self._copying is None:
                self.check(instance, store)
                assert marker is not None
                self._start_copy(instance, store, marker)
            if not self._has_copied():
                return f"The node is moving the store to the shared directory ({self._percent}%)."
            assert marker is not None
            marker.model_copy(update={"retired": True}).save(instance.paths.store_marker)
        self._errands.run(lambda: _publish(instance, store))
        workspace.empty_store(instance.paths)
        return None

    @property
    def is_copying(self) -> bool:
        return self._copying is not None

    def cancel(self) -> None:
        self._cancelled.set()
        self._copying = None

    def _check_target(self, store: SharedStore, needed: int) -> None:
        if store.exists():
            raise _two_stores(store)
        store.drop_draft()
        room = max(0, shutil.disk_usage(store.path.parent).free - self._disk_reserve)
        if needed > room:
            raise Blocked(
                f"The message store needs {-(-needed // _MIB)} MiB in the shared directory, which"
                f" has {room // _MIB} MiB free above its reserve."
                " Make room there, or consume some messages."
            )

    def _start_copy(self, instance: Instance, store: SharedStore, marker: StoreMarker) -> None:
        cancelled = self._cancelled = threading.Event()
        source, include = instance.paths.store, _local_parts(instance).__contains__
        total = 2 * allocated_bytes(source, include)

        def copy() -> None:
            done = 0
            store.begin_draft()
            try:
                with (
                    closing(copy_tree(source, store.draft, include)) as copying,
                    closing(verify_tree(source, store.draft, include)) as verifying,
                ):
                    for step in chain(copying, verifying):
                        if cancelled.is_set():
                            raise InterruptedError
                        done += step
                        self._percent = min(99, 100 * done // max(total, 1))
                served_by = marker.build or instance.workload.build
                store.finish_draft(instance.workload, instance.driver, served_by)
            except Exception:
                store.drop_draft()  # half a copy must not keep a disk full
                raise

        self._percent = 0
        self._copying = self._errands.start(copy)

    def _has_copied(self) -> bool:
        copying = self._copying
        assert copying is not None
        if wait([copying], _SLICE_SECONDS).not_done:
            return False
        self._copying = None
        copying.result()
        return True


def _local_parts(instance: Instance) -> list[str]:
    parts = workspace.store_parts(instance.driver)
    return [name for name in parts if (instance.paths.store / name).exists()]


def _publish(instance: Instance, store: SharedStore) -> None:
    if store.draft.exists() and not store.publish_draft():
        raise _two_stores(store)
    store.check_contents(instance.driver, served=True)


def _two_stores(store: SharedStore) -> Blocked:
    return Blocked(
        f"The message store cannot be moved to {store.path}, because a store is there already."
        " Move that one away, and the node goes on."
    )
