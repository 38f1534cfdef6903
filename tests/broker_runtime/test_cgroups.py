from pathlib import Path

import pytest

from broker_runtime import cgroups
from tests.broker_runtime.specs import GIB, MICRO

V2 = "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate"
V1 = """\
31 25 0:27 / /cg/unified rw - cgroup2 cgroup2 rw
32 25 0:28 {root} /cg/cpu,cpuacct rw shared:9 - cgroup cgroup rw,cpu,cpuacct
33 25 0:29 {root} /cg/memory rw - cgroup cgroup rw,memory"""
MEMBERSHIP = "4:memory:/pod/agent\n3:cpu,cpuacct:/pod\n0::/agent.service"


@pytest.mark.parametrize(
    ("mountinfo", "groups"),
    [
        (V2, ["/sys/fs/cgroup/b"]),
        (V1.format(root="/"), ["/cg/memory/pod/agent/b", "/cg/cpu,cpuacct/pod/b"]),
        (V1.format(root="/pod"), ["/cg/memory/agent/b", "/cg/cpu,cpuacct/b"]),
    ],
)
def test_where_groups_go(mountinfo, groups):
    assert cgroups.locate(mountinfo, MEMBERSHIP).groups("b") == tuple(map(Path, groups))


def test_a_machine_without_cgroups_has_no_hierarchy():
    assert cgroups.locate("1 0 8:1 / / rw - ext4 /dev/sda1 rw", "") is None


def test_v2_files_are_written_and_read_back(tmp_path):
    (tmp_path / "memory.max").write_text("max\n")
    (tmp_path / "cpu.max").write_text("max 100000\n")
    (tmp_path / "memory.events").write_text("oom 1\noom_kill 1\n")
    groups = [tmp_path]
    assert (cgroups.memory_limit(groups), cgroups.cpu_limit(groups)) == (None, None)
    cgroups.create(groups, MICRO)
    assert (cgroups.memory_limit(groups), cgroups.cpu_limit(groups)) == (GIB, 2.0)
    assert cgroups.ran_out_of_memory(groups)
