import pytest

from tests.end_to_end.clients import Clients
from tests.support.local_plane import LocalPlane


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.live)


@pytest.fixture(scope="session")
def plane(tmp_path_factory):
    """One installation for the tests that leave it as they found it."""
    shared = LocalPlane(tmp_path_factory.mktemp("shared") / "home")
    try:
        shared.up()
        yield shared
    finally:
        shared.remove()


@pytest.fixture
def new_plane(tmp_path):
    """Makes installations that are not yet started."""
    made = []

    def make(name="home", **options):
        made.append(LocalPlane(tmp_path / name, **options))
        return made[-1]

    yield make
    for each in made:
        each.remove()


@pytest.fixture(scope="session")
def broker(plane):
    """One broker for the tests that only pass messages, each on destinations of its own."""
    return plane.create("shared")


@pytest.fixture
def own_broker(plane):
    view = plane.create()
    yield view
    if view["id"] in [broker["id"] for broker in plane.api.items("brokers")]:
        plane.delete(view["id"])


@pytest.fixture
def clients():
    opened = Clients()
    yield opened
    opened.close()
