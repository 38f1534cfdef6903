"""Transactions behave alike on both databases, and an outage has a clear message."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from sqlalchemy import func, select, text

from controller.core.paging import page_of_rows
from controller.core.schemas import PageRequest, Unavailable
from controller.events.models import Event
from controller.installation.models import Chore
from controller.sql.database import Database, now
from plumbing.errors import ActionableError
from tests.support.databases import shared_postgres

NOON = datetime(2026, 1, 31, 12, 0, 0, 123456, tzinfo=timezone(timedelta(hours=-8)))


def test_times_come_back_in_utc(site):
    with site.plane.database.write() as db:
        db.add(Chore(name="test", last_run_at=NOON))
    with site.plane.database.read() as db:
        stored = db.get_one(Chore, "test").last_run_at
        assert (stored, stored.tzinfo, now(db).tzinfo) == (NOON, UTC, UTC)


def test_a_reader_sees_one_moment(site):
    count = select(func.count(Chore.name))
    with site.plane.database.read() as reader:
        assert reader.scalar(count) == 0
        with site.plane.database.write() as writer:
            writer.add(Chore(name="test", last_run_at=NOON))
        assert reader.scalar(count) == 0


def test_paging_past_32_bits(site):
    words = dict.fromkeys(("account_id", "resource_id", "actor", "action", "message"), "")
    with site.plane.database.write() as db:
        db.add_all(Event(id=2**40 + n, at=NOON, **words) for n in range(2))
        _, token = page_of_rows(db, select(Event), Event.id, PageRequest(1))
        rows, _ = page_of_rows(db, select(Event), Event.id, PageRequest(1, token))
    assert [row.id for row in rows] == [2**40 + 1]


def test_a_full_sqlite_says_so(tmp_path):
    def fill():
        with Database(f"sqlite:///{tmp_path}/plane.db").write() as db:
            db.execute(text("PRAGMA max_page_count=2"))
            db.execute(text("CREATE TABLE big AS SELECT zeroblob(100000)"))

    with pytest.raises(Unavailable, match="its disk is full"):
        fill()


@pytest.mark.live
def test_a_restart_of_postgresql_is_a_passing_outage():
    postgres = shared_postgres()
    database = Database(postgres.new_database())

    def ask():
        with database.read() as db:
            return db.scalar(select(1))

    assert ask() == 1
    postgres.stop()
    try:
        with pytest.raises(Unavailable, match="out of reach"):
            ask()
    finally:
        postgres.start()
    assert ask() == 1
    database.engine.dispose()


@pytest.mark.parametrize("url", ["mysql://user:hunter2@localhost/db", "hunter2", "sqlite://"])
def test_another_kind_of_url_is_refused_without_repeating_it(url):
    with pytest.raises(ActionableError, match="must begin with") as raised:
        Database(url)
    assert "hunter2" not in str(raised.value)
