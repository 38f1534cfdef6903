"""One installation for each database, emptied before every test."""

from contextlib import ExitStack, closing
from functools import cache

import pytest

from tests.controller.asking import create
from tests.support.databases import DIALECTS
from tests.support.installations import Installed


@pytest.fixture(scope="session")
def installed_on(tmp_path_factory):
    with ExitStack() as stack:

        @cache
        def install(dialect):
            return stack.enter_context(closing(Installed(tmp_path_factory.mktemp("home"), dialect)))

        yield install


@pytest.fixture(params=DIALECTS)
def site(request, installed_on):
    installed = installed_on(request.param)
    installed.empty()
    return installed


@pytest.fixture
def node(site):
    return site.join()


@pytest.fixture
def creating(site, node):
    """A broker whose first spec the node has just taken."""
    broker_id = create(site)
    node.step()
    return broker_id


@pytest.fixture
def running(site, node):
    broker_id = create(site)
    node.converge()
    return broker_id
