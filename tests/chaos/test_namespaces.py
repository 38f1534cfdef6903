import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from chaos.namespaces import Lan
from tests.support.waiting import wait_until

pytestmark = pytest.mark.root


def listen(host):
    with host.entered():
        return socket.create_server((host.address, 0))


def connects(host, server, patience=30):
    with host.entered():
        try:
            socket.create_connection(server.getsockname(), patience).close()
        except TimeoutError:
            return False
    return True


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_partition_drops_only_what_it_names_and_leaves_the_machine_alone():
    before = socket.if_nameindex(), socket.gethostname(), Path("/etc/hosts").read_text()
    with Lan() as lan:
        one, two, three = map(lan.add_host, ["one", "two", "three"])
        assert one.run(["getent", "hosts", "three"]).stdout.split() == [three.address, "three"]
        with listen(one) as first, listen(one) as second:
            with two.cut_off_from(one, ports=[first.getsockname()[1]]):
                assert not connects(two, first, patience=0.1)
                assert connects(two, second)
            with one.cut_off_from(two):
                assert not connects(two, second, patience=0.1)
                assert connects(three, second)
            assert connects(two, first)
        sleeper = one.start(["sleep", "600"])
        assert (socket.if_nameindex(), socket.gethostname(), Path("/etc/hosts").read_text()) == (
            before
        )
    assert sleeper.poll() is not None


def test_nothing_outlives_a_program_that_is_killed():
    program = (
        "from chaos.namespaces import Namespace; space = Namespace(); "
        "print(space.run(['sh', '-c', 'sleep 600 >/dev/null 2>&1 & echo $!']).stdout, flush=True); "
        "input()"
    )
    pipe = subprocess.PIPE
    checkout = Path(__file__).parents[2]
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=pipe, stdout=pipe, cwd=checkout
    ) as owner:
        sleeper = int(owner.stdout.readline())
        assert not is_gone(sleeper)
        owner.kill()
    wait_until(lambda: is_gone(sleeper), "the namespace to be emptied")
