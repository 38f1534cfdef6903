"""Making, changing and dropping one pair's schema and roles. Each step can be repeated."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import psycopg
from psycopg import sql

from controller.stores.server import StoreProblem

FORMAT = 1
_DEFINITION = Path(__file__).with_name("schema.sql")
_OLDEST_SERVER = 150000


class StoreSchema:
    """It belongs to a role of the same name that cannot log in, and has no other rights."""

    def __init__(self, connection: psycopg.Connection, name: str) -> None:
        self._connection = connection
        self._name = name

    def exists(self) -> bool:
        return self._finds("SELECT 1 FROM pg_namespace WHERE nspname = %s", self._name)

    def create(self, store_id: str) -> None:
        info = self._connection.info
        if info.server_version < _OLDEST_SERVER:
            raise StoreProblem("The store's database must be PostgreSQL 15 or later.")
        if info.parameter_status("server_encoding") != "UTF8":
            raise StoreProblem("The store's database must have the encoding UTF8.")
        with self._connection.transaction():
            if not self._has_role(self._name):
                self._run("CREATE ROLE {store} NOLOGIN")
            self._run("GRANT {store} TO CURRENT_USER")
            self._run("CREATE SCHEMA {store} AUTHORIZATION {store}")
            with self._as_owner():
                self._connection.execute(_DEFINITION.read_bytes())
                self._connection.execute(
                    "INSERT INTO store (format, store_id) VALUES (%s, %s)", (FORMAT, store_id)
                )

    def set_members(self, store_id: str, passwords: Mapping[str, str]) -> None:
        """Afterwards these roles can log in, and no other of this store exists."""
        with self._as_owner():
            found = self._connection.execute("SELECT format, store_id FROM store").fetchall()
        if found != [(FORMAT, store_id)]:
            raise StoreProblem(
                f"The schema {self._name} holds another store, or one of a later release."
            )
        self._retire([role for role in self._members() if role not in passwords])
        with self._connection.transaction():
            for role, password in passwords.items():
                self._admit(role, password)

    def drop(self) -> None:
        if not self._has_role(self._name):
            return
        self._retire(self._members())
        with self._connection.transaction():
            with self._as_owner():
                self._run("DROP SCHEMA IF EXISTS {store} CASCADE")
            self._run("DROP ROLE {store}")

    def _admit(self, role: str, password: str) -> None:
        if not self._has_role(role):
            self._run("CREATE ROLE {role}", role)
        # Hashed here, because the server may log the statement.
        verifier = self._connection.pgconn.encrypt_password(
            password.encode(), role.encode(), b"scram-sha-256"
        )
        self._run("ALTER ROLE {role} LOGIN PASSWORD {verifier}", role, verifier=verifier.decode())
        self._run("GRANT {role} TO {store}", role)
        may_connect = "SELECT 1 WHERE has_database_privilege(%s, current_database(), 'CONNECT')"
        if not self._finds(may_connect, role):
            self._run("GRANT CONNECT ON DATABASE {database} TO {role}", role)
            if not self._finds(may_connect, role):
                raise StoreProblem(
                    "The role in store_database_url cannot let brokers connect. "
                    "Give it CONNECT on the database, WITH GRANT OPTION."
                )
        with self._as_owner():
            self._run("GRANT USAGE ON SCHEMA {store} TO {role}", role)
            self._run("GRANT SELECT ON store TO {role}", role)
            self._run(
                "GRANT EXECUTE ON FUNCTION take_lease, require_term, fence, renew_lease TO {role}",
                role,
            )

    def _retire(self, roles: list[str]) -> None:
        if not roles:
            return
        # Committed first, so that no new session follows those that are ended.
        for role in roles:
            self._run("ALTER ROLE {role} NOLOGIN", role)
        if self.exists():
            with self._as_owner():
                self._connection.execute("SELECT end_sessions(%s::name[])", (roles,))
        try:
            self._drop_roles(roles)
        except psycopg.errors.InternalError_:
            # Ending the active one sets off a takeover, which was changing the same rights.
            self._drop_roles(roles)

    def _drop_roles(self, roles: list[str]) -> None:
        with self._connection.transaction():
            for role in roles:
                self._run("REVOKE CONNECT ON DATABASE {database} FROM {role}", role)
                with self._as_owner():
                    self._run("DROP OWNED BY {role}", role)
                self._run("DROP ROLE {role}", role)

    def _members(self) -> list[str]:
        rows = self._connection.execute(
            "SELECT pg_get_userbyid(roleid) FROM pg_auth_members"
            " WHERE pg_get_userbyid(member) = %s GROUP BY 1",
            (self._name,),
        )
        return [role for (role,) in rows]

    @contextmanager
    def _as_owner(self) -> Iterator[None]:
        with self._connection.transaction():
            self._run("SET LOCAL ROLE {store}")
            # Named last, or a caller's temporary table could stand in for one of ours.
            self._run("SET LOCAL search_path = {store}, pg_temp")
            yield
            self._run("SET LOCAL ROLE NONE")

    def _has_role(self, role: str) -> bool:
        return self._finds("SELECT 1 FROM pg_roles WHERE rolname = %s", role)

    def _finds(self, query: str, value: str) -> bool:
        return self._connection.execute(query, (value,)).fetchone() is not None

    def _run(self, statement: str, role: str = "", **values: str) -> None:
        names = {"store": self._name, "role": role, "database": self._connection.info.dbname}
        identifiers = {key: sql.Identifier(name) for key, name in names.items()}
        self._connection.execute(sql.SQL(statement).format(**identifiers, **values))
