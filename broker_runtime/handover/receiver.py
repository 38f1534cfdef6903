"""The end that fetches the store, reads it back, and puts it in place."""

import asyncio
import errno
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from broker_runtime.handover.channel import Channel, Disconnected, Garbled, dial
from broker_runtime.handover.contents import Block, survey
from broker_runtime.handover.messages import Entry, Offer, Request, Status
from broker_runtime.handover.staging import Staging
from broker_runtime.handover.tracker import Tracker, first_of, forever
from broker_runtime.instance import Instance, Site
from broker_runtime.layout import InstancePaths
from contracts.specs import Handover
from plumbing.errors import ActionableError

POLL_SECONDS = 0.2
_COPYING_PERCENT = 75  # the rest is for reading back
_COPIES = 2  # what a crash left may be damaged, so a copy that differs is made once more


class Receiver:
    def __init__(
        self, site: Site, instance: Instance, handover: Handover, tracker: Tracker
    ) -> None:
        self._instance, self._handover, self._tracker = instance, handover, tracker
        self._staging = Staging(instance.paths, instance.workload, site.disk_reserve, tracker)
        self._entries: list[Entry] = []
        self._places: list[Path] = []
        self._index = self._offset = 0  # where a new connection goes on

    async def run(self) -> None:
        """Ends only by failing or being cancelled: a sender that restarts must hear the news."""
        try:
            await first_of(
                self._receive(),
                self._until_it_ends(self._exchange_statuses),
                self._tracker.insist_on_progress(),
            )
        except Exception as error:
            with suppress(OSError):
                await self._staging.discard()  # half a copy must not keep a disk full
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise ActionableError("The new node's disk is full.") from error
            raise

    async def _receive(self) -> None:
        await self._staging.claim(self._handover.id)
        if self._staging.is_in_place:
            digest = await self._read_back(self._instance.paths)
        else:
            digest = await self._make_a_true_copy()
        self._staging.put_in_place()
        self._tracker.reach(100)
        self._tracker.conclude(digest)
        await forever()

    async def _make_a_true_copy(self) -> str:
        for _ in range(_COPIES):
            await self._until_it_ends(self._fetch)
            await self._staging.flush()
            digest = await self._read_back(self._staging.paths)
            while self._tracker.peer.digest is None:
                await asyncio.sleep(POLL_SECONDS)
            if digest == self._tracker.peer.digest:
                return digest
            await self._staging.discard()
            self._entries = []
        raise ActionableError("The copy of the message store differs from the original.")

    async def _read_back(self, paths: InstancePaths) -> str:
        def note(fraction: float) -> None:
            self._tracker.reach(_COPYING_PERCENT + int(fraction * (99 - _COPYING_PERCENT)))

        instance = self._instance
        contents = await survey(paths, instance.workload, instance.driver, self._tracker)
        return await contents.digest(self._tracker, note)

    async def _until_it_ends(self, talk: Callable[[Channel], Awaitable[None]]) -> None:
        address = self._handover.address
        while True:
            try:
                async with dial(self._handover) as channel:
                    return await talk(channel)
            except Disconnected as error:
                self._tracker.obstacle = (
                    f"The last call to port {address.port} of {address.host} failed: {error}."
                )
            await asyncio.sleep(POLL_SECONDS)

    async def _exchange_statuses(self, channel: Channel) -> None:
        """Either end may read its disk for far longer than the other would wait in silence."""
        while True:
            await channel.send(Request(wants="status", status=self._tracker.status))
            self._tracker.hear(await channel.receive(Status))
            self._tracker.obstacle = ""
            await asyncio.sleep(POLL_SECONDS)

    async def _fetch(self, channel: Channel) -> None:
        await channel.send(Request(wants="contents"))
        offer = await channel.receive(Offer)
        entries = [await channel.receive(Entry) for _ in range(offer.entries)]
        if not entries:
            raise Garbled("an empty store")
        if entries != self._entries:
            self._places = await self._staging.lay_out(offer.marker, entries)
            self._entries, self._index, self._offset = entries, 0, 0
        total = max(1, sum(entry.allocated for entry in entries))
        done = sum(entry.allocated for entry in entries[: self._index])
        while self._index < len(entries):
            entry, place = entries[self._index], self._places[self._index]
            if not self._staging.holds(place, entry):
                blocks = self._blocks(channel, entry, done, total)
                await self._staging.write(place, entry, blocks, resume=self._offset > 0)
            self._index, self._offset, done = self._index + 1, 0, done + entry.allocated
            self._tracker.reach(_COPYING_PERCENT * done // total)
            await self._tracker.step()

    async def _blocks(
        self, channel: Channel, entry: Entry, done: int, total: int
    ) -> AsyncIterator[Block]:
        if self._offset < entry.size:
            await channel.send(Request(wants="file", entry=self._index, offset=self._offset))
        while self._offset < entry.size:
            block = await channel.receive_block()
            if not self._offset + max(1, len(block.data)) <= block.end <= entry.size:
                raise Garbled("data that lies outside its file")
            yield block
            self._offset = block.end
            share = entry.allocated * block.end // entry.size
            self._tracker.reach(_COPYING_PERCENT * (done + share) // total)
            await self._tracker.step()
