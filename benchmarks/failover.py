"""How long a pair is out when its active instance dies or hangs, and what a reboot costs."""

import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.first_message import poll
from benchmarks.pair import Pair
from benchmarks.plane import scratch_plane
from benchmarks.stock import free_ports, pairs
from benchmarks.stock.pairs import LOCK_POLL_SECONDS, StockPair
from chaos.postgres import Postgres

ROUNDS = 3  # a round of all three stock pairs takes most of a minute
MESSAGES = 10_000
_SETTLE_SECONDS = 1
_FREEZES = 2

Side = tuple[Callable[[float], float], list[float]]


def run(rounds: int) -> list[Figure]:
    with tempfile.TemporaryDirectory(dir="/tmp") as name, _postgres(Path(name)) as postgres:
        scratch, url = Path(name), postgres.create_database("stores")
        with scratch_plane(scratch / "home", nodes=2, store_database_url=url) as plane:
            pair = Pair(plane, "shared", MESSAGES)
            figures = [_kills_on_kahadb(pair, scratch, rounds), *_without_peer(pair, "Shared")]
            plane.delete_broker(pair.id)
            pair = Pair(plane, "jdbc", MESSAGES)
            figures += _kills_on_jdbc(pair, scratch, postgres, rounds)
            return figures + _without_peer(pair, "JDBC")


def _kills_on_kahadb(pair: Pair, scratch: Path, rounds: int) -> Figure:
    figure = Figure("Shared store: kill -9 to the next acknowledged send", "s", 0.25, "stock")
    with StockPair(scratch / "kahadb", pairs.kahadb(), MESSAGES) as stock:
        stock.start()
        _in_turns(rounds, (_settled(pair), figure.ours), (_over_its_poll(stock), figure.peer))
    return figure


def _kills_on_jdbc(pair: Pair, scratch: Path, postgres: Postgres, rounds: int) -> list[Figure]:
    name = "JDBC store: kill -9 to the next acknowledged send"
    by_row = Figure(name, "s", 0.5, "stock with the default locker, a row lock")
    by_lease = Figure(name, "s", 0.5, "stock with the lease locker", ours=by_row.ours)
    with (
        StockPair(scratch / "row", pairs.jdbc_with_default_locker(postgres), MESSAGES) as row,
        StockPair(scratch / "lease", pairs.jdbc_with_lease_locker(postgres), MESSAGES) as lease,
    ):
        row.start()
        lease.start()
        _in_turns(
            rounds,
            (_settled(pair), by_row.ours),
            (_settled(row), by_row.peer),
            (_over_its_poll(lease), by_lease.peer),
        )
    return [by_row, by_lease]


def _without_peer(pair: Pair, store: str) -> list[Figure]:
    frozen = Figure(f"{store} store: SIGSTOP to the next acknowledged send", "s", 15, by_worst=True)
    frozen.ours = [pair.freeze_active(2 * share) for share in _evenly(_FREEZES)]
    name = f"{store} store: a JMS failover client's failures in a rolling reboot"
    failed = Figure(name, "sends", 0, ours=[pair.sends_failed_by_a_reboot()], by_worst=True)
    return [frozen, failed]


def _in_turns(rounds: int, *sides: Side) -> None:
    """No round warms up, since every takeover is by a new process."""
    for number, share in enumerate(_evenly(rounds)):
        for measure, values in sides[::-1] if number % 2 else sides:
            values.append(measure(share))


def _evenly(count: int) -> list[float]:
    return [(number + 0.5) / count for number in range(count)]


def _over_its_poll(pair: StockPair) -> Callable[[float], float]:
    return lambda share: pair.kill_active(share * LOCK_POLL_SECONDS)


def _settled(pair: Pair | StockPair) -> Callable[[float], float]:
    """For a standby that looks at least once a second."""
    return lambda share: pair.kill_active(_SETTLE_SECONDS + share)


@contextmanager
def _postgres(scratch: Path) -> Iterator[Postgres]:
    scratch.chmod(0o711)
    postgres = Postgres(scratch / "postgres", "127.0.0.1", free_ports(["sql"])["sql"])
    quiet = subprocess.DEVNULL
    subprocess.run(postgres.initdb, cwd="/", stdout=quiet, stderr=quiet, check=True)
    with subprocess.Popen(postgres.server, cwd="/", stdout=quiet, stderr=quiet) as server:
        try:
            poll(postgres.answers, "PostgreSQL to start")
            yield postgres
        finally:
            server.send_signal(signal.SIGINT)
