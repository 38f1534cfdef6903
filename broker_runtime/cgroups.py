"""Memory and CPU limits through cgroups v1 or v2, where the node may set them."""

import errno
import logging
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from contracts.specs import Limits

log = logging.getLogger(__name__)

_PERIOD_MICROSECONDS = 100_000
_UNLIMITED_FROM = 2**62


@dataclass(frozen=True)
class Hierarchy:
    """The directories under which brokers get their groups. They are one and the same in v2."""

    memory: Path
    cpu: Path

    def groups(self, name: str) -> tuple[Path, ...]:
        return tuple(dict.fromkeys((self.memory / name, self.cpu / name)))


def locate(mountinfo: str, membership: str) -> Hierarchy | None:
    """v1 nests in the agent's own group. v2 forbids that, so there brokers go at the top."""
    own = {
        controller: path
        for _, controllers, path in (line.split(":", 2) for line in membership.splitlines())
        for controller in controllers.split(",")
    }
    parents: dict[str, Path] = {}
    unified = None
    for line in mountinfo.splitlines():
        mount, _, filesystem = line.partition(" - ")
        root, mount_point = mount.split()[3:5]
        kind, *_, options = filesystem.split()
        if kind == "cgroup2":
            unified = unified or Hierarchy(Path(mount_point), Path(mount_point))
        elif kind == "cgroup":
            for controller in {"memory", "cpu"} & set(options.split(",")) & set(own):
                if (path := Path(own[controller])).is_relative_to(root):
                    parents[controller] = mount_point / path.relative_to(root)
    return Hierarchy(**parents) if len(parents) == 2 else unified


def find_hierarchy() -> Hierarchy | None:
    """The hierarchy, if a trial shows that this process can limit groups in it."""
    if os.geteuid() != 0:
        return None
    try:
        hierarchy = locate(*(Path("/proc/self", n).read_text() for n in ("mountinfo", "cgroup")))
        if hierarchy is None:
            return None
        control = hierarchy.memory / "cgroup.subtree_control"
        if control.exists() and not {"cpu", "memory"} <= set(control.read_text().split()):
            control.write_text("+cpu +memory")
        trial = hierarchy.groups(f"mqplane-trial-{os.getpid()}")
        try:
            for group in trial:
                group.mkdir(exist_ok=True)
        finally:
            remove(trial)
    except OSError as error:
        log.info("Brokers get no cgroup limits on this node: %s", error)
        return None
    return hierarchy


def create(groups: Iterable[Path], limits: Limits) -> None:
    quota = limits.vcpus * _PERIOD_MICROSECONDS
    settings = {
        "memory.max": limits.memory_bytes,
        "memory.swap.max": 0,
        "cpu.max": f"{quota} {_PERIOD_MICROSECONDS}",
        "memory.limit_in_bytes": limits.memory_bytes,
        "memory.memsw.limit_in_bytes": limits.memory_bytes,
        "cpu.cfs_period_us": _PERIOD_MICROSECONDS,
        "cpu.cfs_quota_us": quota,
    }
    for group in groups:
        group.mkdir(exist_ok=True)
        for name, value in settings.items():
            try:
                if (group / name).exists():
                    (group / name).write_text(str(value))
            except OSError as error:
                # v1 refuses a quota above the parent's, which then binds the broker anyway.
                if (name, error.errno) != ("cpu.cfs_quota_us", errno.EINVAL):
                    raise


def memory_limit(groups: Iterable[Path]) -> int | None:
    words = _read(groups, "memory.max", "memory.limit_in_bytes")
    limited = words and words[0].isdigit() and int(words[0]) < _UNLIMITED_FROM
    return int(words[0]) if limited else None


def cpu_limit(groups: Iterable[Path]) -> float | None:
    words = _read(groups, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return int(words[0]) / int(words[1]) if words and words[0].isdigit() else None


def ran_out_of_memory(groups: Iterable[Path]) -> bool:
    words = _read(groups, "memory.events", "memory.oom_control")
    return dict(zip(words[::2], words[1::2], strict=True)).get("oom_kill", "0") != "0"


def remove(groups: Iterable[Path]) -> None:
    for group in groups:
        deadline = time.monotonic() + 2
        while group.exists():
            try:
                group.rmdir()
            except OSError as error:
                # The kernel takes a moment to let go of a process that has just ended.
                if error.errno != errno.EBUSY or time.monotonic() > deadline:
                    log.warning("Cannot remove the cgroup %s: %s", group, error.strerror)
                    break
                time.sleep(0.005)


def _read(groups: Iterable[Path], *names: str) -> list[str]:
    words = []
    for path in (group / name for group in groups for name in names):
        with suppress(OSError):
            words += path.read_text().split()
    return words
