import subprocess

import pytest

from broker_runtime.drivers import DRIVERS
from engine_rules.activemq.rules import ACTIVEMQ
from tests.broker_runtime.nodes import CACHE, Node
from tests.broker_runtime.shell_engine import ShellEngine


@pytest.fixture(scope="session")
def prepared_engine():
    DRIVERS[ACTIVEMQ.name].prepare(ACTIVEMQ.builds[0].version, CACHE, lambda _: None)


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 96 MiB. Ask for it before `make_node`, so that it is unmounted last."""
    disk = tmp_path / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=96m,mode=755", "tmpfs", disk], check=True)
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.fixture
def engine():
    engine = ShellEngine()
    yield engine
    engine.download.set()


@pytest.fixture
def make_node(tmp_path):
    nodes = []

    def make(home=tmp_path / "home", **options):
        nodes.append(Node(home, **options))
        return nodes[-1]

    yield make
    for node in nodes:
        node.destroy()


@pytest.fixture
def node(prepared_engine, make_node):
    return make_node()
