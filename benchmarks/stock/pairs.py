"""Two stock brokers on one store."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from string import Template

import psycopg

from benchmarks.first_message import fill_store, poll, seconds_to_next_send, try_to_send
from benchmarks.stock import Stock
from chaos.postgres import USER, Postgres

LOCK_POLL_SECONDS = 10  # upstream's lockAcquireSleepInterval, for every locker

_KAHADB = '<kahaDB directory="../kahadb"/>'
_JDBC = Template(
    '<jdbcPersistenceAdapter dataSource="#store"$options>$locker</jdbcPersistenceAdapter>'
)
_DATA_SOURCE = Template("""\
<bean id="store" class="com.zaxxer.hikari.HikariDataSource" destroy-method="close">
    <property name="jdbcUrl" value="jdbc:postgresql://$address:$port/$database"/>
    <property name="username" value="$user"/>
    <property name="password" value="$password"/>
  </bean>""")


@dataclass(frozen=True)
class Store:
    adapter: str
    beans: str
    is_waiting: Callable[[Stock], bool]


def kahadb() -> Store:
    return Store(_KAHADB, "", lambda standby: "is locked by another server" in standby.log())


def jdbc_with_default_locker(postgres: Postgres) -> Store:
    """The standby does not poll: it blocks on a row that the active instance has locked."""
    url = postgres.create_database("row_lock")

    def is_blocked(_: Stock) -> bool:
        blocked = "SELECT 1 FROM pg_stat_activity WHERE datname = %s AND wait_event_type = 'Lock'"
        with psycopg.connect(url) as connection:
            return connection.execute(blocked, ["row_lock"]).fetchone() is not None

    adapter = _JDBC.substitute(options="", locker="")
    return Store(adapter, _data_source(postgres, "row_lock"), is_blocked)


def jdbc_with_lease_locker(postgres: Postgres) -> Store:
    """The default renewal, every 30 s, would let the default lease of 10 s run out."""
    postgres.create_database("lease")
    adapter = _JDBC.substitute(
        options=' lockKeepAlivePeriod="5000"', locker="<locker><lease-database-locker/></locker>"
    )
    beans = _data_source(postgres, "lease")
    return Store(adapter, beans, lambda standby: "attempting to acquire" in standby.log())


class StockPair:
    def __init__(self, directory: Path, store: Store, messages: int) -> None:
        directory.mkdir()
        self._store = store
        self._messages = messages
        self._active, self._standby = (
            Stock(directory / name, name, store.adapter, store.beans) for name in ("one", "two")
        )
        self._processes: dict[Stock, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "StockPair":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes.values():
            process.kill()
            process.wait()

    def start(self) -> None:
        active = self._active
        self._processes[active] = active.start()
        poll(lambda: try_to_send(active.stomp_port, active.tls), "a receipt from stock")
        fill_store(active.stomp_port, active.tls, self._messages)

    def kill_active(self, after_seconds: float) -> float:
        """Starts a standby, and kills so long after that one first found the store locked."""
        active, standby = self._active, self._standby
        self._processes[standby] = standby.start()
        poll(lambda: self._store.is_waiting(standby), "stock's standby to wait")
        time.sleep(after_seconds)
        victim = self._processes.pop(active)
        seconds = seconds_to_next_send(victim.kill, standby.stomp_port, standby.tls)
        victim.wait()
        self._active, self._standby = standby, active
        return seconds


def _data_source(postgres: Postgres, database: str) -> str:
    return _DATA_SOURCE.substitute(
        address=postgres.address,
        port=postgres.port,
        database=database,
        user=USER,
        password=postgres.password,
    )
