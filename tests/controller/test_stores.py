"""The schemas and roles of JDBC pairs, on a real PostgreSQL."""

from dataclasses import replace

import psycopg
import pytest
from pydantic import SecretStr

from controller.brokers.models import Broker, Instance, SetupRole, Standing
from controller.brokers.steps import Step
from controller.stores.roles import database_for, sql_name
from controller.stores.server import Server, StoreProblem
from controller.stores.tending import tend
from tests.broker_runtime.specs import free_port
from tests.controller.asking import at_once, create
from tests.support.store_database import ADMIN, ADMIN_PASSWORD, log_in, shared_store_postgres

ADD_MESSAGE = "INSERT INTO activemq_msgs (id, container) VALUES (%s, 'queue://orders')"
TAKE = "SELECT take_lease('1 hour')"
Denied = psycopg.errors.InsufficientPrivilege


def with_url(plane, url):
    setting = {"store_database_url": url and SecretStr(url)}
    return replace(plane, settings=plane.settings.model_copy(update=setting))


class Pair:
    """A new pair, whose rows are then changed as the controller's steps would."""

    def __init__(self, site, plane, name):
        self.plane, self.id = plane, create(site, name, plane=plane, pair=True, store="jdbc")

    def change(self, how):
        with self.plane.database.write() as db:
            return how(db.get(Broker, self.id))

    def replace_second(self):
        def replace_it(broker):
            old = broker.instances[1]
            columns = {column.key: getattr(old, column.key) for column in Instance.__table__.c}
            new = Instance(**columns | {"id": f"{self.id}-3"})
            new.secret_sealed = self.plane.vault.seal("another secret", new.secret_purpose)
            old.standing = Standing.RETIRED
            broker.all_instances.append(new)

        self.change(replace_it)

    def delete(self):
        self.change(lambda broker: setattr(broker, "step", Step.DELETING))

    def logins(self):
        return self.change(lambda b: [database_for(self.plane, b, each) for each in b.instances])

    def record(self):
        return self.change(lambda broker: (broker.store_members, broker.store_problem))

    def in_order(self, *numbers):
        return self.record() == ([f"{self.id}-{number}" for number in numbers], None)


@pytest.fixture
def postgres():
    return shared_store_postgres()


@pytest.fixture
def plane(site, node, postgres):
    return with_url(site.plane, postgres.new_store_url())


@pytest.fixture
def pair(site, plane):
    return Pair(site, plane, "orders")


def traces(postgres, pair):
    with postgres.superuser(Server.of(pair.plane.settings).database) as connection:
        names = "SELECT rolname FROM pg_roles UNION ALL SELECT nspname FROM pg_namespace"
        return [name for (name,) in connection.execute(names) if sql_name(pair.id) in name]


def value(connection, query):
    return connection.execute(query).fetchone()[0]


