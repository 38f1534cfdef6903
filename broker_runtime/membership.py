"""An instance's dealings with its pair's shared store. None of them can hang its keeper."""

import time
from contextlib import suppress
from pathlib import Path

from broker_runtime.chronicle import Chronicle
from broker_runtime.conversion import Conversion
from broker_runtime.errands import Errands
from broker_runtime.instance import Instance, Site
from broker_runtime.shared_store import SharedStore
from broker_runtime.store_upgrade import refuse_older_line
from contracts.specs import InstanceSpec, Pairing
from plumbing.errors import ActionableError

_GLANCE_SECONDS = 1.0
_AWAIT_SECONDS = 0.25


class Membership:
    def __init__(self, site: Site, chronicle: Chronicle) -> None:
        self._site, self._chronicle = site, chronicle
        self._errands = Errands()
        self._conversion = Conversion(self._errands, site.disk_reserve)
        self._recorded_roster: int | None = None
        self._store_build: str | None = None

    def check(self, instance: Instance) -> None:
        """Raises if it is known that this instance could not start. Another may be running."""
        store = self._mounted_store(instance)
        if self._conversion.is_due(instance):
            self._conversion.check(instance, store)
        elif self._errands.run(store.exists) or self._expects_store(instance):
            self._errands.run(lambda: self._check_store(instance, store))

    def advance(self, instance: Instance) -> str | None:
        """Only while no process runs. Says what it is doing, or None once the store is in place."""
        if self._conversion.is_copying:
            return self._conversion.advance(instance, self._store(instance))
        store = self._mounted_store(instance)
        if self._conversion.is_due(instance):
            return self._conversion.advance(instance, store)
        awaited = instance.workload.expects_store and not self._has_known_store(instance)
        if awaited and not self._errands.run(store.exists):
            time.sleep(_AWAIT_SECONDS)
            return (
                f"The instance waits for the message store to appear in {store.path}. If the"
                " broker is becoming a pair, the other instance is moving it there."
            )
        return None

    def join(self, instance: Instance) -> Path:
        """Returns where the store really is. It is made if the pair is new."""
        store, workload = self._mounted_store(instance), instance.workload
        may_create = not self._expects_store(instance)

        def enter() -> Path:
            if may_create and not store.exists():
                store.check_membership(_pairing(instance))
                store.create(workload, instance.driver)
            self._check_store(instance, store)
            store.record_roster(workload, _pairing(instance))
            return store.path.resolve()

        path = self._errands.run(enter)
        self._recorded_roster = _pairing(instance).roster
        if self._chronicle.history.joined_store_id != workload.store_id:
            self._chronicle.remember(
                joined_store_id=workload.store_id, shared_id=_pairing(instance).shared_id
            )
        return path

    def record_roster(self, instance: Instance) -> None:
        pairing = _pairing(instance)
        if self._recorded_roster != pairing.roster:
            store = self._mounted_store(instance)
            self._errands.run(lambda: store.record_roster(instance.workload, pairing))
            self._recorded_roster = pairing.roster

    def store_build(self, instance: Instance) -> str | None:
        """The last that is known. It also learns whether the partner has served."""
        if not self._errands.is_busy:
            with suppress(ActionableError, OSError):
                store, store_id = self._store(instance), instance.workload.store_id
                build, served = self._errands.run(
                    lambda: (store.newest_build(), store.has_served()), _GLANCE_SECONDS
                )
                self._store_build = build or self._store_build
                if served and self._chronicle.history.joined_store_id == store_id:
                    self._chronicle.note_served(store_id)
        return self._store_build

    def discard(self, spec: InstanceSpec) -> None:
        if (store_id := spec.discards_shared_store) is None:
            return
        with suppress(ActionableError):  # an unreadable record must not block a delete
            self._chronicle.load_history()
        history = self._chronicle.history
        if self._site.shared_directory is None and history.joined_store_id != store_id:
            return  # it was never this node's to remove
        store = SharedStore(self._site.shared_directory, store_id, spec.instance_id)
        self._errands.run(lambda: store.check_mount(history.shared_id))
        self._errands.run(store.discard)

    def pause(self) -> None:
        self._conversion.cancel()

    def _check_store(self, instance: Instance, store: SharedStore) -> None:
        workload = instance.workload
        served = workload.expects_store or self._chronicle.has_served(workload.store_id)
        store.check_contents(instance.driver, served=served)
        store.check_membership(_pairing(instance))
        refuse_older_line(workload.build, store.newest_build())

    def _expects_store(self, instance: Instance) -> bool:
        return instance.workload.expects_store or self._has_known_store(instance)

    def _has_known_store(self, instance: Instance) -> bool:
        """Once there was a store, the partner may have served from it unseen."""
        history, marker = self._chronicle.history, instance.local_store_marker()
        known = instance.workload.store_id in (history.joined_store_id, history.served_store_id)
        return known or (marker is not None and marker.retired)

    def _store(self, instance: Instance) -> SharedStore:
        return SharedStore(
            self._site.shared_directory, instance.workload.store_id, instance.spec.instance_id
        )

    def _mounted_store(self, instance: Instance) -> SharedStore:
        store, expected = self._store(instance), _pairing(instance).shared_id
        if expected is None:
            raise ActionableError("The spec does not say which shared directory has the store.")
        self._errands.run(lambda: store.check_mount(expected))
        return store


def _pairing(instance: Instance) -> Pairing:
    assert instance.workload.pairing is not None
    return instance.workload.pairing
