"""The end that has the store. It only reads, so it works on a full disk too."""

import asyncio
import errno
import socket
from collections import Counter
from contextlib import closing, suppress

from broker_runtime.handover.channel import (
    Channel,
    Disconnected,
    Garbled,
    answer,
    first_certificate,
    serving_context,
)
from broker_runtime.handover.contents import Contents, survey
from broker_runtime.handover.messages import Offer, Request
from broker_runtime.handover.tracker import Tracker, first_of, forever
from broker_runtime.instance import Instance, Site
from contracts.specs import Handover
from plumbing.errors import ActionableError

MAX_STRANGERS = 64  # connections that have not proved the secret yet
_ACCEPT_RETRY_SECONDS = 0.1


class Sender:
    def __init__(
        self, site: Site, instance: Instance, handover: Handover, tracker: Tracker
    ) -> None:
        self._site, self._instance = site, instance
        self._handover, self._tracker = handover, tracker
        identity = instance.workload.tls
        pinned = first_certificate(handover.certificate_pem)
        if first_certificate(identity.certificate_pem) != pinned:
            raise ActionableError("The broker's certificate changed while it was being moved.")
        self._context = serving_context(identity)
        self._strangers: dict[asyncio.Task[None], str] = {}  # their hosts, the oldest first

    async def run(self) -> None:
        """Ends only by failing or being cancelled: the receiver may come back at any time."""
        instance, tracker = self._instance, self._tracker
        contents = await survey(instance.paths, instance.workload, instance.driver, tracker)
        tracker.obstacle = f"The other node did not reach port {self._handover.address.port}."
        with self._listen() as listener:
            await first_of(
                self._accept(listener, contents),
                self._report_digest(contents),
                tracker.insist_on_progress(),
            )

    def _listen(self) -> socket.socket:
        host, port = self._site.listen, self._handover.address.port
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            listener = socket.create_server(
                (host, port), family=family, backlog=socket.SOMAXCONN, dualstack_ipv6=host == "::"
            )
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise ActionableError(
                    f"Another program on the node is using port {port}."
                ) from None
            raise
        listener.setblocking(False)
        return listener

    async def _report_digest(self, contents: Contents) -> None:
        self._tracker.conclude(await contents.digest(self._tracker))
        await forever()

    async def _accept(self, listener: socket.socket, contents: Contents) -> None:
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.TaskGroup() as callers:
                while True:
                    try:
                        caller, (host, *_) = await loop.sock_accept(listener)
                    except OSError:  # it hung up already, or descriptors are short
                        await asyncio.sleep(_ACCEPT_RETRY_SECONDS)
                        continue
                    self._make_room()
                    self._strangers[callers.create_task(self._serve(caller, contents))] = host
                    await asyncio.sleep(0)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    def _make_room(self) -> None:
        """The host with the most connections pays, so that it cannot push out the receiver."""
        if len(self._strangers) >= MAX_STRANGERS:
            [(busiest, _)] = Counter(self._strangers.values()).most_common(1)
            oldest = next(task for task, host in self._strangers.items() if host == busiest)
            del self._strangers[oldest]
            oldest.cancel()

    async def _serve(self, caller: socket.socket, contents: Contents) -> None:
        task = asyncio.current_task()
        assert task is not None
        try:
            with suppress(Disconnected):
                async with answer(caller, self._context, self._handover) as channel:
                    self._strangers.pop(task, None)
                    self._tracker.obstacle = "The other node stopped taking it."
                    while True:
                        await self._reply(channel, await channel.receive(Request), contents)
        finally:
            self._strangers.pop(task, None)

    async def _reply(self, channel: Channel, request: Request, contents: Contents) -> None:
        entries = contents.entries
        if request.wants == "status":
            self._tracker.hear(request.status)
            self._tracker.reach(request.status.percent)
            await channel.send(self._tracker.status)
        elif request.wants == "contents":
            await channel.send(Offer(marker=contents.marker, entries=len(entries)))
            for entry in entries:
                await channel.send(entry)
                await asyncio.sleep(0)
        elif request.entry < len(entries) and request.offset < entries[request.entry].size:
            with closing(contents.blocks(entries[request.entry], request.offset)) as blocks:
                for block in blocks:
                    await channel.send_block(block)
                    await asyncio.sleep(0)
        else:
            raise Garbled("a request for something that the store does not hold")
