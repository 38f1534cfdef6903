"""Why something failed, in one short line that is safe to show a tenant."""

import errno
import signal

from broker_runtime.trampoline import FAILURE_PREFIX
from contracts.specs import Workload
from plumbing.errors import ActionableError

_MAX_LENGTH = 500


def explain_exit(
    *, exit_code: int | None, out_of_memory: bool, output: str, engine_cause: str | None
) -> str:
    if out_of_memory:
        return "The kernel killed the broker for using more memory than it may."
    if output.startswith(FAILURE_PREFIX):
        return output.removeprefix(FAILURE_PREFIX)
    if engine_cause:
        return engine_cause
    if exit_code is None:
        return "The broker's process ended without giving a reason."
    # Shells and the JVM exit with 128 plus the number of a signal that they caught.
    number = -exit_code if exit_code < 0 else exit_code - 128
    if number in set(signal.Signals):
        return f"The broker was killed by {signal.Signals(number).name}."
    last_words = " ".join(output.strip().splitlines()[-2:])
    return f"The broker exited with code {exit_code}. {last_words}".strip()


def explain_error(error: Exception) -> str:
    if isinstance(error, ActionableError):
        return str(error)
    if isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return f"The node's disk is full{place}. The node goes on when there is room."
        return f"The node met an error: {error.strerror or error}{place}."
    return f"The node met an unexpected {type(error).__name__}; its log has the details."


def presentable(text: str, workload: Workload | None) -> str:
    if workload is not None:
        secrets = [workload.management_secret, *(login.password_hash for login in workload.logins)]
        for secret in filter(None, secrets):
            text = text.replace(secret, "***")
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return line if len(line) <= _MAX_LENGTH else f"{line[: _MAX_LENGTH - 3]}..."
