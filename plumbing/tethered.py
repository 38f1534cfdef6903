"""Running a helper program that cannot outlive its caller, however the caller ends."""

import re
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

# The shell's input is a pipe that only the caller holds. When it closes, even on SIGKILL, the
# shell kills its own process group. So no signal handler is needed, and any thread may call.
_TETHER = """
exec 3<&0
"$@" 3<&- </dev/null &
helper=$!
(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
watcher=$!
wait $helper
status=$?
kill $watcher
wait $watcher 2>/dev/null
exit $status
"""
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+(?=@)|(?<=/t/)[\w-]+")


def run_tethered(
    command: Sequence[str | Path],
    environment: Mapping[str, str],
    directory: Path,
    on_line: Callable[[str], None],
) -> int:
    """Return the exit status. Each line of output is passed on with URL credentials hidden."""
    with subprocess.Popen(
        ["/bin/sh", "-c", _TETHER, "mqplane-helper", *command],
        env=environment,
        cwd=directory,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
        umask=0o022,
    ) as shell:
        for line in shell.stdout or ():
            on_line(_URL_CREDENTIALS.sub("***", line.rstrip()))
        return shell.wait()
