"""A scratch PostgreSQL server with its default durability."""

import os
import secrets
import shutil
from pathlib import Path

import psycopg

from chaos.namespaces import Command
from plumbing.conda import install_conda
from plumbing.locations import cache_dir

USER = "operator"
_NOBODY = 65534


class Postgres:
    """It gives the commands; the caller chooses where they run."""

    def __init__(self, directory: Path, address: str, port: int) -> None:
        """`directory` and its parents must be open to all, since the server cannot be root."""
        self.address, self.port = address, port
        self.password = secrets.token_hex(16)
        self.disk = directory / "disk"
        self.disk.mkdir(parents=True, exist_ok=True)
        self._programs = _find_programs(directory / "programs")
        self._as: list[str] = []
        self._password_file = self.disk / "password"
        self._password_file.touch(0o600)
        self._password_file.write_text(self.password)
        self._rules = self.disk / "pg_hba.conf"
        self._rules.write_text("host all all samenet scram-sha-256\n")
        if os.geteuid() == 0:
            self._as = ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]
            for path in (self.disk, self._password_file, self._rules):
                os.chown(path, _NOBODY, _NOBODY)

    @property
    def initdb(self) -> Command:
        options = ["-U", USER, f"--pwfile={self._password_file}", "-E", "UTF8", "--no-locale", "-N"]
        return [*self._as, self._programs / "initdb", "-D", self.disk / "data", *options]

    @property
    def server(self) -> Command:
        options = [f"--listen_addresses={self.address}", f"--port={self.port}"]
        options += ["--unix_socket_directories=", f"--hba_file={self._rules}"]
        return [*self._as, self._programs / "postgres", "-D", self.disk / "data", *options]

    def url(self, database: str) -> str:
        return f"postgresql://{USER}:{self.password}@{self.address}:{self.port}/{database}"

    def answers(self) -> bool:
        try:
            psycopg.connect(self.url("postgres"), connect_timeout=2).close()
        except psycopg.OperationalError:
            return False
        return True

    def create_database(self, name: str) -> str:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


def _find_programs(prefix: Path) -> Path:
    found = [Path(path).resolve() for path in [shutil.which("initdb")] if path]
    found += sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    for initdb in found:
        open_to_all = all(parent.stat().st_mode & 0o001 for parent in initdb.parents)
        if initdb.with_name("postgres").exists() and (open_to_all or os.geteuid() != 0):
            return initdb.parent
    # Not in the cache, which may lie under a home that the server's user cannot enter.
    install_conda(["postgresql"], prefix, cache_dir(), lambda _: None)
    return prefix / "bin"
