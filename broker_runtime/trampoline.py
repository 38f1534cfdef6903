"""The first moments of a broker's process: record the pid, confine it, and become the broker.

Run as `python -I -S trampoline.py PLAN`, so it may import only the standard library. It exists
because this work is not safe between fork and exec in the threaded agent.
"""

import ctypes
import json
import os
import resource
import signal
import stat
import sys
from pathlib import Path

FAILURE_PREFIX = "mqplane cannot launch: "

_CLONE_NEWNS = 0x20000
_MS_NOSUID, _MS_NODEV, _MS_BIND, _MS_REC, _MS_SLAVE = 0x2, 0x4, 0x1000, 0x4000, 0x80000
_PR_SET_NO_NEW_PRIVS = 38


class Refusal(Exception):
    pass


def main() -> None:
    plan = json.loads(sys.argv[1])
    Path(plan["pid_file"]).write_text(f"{os.getpid()}\n")
    for group in plan["cgroups"]:
        Path(group, "cgroup.procs").write_text(str(os.getpid()))
    uid = plan["uid"]
    if uid is not None:
        _clear_the_way(uid, [Path(directory).resolve() for directory in plan["directories"]])
    os.chdir(plan["workspace"])
    os.umask(0o077)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold the secrets
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "linux":
        _call("prctl", *map(ctypes.c_ulong, (_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)))
    if uid is not None:
        os.setgroups([])
        os.setgid(uid)
        os.setuid(uid)
    os.execve(plan["arguments"][0], plan["arguments"], plan["environment"])


def _clear_the_way(uid: int, directories: list[Path]) -> None:
    """Cover each ancestor that shuts `uid` out, and put back only the directories it needs."""
    for directory in directories:
        if not _admits(directory, uid):
            raise Refusal(f"{directory} is closed to uid {uid}. Let other users read it.")
    blocker = next(filter(None, (_blocker(directory, uid) for directory in directories)), None)
    if blocker is None:
        return
    try:
        _call("unshare", _CLONE_NEWNS)
        # Nothing mounted here shows outside, while the host's unmounts still reach us.
        _mount("none", Path("/"), _MS_REC | _MS_SLAVE)
        originals = {directory: os.open(directory, os.O_RDONLY) for directory in directories}
        os.umask(0o022)
        for directory, descriptor in sorted(originals.items()):
            if covered := _blocker(directory, uid):
                _mount("tmpfs", covered, _MS_NOSUID | _MS_NODEV, b"tmpfs", b"mode=755,size=64k")
            if not directory.exists():
                directory.mkdir(parents=True)
                _mount(f"/proc/self/fd/{descriptor}", directory, _MS_BIND | _MS_REC)
    except (OSError, AttributeError) as error:
        raise Refusal(
            f"{blocker} is closed to uid {uid}, and this node may not mount past it. Let other"
            f" users pass through it (chmod o+x), or move mqplane's files elsewhere. ({error})"
        ) from error


def _blocker(directory: Path, uid: int) -> Path | None:
    for ancestor in reversed(directory.parents):
        if not ancestor.exists():
            break  # it lies under a cover that is already in place
        if not _admits(ancestor, uid):
            return ancestor
    return None


def _admits(directory: Path, uid: int) -> bool:
    status = directory.stat()
    if status.st_uid == uid:
        return bool(status.st_mode & stat.S_IXUSR)
    return bool(status.st_mode & (stat.S_IXGRP if status.st_gid == uid else stat.S_IXOTH))


def _mount(
    source: str, target: Path, flags: int, kind: bytes | None = None, options: bytes | None = None
) -> None:
    _call("mount", source.encode(), bytes(target), kind, ctypes.c_ulong(flags), options)


def _call(function: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments) != 0:
        raise OSError(f"{function}: {os.strerror(ctypes.get_errno())}")


if __name__ == "__main__":
    try:
        main()
    except (Refusal, OSError) as failure:
        sys.exit(f"{FAILURE_PREFIX}{failure}")
