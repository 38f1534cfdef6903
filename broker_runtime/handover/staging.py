"""Where a store arrives: beside its final place, and out of every broker's reach.

One rename makes it the store, so whatever is found under that name is whole.
"""

import os
import shutil
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

from broker_runtime.handover.channel import Garbled
from broker_runtime.handover.contents import Block, is_as_described, opened, place_of, roots
from broker_runtime.handover.messages import Entry
from broker_runtime.handover.tracker import Tracker
from broker_runtime.layout import InstancePaths
from broker_runtime.records import Record, StoreMarker
from broker_runtime.tree_copy import allocated_bytes
from contracts.specs import Workload
from plumbing.errors import ActionableError
from plumbing.files import make_directory, sync_directory

_MIB = 1024**2
_SYNC_BYTES = 16 * _MIB  # bounds the wait at any one fsync, and so the wait for a cancellation


class Arrival(Record):
    """The handover that the staged copy came from or, once that is in place, the store."""

    handover_id: str


class Staging:
    def __init__(
        self, final: InstancePaths, workload: Workload, disk_reserve: int, tracker: Tracker
    ) -> None:
        self.paths = InstancePaths(final.records, final.workspace / "incoming")
        self._final, self._workload = final, workload
        self._disk_reserve, self._tracker = disk_reserve, tracker
        self._arrival = final.workspace / "arrival.json"

    @property
    def is_in_place(self) -> bool:
        return os.path.lexists(self._final.store)

    async def claim(self, handover_id: str) -> None:
        """Keeps what this handover has brought so far, and clears what an earlier one left."""
        final, arrival = self._final, Arrival.load(self._arrival)
        if arrival is not None and arrival.handover_id == handover_id:
            return
        was_started = final.spec_in_force.exists() or final.rendering.exists()
        if self.is_in_place and (arrival is None or was_started):
            raise ActionableError(f"There is a message store in {final.store} already.")
        self._make_shared_with_broker(final.workspace)
        sync_directory(final.workspace.parent)
        await self.discard()
        if self.is_in_place:
            final.store.rename(make_directory(self.paths.workspace, 0o700) / final.store.name)
            sync_directory(final.workspace)
            await self.discard()
        Arrival(handover_id=handover_id).save(self._arrival)

    async def lay_out(self, marker: StoreMarker, entries: list[Entry]) -> list[Path]:
        """Makes the directories, and says where each entry belongs."""
        if marker.store_id != self._workload.store_id or marker.returning:
            raise Garbled("a store that is not this broker's")
        make_directory(self.paths.workspace, 0o700)
        self._make_shared_with_broker(self.paths.store)
        if marker.copy_build:
            make_directory(self.paths.store_copy, 0o700)
        directories = {make_directory(root, 0o700) for root in roots(self.paths, marker)}
        places: dict[Path, None] = {}
        for entry in entries:
            place = place_of(self.paths, marker, entry)
            if place is None or place in places or place.parent not in directories:
                raise Garbled("a path that has no place in a store")
            places[place] = None
            if entry.is_directory:
                directories.add(make_directory(place, 0o700))
                if os.geteuid() == 0:
                    os.chown(place, self._workload.uid, self._workload.uid)
            await self._tracker.step()
        wanted = sum(entry.allocated for entry in entries)
        self._check_room(max(0, wanted - allocated_bytes(self.paths.store)))
        marker.save(self.paths.store_marker)
        return list(places)

    def holds(self, place: Path, entry: Entry) -> bool:
        with suppress(FileNotFoundError):
            return entry.is_directory or is_as_described(place.lstat(), entry)
        return False

    async def write(
        self, place: Path, entry: Entry, blocks: AsyncIterator[Block], *, resume: bool
    ) -> None:
        flags = os.O_WRONLY | os.O_NOFOLLOW | (0 if resume else os.O_CREAT | os.O_TRUNC)
        with opened(place, flags) as file:
            unsynced = 0
            async for end, data in blocks:
                self._check_room(len(data))
                unsynced += len(data)
                while data:
                    data = data[os.pwrite(file, data, end - len(data)) :]
                if unsynced >= _SYNC_BYTES:
                    os.fsync(file)
                    unsynced = 0
            os.ftruncate(file, entry.size)
            os.fchmod(file, 0o600)
            if os.geteuid() == 0:
                os.fchown(file, self._workload.uid, self._workload.uid)
            os.fsync(file)  # before the time stamp, which is what marks a file as finished
            os.utime(file, ns=(entry.modified_ns, entry.modified_ns))

    async def flush(self) -> None:
        """Afterwards all is on the disk, and reading it back asks the disk, not the cache."""
        for directory, _, names in os.walk(self.paths.store):
            for name in names:
                with opened(Path(directory, name), os.O_RDONLY) as file:
                    os.fsync(file)
                    if hasattr(os, "posix_fadvise"):
                        os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED)
                await self._tracker.step()
            sync_directory(Path(directory))
            await self._tracker.step()

    def put_in_place(self) -> None:
        """Repeat it after a crash."""
        if not self.is_in_place:
            self.paths.store.rename(self._final.store)
        with suppress(FileNotFoundError):
            self.paths.workspace.rmdir()
        sync_directory(self._final.workspace)

    async def discard(self) -> None:
        for directory, _, names in os.walk(self.paths.workspace, topdown=False):
            for name in names:
                Path(directory, name).unlink()
                await self._tracker.step()
            Path(directory).rmdir()

    def _check_room(self, needed: int) -> None:
        room = max(0, shutil.disk_usage(self._final.workspace).free - self._disk_reserve)
        if needed > room:
            raise ActionableError(
                f"The message store needs {-(-needed // _MIB)} MiB more on the new node, whose"
                f" disk has {room // _MIB} MiB free above its reserve."
            )

    def _make_shared_with_broker(self, directory: Path) -> None:
        as_root = os.geteuid() == 0
        make_directory(directory, 0o700).chmod(0o750 if as_root else 0o700)
        if as_root:
            os.chown(directory, 0, self._workload.uid)