@pytest.mark.live
class TestOnPostgres:
    def test_replicas_make_one_store_and_log_no_password(self, plane, pair, postgres):
        at_once(*[lambda: tend(plane)] * 3)
        assert pair.in_order(1, 2)
        first, second = pair.logins()
        assert first.password != second.password
        for login in (first, second):
            with log_in(login) as session:
                assert value(session, "SELECT format FROM store") == 1
            assert f'"{login.role}" LOGIN PASSWORD' in postgres.log()
            assert login.password not in postgres.log()

    def test_a_role_reaches_no_other_broker_and_cannot_forge_the_lease(self, site, plane, pair):
        other = Pair(site, plane, "other")
        tend(plane)
        theirs = sql_name(other.id)
        with log_in(pair.logins()[0]) as session:
            assert value(session, TAKE) == 1
            for statement in (
                f"SELECT * FROM {theirs}.activemq_msgs",
                f"SELECT {theirs}.take_lease('1 hour')",
                f"SET ROLE {sql_name(pair.id)}",
                f"SET ROLE {pair.logins()[1].role}",
                "UPDATE store SET term = 0",
                "SELECT end_sessions('{}')",
                "DROP TABLE activemq_msgs",
            ):
                with pytest.raises(Denied):
                    session.execute(statement)

    def test_a_takeover_fences_open_and_later_sessions(self, plane, pair):
        tend(plane)
        old, new = pair.logins()
        with log_in(old) as lease, log_in(old) as writer, log_in(new) as successor:
            assert value(lease, TAKE) == 1
            writer.execute(ADD_MESSAGE, [1])
            assert value(successor, TAKE) is None
            with pytest.raises(Denied):
                successor.execute(ADD_MESSAGE, [9])
            writer.execute("BEGIN")
            writer.execute(ADD_MESSAGE, [2])
            assert value(lease, "SELECT renew_lease(1, '0 seconds')")

            assert value(successor, TAKE) == 2
            assert not value(lease, "SELECT renew_lease(1, '1 hour')")
            successor.execute("SELECT fence(2)")

            with pytest.raises(psycopg.OperationalError):
                writer.execute("COMMIT")
            with log_in(old) as woken:
                for statement in ("SELECT require_term(1)", "SELECT fence(1)", "SELECT fence(2)"):
                    with pytest.raises(psycopg.errors.LockNotAvailable):
                        woken.execute(statement)
                with pytest.raises(Denied):
                    woken.execute(ADD_MESSAGE, [3])
                assert value(woken, TAKE) is None
            assert value(successor, "SELECT array_agg(id) FROM activemq_msgs") == [1]

    def test_a_replaced_member_is_shut_out_and_the_messages_stay(self, plane, pair):
        tend(plane)
        staying, leaving = pair.logins()
        with log_in(leaving) as active, log_in(staying) as standby:
            active.execute(TAKE)
            active.execute(ADD_MESSAGE, [1])
            pair.replace_second()
            tend(plane)
            assert pair.in_order(1, 3)
            with pytest.raises(psycopg.OperationalError):
                active.execute(ADD_MESSAGE, [2])
            with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
                log_in(leaving)
            assert value(standby, TAKE) == 2
            pair.change(lambda broker: setattr(broker, "store_members", None))  # a lost record
            tend(plane)
            assert pair.in_order(1, 3)
            assert value(standby, "SELECT count(*) FROM activemq_msgs") == 1
        log_in(pair.logins()[1]).close()

    def test_a_deletion_leaves_nothing_even_with_a_session_open(self, plane, pair, postgres):
        tend(plane)
        assert len(traces(postgres, pair)) == 4
        with log_in(pair.logins()[0]) as active:
            active.execute(TAKE)
            active.execute("CREATE TEMPORARY TABLE scratch ()")
            active.execute("BEGIN")
            active.execute(ADD_MESSAGE, [1])
            pair.delete()
            tend(plane)
            active.close()
        assert pair.in_order()
        assert traces(postgres, pair) == []

    def test_a_broker_that_has_served_gets_no_new_schema(self, site, plane, pair, postgres):
        pair.change(lambda broker: setattr(broker.setups[0], "role", SetupRole.CURRENT))
        other = Pair(site, plane, "other")
        tend(plane)
        members, problem = pair.record()
        assert members is None
        assert "schema is missing" in problem
        assert traces(postgres, pair) == []
        assert other.in_order(1, 2)

    def test_problems_are_told_without_secrets_until_they_end(self, plane, pair, postgres):
        url = plane.settings.store_database_url.get_secret_value()
        for wrong, said in (
            (None, "needs the setting"),
            (url.replace(str(postgres.port), str(free_port())), "out of reach"),
            (url.replace(ADMIN_PASSWORD, "mistyped"), "refuses the login"),
            (url.rpartition("/")[0] + "/postgres", "needs CREATEROLE, and CREATE"),
        ):
            tend(with_url(plane, wrong))
            members, problem = pair.record()
            assert members is None
            assert said in problem
            assert ADMIN not in problem
        tend(plane)
        assert pair.in_order(1, 2)
        tend(with_url(plane, None))  # with nothing to do, it needs no database
        assert pair.in_order(1, 2)

    def test_a_database_that_is_closed_to_the_public_will_do(self, plane, pair, postgres):
        database = pair.logins()[0].database
        with postgres.superuser() as root:
            root.execute(f"REVOKE ALL ON DATABASE {database} FROM PUBLIC")
            root.execute(f"GRANT CONNECT ON DATABASE {database} TO {ADMIN}")
            tend(plane)
            assert "WITH GRANT OPTION" in pair.record()[1]
            root.execute(f"GRANT CONNECT ON DATABASE {database} TO {ADMIN} WITH GRANT OPTION")
        tend(plane)
        log_in(pair.logins()[0]).close()
        pair.delete()
        tend(plane)
        assert traces(postgres, pair) == []


def server_of(installed_on, url):
    return Server.of(with_url(installed_on("sqlite").plane, url).settings)


@pytest.mark.parametrize(
    ("url", "hosts", "ssl_mode"),
    [
        ("postgresql://a:b@db/stores", ("db:5432",), "prefer"),
        ("postgres://a@one:1,[::1]:2/stores?sslmode=require", ("one:1", "[::1]:2"), "require"),
        ("postgresql://a:p%40ss@db:6/stores?sslrootcert=system", ("db:6",), "verify-full"),
    ],
)
def test_the_url_is_read_as_libpq_reads_it(installed_on, url, hosts, ssl_mode):
    server = server_of(installed_on, url)
    assert (server.hosts, server.database, server.ssl_mode) == (hosts, "stores", ssl_mode)


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("mysql://a:hush@db/stores", "write postgresql://"),
        ("postgresql://a:hush@db", "names no database"),
        ("postgresql://a:hush@/stores?host=/run/postgresql", "over TCP"),
        ("postgresql://a:hush/hush@db/stores", "percent-encode"),
        ("postgresql://a:hush@hush@db/stores", "percent-encode"),
        ("postgresql://a:hush@db/stores?sslmode=maybe", "sslmode"),
        ("postgresql://a:hush@db/stores?sslrootcert=/nowhere", "sslrootcert"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(installed_on, url, said):
    with pytest.raises(StoreProblem, match=said) as refusal:
        server_of(installed_on, url)
    assert "hush" not in str(refusal.value)
