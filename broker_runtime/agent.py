"""The node's process: supervise what is on disk, join if need be, then serve the bus."""

import logging
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import psutil

from broker_runtime import cgroups
from broker_runtime.drivers import DRIVERS
from broker_runtime.facts import gather_facts
from broker_runtime.front import Front
from broker_runtime.identity import Identity, find_node, load_identity, save_identity
from broker_runtime.instance import Site
from broker_runtime.joining import join, token_digest
from broker_runtime.layout import NodePaths
from broker_runtime.network import resolve_listen_address
from broker_runtime.node_lock import hold_node
from broker_runtime.presence import Presence
from broker_runtime.settings import NodeSettings
from broker_runtime.spec_store import SpecStore
from broker_runtime.supervisor import Supervisor
from broker_runtime.uplink import Uplink, first_sequence
from contracts.reports import NodeFacts
from plumbing.bus import Bus
from plumbing.errors import ActionableError

log = logging.getLogger(__name__)

_EXIT_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_FIRST_LOOK_SECONDS = 2.0


def run(settings: NodeSettings) -> None:
    """Call it from the main thread. SIGTERM or SIGINT ends the process, and no broker."""
    if settings.redis_url is None:
        raise ActionableError("A node needs the setting redis_url (MQPLANE_REDIS_URL).")
    _exit_on_signals()
    node = find_node(settings.home, settings.node_name)
    try:
        node.create()
    except OSError as error:
        raise ActionableError(f"Cannot create {node.root}: {error.strerror}.") from error
    with hold_node(node):
        site = Site(
            node=node,
            cache=settings.cache,
            listen=resolve_listen_address(settings.listen),
            disk_reserve=int(settings.disk_reserve),
            hierarchy=cgroups.find_hierarchy(),
            drivers=DRIVERS,
            shared_directory=settings.shared_directory,
        )
        changed = threading.Event()
        identity = load_identity(node)
        presence = None
        if settings.shared_directory:
            node_id = identity.node_id if identity else None
            presence = Presence(settings.shared_directory, node_id, changed.set)

        def facts() -> NodeFacts:
            return gather_facts(settings, site, presence.view() if presence else None)

        def fresh_facts() -> NodeFacts:
            return gather_facts(settings, site, presence.look() if presence else None)

        if identity is None:
            if presence and (problem := presence.look().problem):
                raise ActionableError(f"This node cannot join with its shared_directory. {problem}")
            identity = _join(settings, node, fresh_facts, None)
        specs = SpecStore(node, identity)
        supervisor = Supervisor(site, specs, changed.set)
        token = settings.join_token
        if token and token_digest(token.get_secret_value()) != identity.token_digest:
            try:
                identity = _join(settings, node, fresh_facts, identity)
                specs.use(identity)
            except ActionableError as error:
                log.error("%s The node goes on with the identity that it has.", error)
        if presence:
            presence.become(identity.node_id)
            presence.look(_FIRST_LOOK_SECONDS)  # so that the lock is held before the first report
        name = identity.name or settings.node_name
        log.info("Node %s is up, as %s. Its files are in %s.", name, identity.node_id, node.root)
        bus = Bus(settings.redis_url.get_secret_value())
        front = Front(site, identity, changed.set)
        Uplink(bus, identity, supervisor, front, facts, changed, first_sequence(node)).run()


def _join(
    settings: NodeSettings, node: NodePaths, facts: Callable[[], NodeFacts], former: Identity | None
) -> Identity:
    if settings.api_url is None or settings.join_token is None:
        raise ActionableError(
            f"To join a plane, node {settings.node_name} needs the settings api_url and"
            " join_token (MQPLANE_API_URL, MQPLANE_JOIN_TOKEN)."
        )
    identity = join(settings.api_url, settings.join_token.get_secret_value(), facts, former)
    if former and former.name not in (None, identity.name) and node.instance_ids():
        log.error(
            "The join token is for node %s, but %s holds the brokers of node %s, which it stays."
            " To run both here, give the new one another node_name and a new token.",
            identity.name,
            node.root,
            former.name,
        )
        identity = replace(former, token_digest=identity.token_digest)
    try:
        save_identity(node, identity)
    except OSError as error:
        raise ActionableError(f"Cannot write {node.identity}: {error.strerror}.") from error
    return identity


def _exit_on_signals() -> None:
    """Everything on disk survives a crash, so there is nothing to finish first.

    Celery replaces signal handlers with its own, which wait for Redis. The wake-up descriptor
    hears a signal whichever handler is in place.
    """
    heard, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in _EXIT_SIGNALS:
        signal.signal(number, lambda *_: None)

    def await_signal() -> None:
        while os.read(heard, 1)[0] not in _EXIT_SIGNALS:
            pass
        _end_helpers()
        os._exit(0)

    threading.Thread(target=await_signal, name="signals", daemon=True).start()


def _end_helpers() -> None:
    """Downloads and compilers share our session; each broker has one of its own."""
    with suppress(psutil.Error):
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error, OSError):
                if os.getsid(child.pid) == os.getsid(0):
                    child.terminate()
