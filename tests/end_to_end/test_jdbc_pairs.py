"""A pair on the JDBC store, from its creation to its deletion."""

import pytest

from tests.support.store_database import shared_store_postgres


@pytest.mark.slow
def test_a_jdbc_pair_keeps_its_messages_through_a_drill_and_a_drain(new_plane):
    postgres = shared_store_postgres()
    plane = new_plane(MQPLANE_STORE_DATABASE_URL=postgres.new_store_url())

    def roles():
        with postgres.superuser() as connection:
            return len(connection.execute("SELECT FROM pg_roles").fetchall())

    at_first = roles()
    plane.up("--nodes", 3)
    pair = plane.create(
        "pair", DeploymentMode="ACTIVE_STANDBY_MULTI_AZ", Tags={"mqplane:store": "jdbc"}
    )
    plane.run("send", "pair", "orders", "1")
    plane.run("broker", "failover", "pair")
    plane.run("send", "pair", "orders", "2")
    view = plane.healthy(pair["id"])
    active = next(each for each in view["instances"] if each["phase"] == "ready")
    plane.run("node", "drain", active["node"], "--yes")
    plane.healthy(pair["id"])
    received = plane.run("receive", "pair", "orders", "--count", 2, "--timeout", 60)
    assert received.out.split() == ["1", "2"]
    assert roles() == at_first + 3
    plane.delete(pair["id"])
    assert roles() == at_first
