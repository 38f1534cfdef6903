"""Stands in for systemctl: it runs a unit's own commands, with the unit's environment alone."""

import os
import shlex
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def values(unit, key):
    lines = Path(f"/etc/systemd/system/{unit}.service").read_text().splitlines()
    return [shlex.split(line.partition("=")[2]) for line in lines if line.startswith(f"{key}=")]


def launch(unit, command):
    variables = dict(words[0].split("=", 1) for words in values(unit, "Environment"))
    with (Path.home() / f"{unit}.log").open("a") as log:
        return subprocess.Popen(
            command,
            env=variables | {name: os.environ[name] for name in ("PATH", "HOME")},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def start(unit):
    (command,) = values(unit, "ExecStart")
    (Path.home() / f"{unit}.pid").write_text(str(launch(unit, command).pid))


def stop(unit):
    for command in values(unit, "ExecStop"):
        assert launch(unit, command).wait() == 0
    if values(unit, "ExecStart"):
        record = Path.home() / f"{unit}.pid"
        process = psutil.Process(int(record.read_text()))
        process.terminate()
        with suppress(psutil.NoSuchProcess):
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.02)
        record.unlink()


if __name__ == "__main__":
    verb, *units = (word for word in sys.argv[1:] if word != "--now")
    actions = {"daemon-reload": [], "enable": [start], "stop": [stop], "restart": [stop, start]}
    for each in units:
        for action in actions[verb]:
            action(each)
