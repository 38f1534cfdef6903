import pytest

from controller.sql.database import Database
from tests.support.databases import database_url  # noqa: F401
from tests.support.installations import only_home


@pytest.fixture(autouse=True)
def _home(tmp_path):
    with only_home(tmp_path):
        yield


@pytest.fixture
def database(database_url):  # noqa: F811
    opened = Database(database_url)
    yield opened
    opened.engine.dispose()
