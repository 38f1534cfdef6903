"""A PostgreSQL for JDBC stores, set up as an operator would: TCP, passwords and no superuser."""

import os
import secrets
import select
import socket
import threading
import uuid
from contextlib import suppress
from functools import cache

import psycopg

from tests.broker_runtime.specs import free_port
from tests.support.databases import Postgres
from tests.support.waiting import wait_until

ADMIN = "store_admin"
ADMIN_PASSWORD = f"admin-{secrets.token_hex(8)}"
_ACCESS = "local all all trust\nhost all all 127.0.0.1/32 scram-sha-256\n"


class StorePostgres(Postgres):
    """`stop` and `start` keep its port and data."""

    def __init__(self, *settings):
        self.port = free_port()
        self._settings = ["listen_addresses=127.0.0.1", f"port={self.port}", "fsync=off", *settings]
        super().__init__()
        with self.superuser() as connection:
            connection.execute(f"CREATE ROLE {ADMIN} LOGIN CREATEROLE PASSWORD '{ADMIN_PASSWORD}'")

    def start(self):
        (self.directory / "data/pg_hba.conf").write_text(_ACCESS)
        options = [f"--{setting}" for setting in self._settings]
        self._process = self._run("postgres", "-D", "data", "-k", self.directory, *options)
        wait_until(self._answers, "PostgreSQL to start")

    def new_store_url(self):
        """A value for the setting store_database_url."""
        name = f"stores_{uuid.uuid4().hex}"
        with self.superuser() as connection:
            connection.execute(f"CREATE DATABASE {name}")
            connection.execute(f"GRANT CREATE ON DATABASE {name} TO {ADMIN}")
        return f"postgresql://{ADMIN}:{ADMIN_PASSWORD}@127.0.0.1:{self.port}/{name}"

    def use_tls(self, issued):
        for name, text in (("crt", issued.certificate_pem), ("key", issued.key_pem())):
            path = self.directory / f"data/server.{name}"
            path.write_text(text)
            path.chmod(0o600)
            os.chown(path, self.directory.stat().st_uid, -1)
        self._settings.append("ssl=on")
        self.stop()
        self.start()

    def superuser(self, database="postgres"):
        return psycopg.connect(self._url(database), autocommit=True)

    def log(self):
        return self._log()

    def _url(self, name):
        return f"postgresql://mqplane@/{name}?host={self.directory}&port={self.port}"


@cache
def shared_store_postgres():
    return StorePostgres("log_statement=ddl")


def log_in(login):
    """A session of an instance's role, from its StoreDatabase."""
    host, _, port = login.hosts[0].rpartition(":")
    return psycopg.connect(
        host=host,
        port=port,
        dbname=login.database,
        user=login.role,
        password=login.password,
        options=f"-c search_path={login.schema_name}",
        autocommit=True,
    )


class Relay:
    """Passes connections on to a port, and can fall silent as a cut network does."""

    def __init__(self, port):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.passing = threading.Event()
        self.passing.set()
        threading.Thread(target=self._accept, args=[port], daemon=True).start()

    def close(self):
        self.passing.set()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._carry, args=[near, port], daemon=True).start()

    def _carry(self, near, port):
        with suppress(OSError), near, socket.create_connection(("127.0.0.1", port)) as far:
            while True:
                source = select.select([near, far], [], [])[0][0]
                self.passing.wait()
                if not (data := source.recv(65536)):
                    return
                (far if source is near else near).sendall(data)
