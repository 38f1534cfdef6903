"""Fixtures that give a test an empty database: SQLite, and a PostgreSQL started for the run.

Import `database_url` into a conftest.
"""

import atexit
import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from functools import cache
from pathlib import Path

import psycopg
import pytest

from plumbing.conda import install_conda
from plumbing.locations import cache_dir
from tests.support.waiting import wait_until

DIALECTS = ["sqlite", pytest.param("postgresql", marks=pytest.mark.live)]
_NOBODY = 65534
_CACHE = cache_dir()  # before any test points MQPLANE_CACHE elsewhere


class Postgres:
    """Listens only on a Unix socket in a directory of its own."""

    def __init__(self):
        # pytest's directories shut other users out, and are too deep for a socket's path.
        self.directory = Path(tempfile.mkdtemp(prefix="mqplane-pg-", dir="/tmp"))
        self._as = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            os.chown(self.directory, _NOBODY, _NOBODY)
            self._as = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
        self._process = None
        atexit.register(self.remove)
        self._programs = self._find_programs()
        initdb = ["-D", "data", "-U", "mqplane", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        assert self._run("initdb", *initdb).wait() == 0, self._log()
        self.start()

    def start(self):
        settings = ["listen_addresses=", "fsync=off", "timezone=Asia/Kolkata"]
        options = [f"--{setting}" for setting in settings]
        self._process = self._run("postgres", "-D", "data", "-k", self.directory, *options)
        wait_until(self._answers, "PostgreSQL to start")

    def stop(self):
        if self._process:
            self._process.send_signal(signal.SIGINT)
            self._process.wait(60)

    def remove(self):
        self.stop()
        shutil.rmtree(self.directory, ignore_errors=True)

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://mqplane@/{name}?host={self.directory}&port=5432"

    def _answers(self):
        assert self._process.poll() is None, self._log()
        try:
            psycopg.connect(self._url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def _run(self, program, *arguments):
        with (self.directory / "log").open("a") as log:
            return subprocess.Popen(
                [self._programs / program, *arguments],
                cwd=self.directory,
                env={"PATH": os.defpath},
                stdout=log,
                stderr=log,
                **self._as,
            )

    def _log(self):
        return (self.directory / "log").read_text()

    def _find_programs(self):
        found = [Path(path).resolve() for path in [shutil.which("initdb")] if path]
        found += sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
        for initdb in found:
            open_to_all = all(parent.stat().st_mode & 0o001 for parent in initdb.parents)
            if initdb.with_name("postgres").exists() and (open_to_all or not self._as):
                return initdb.parent
        # Not in the cache, which may lie under a home that the server's user cannot enter.
        prefix = self.directory / "programs"
        install_conda(["postgresql"], prefix, _CACHE, lambda *_: None)
        return prefix / "bin"


shared_postgres = cache(Postgres)


def new_database_url(dialect, directory):
    if dialect == "sqlite":
        return f"sqlite:///{directory / 'plane.db'}"
    return shared_postgres().new_database()


@pytest.fixture(params=DIALECTS)
def database_url(request, tmp_path):
    return new_database_url(request.param, tmp_path)
