"""Two real brokers on one schema, each on a node of its own."""

import itertools
import threading
import uuid
from contextlib import contextmanager, suppress

import psutil
import psycopg

from broker_runtime import processes
from contracts.reports import Phase
from contracts.specs import Pairing, StoreDatabase, StoreKind
from controller.stores.schema import StoreSchema
from tests.broker_runtime.brokers import DRIVER
from tests.broker_runtime.clients import Refused, Stomp
from tests.broker_runtime.nodes import CACHE, Node
from tests.broker_runtime.specs import DEFAULT_BUILD, make_spec, revised
from tests.support.waiting import wait_until


class Member:
    def __init__(self, home, spec):
        self.node, self.spec = Node(home), spec
        self.login = spec.workload.pairing.database

    def start(self):
        self.node.supervisor.accept(self.spec)

    def await_active(self):
        return self.node.await_report(self.spec, Phase.READY)

    def await_standby(self):
        return self.node.await_report(self.spec, Phase.STANDBY)

    def await_death(self, words):
        return self.node.await_report(self.spec, Phase.FAILING, lambda said: words in said.detail)

    def await_log(self, words):
        def is_logged():
            with suppress(FileNotFoundError):
                return words in self.node.broker_log(self.spec)

        wait_until(is_logged, f"the log to say {words!r}")

    def restart(self, database=None, **workload):
        pairing = self.spec.workload.pairing.model_copy(
            update={"database": self.login.model_copy(update=database)}
        )
        self.spec = revised(self.spec, reboot=True, pairing=pairing, **workload)
        self.start()

    def process(self):
        return psutil.Process(processes.running_pid(self.node.paths(self.spec)))

    @contextmanager
    def unsupervised(self):
        """With its node's agent down, nothing but the broker itself can end or restart it."""
        self.node.supervisor.close()
        try:
            yield self.process()
        finally:
            self.node.start()

    def serves(self):
        try:
            with Stomp(self.spec):
                return True
        except (OSError, Refused):
            return False


class Pair:
    def __init__(self, postgres, home, **workload):
        self.postgres, self.url = postgres, postgres.new_store_url()
        self.schema = f"mq_{uuid.uuid4().hex}"
        self.database = self.url.rpartition("/")[2]
        first = make_spec(**workload)
        self.store_id = first.workload.store_id
        same = {"uid": first.workload.uid, "store_id": self.store_id}
        ids = (f"{first.broker_id}-1", f"{first.broker_id}-2")
        self.members = []
        for number, instance_id in enumerate(ids):
            database = StoreDatabase(
                hosts=[f"127.0.0.1:{postgres.port}"],
                database=self.database,
                schema_name=self.schema,
                role=f"{self.schema}_{number}",
                password=uuid.uuid4().hex,
            )
            pairing = Pairing(store=StoreKind.JDBC, roster=2, members=ids, database=database)
            spec = make_spec(**workload | same, pairing=pairing).model_copy(
                update={"instance_id": instance_id, "broker_id": first.broker_id}
            )
            self.members.append(Member(home / f"node-{number}", spec))
        with self.store() as store:
            store.create(self.store_id)
        self.admit(*self.members)

    @contextmanager
    def store(self):
        with psycopg.connect(self.url, autocommit=True) as connection:
            yield StoreSchema(connection, self.schema)

    def admit(self, *members):
        with self.store() as store:
            store.set_members(self.store_id, {m.login.role: m.login.password for m in members})

    def query(self, statement, *values):
        with self.postgres.superuser(self.database) as connection:
            connection.execute(f"SET search_path = {self.schema}")
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    def start(self):
        for member in self.members:
            member.start()
        return self.settled()

    def settled(self):
        """The active member and the standby."""
        try:
            active = wait_until(self._serving, "an active instance")
        except AssertionError as error:
            reports = [member.node.report(member.spec) for member in self.members]
            raise AssertionError(f"{error}; the last reports are {reports}") from None
        (standby,) = (member for member in self.members if member is not active)
        standby.await_standby()
        return active, standby

    def _serving(self):
        return next((member for member in self.members if member.serves()), None)


@contextmanager
def database_pair(postgres, home, build=DEFAULT_BUILD, **options):
    """Not yet started."""
    DRIVER.prepare(build, CACHE, lambda _: None)
    pair = Pair(postgres, home, build=build, **options)
    try:
        yield pair
    finally:
        for member in pair.members:
            member.node.destroy()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Senders:
    """Send numbered messages to one instance, each until its connection ends."""

    _numbers = itertools.count()

    def __init__(self, spec, count=4):
        self.acknowledged = []
        self._clients = [Stomp(spec) for _ in range(count)]
        self._threads = [
            threading.Thread(target=self._send, args=[client], daemon=True)
            for client in self._clients
        ]
        for thread in self._threads:
            thread.start()
        wait_until(lambda: len(self.acknowledged) >= 50, "messages to flow", interval=0.01)

    def await_end(self):
        wait_until(lambda: not any(t.is_alive() for t in self._threads), "the senders' end")
        return set(self.acknowledged)

    def _send(self, client):
        client.socket.settimeout(120)
        with client.socket, suppress(OSError, Refused):
            for number in self._numbers:
                client.send(str(number))
                self.acknowledged.append(str(number))
