"""Polling for a condition, with a generous limit."""

import time


def wait_until(condition, what, timeout=60, interval=0.05):
    """Return the first truthy result of `condition`, or fail saying `what` never happened."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what}")
        time.sleep(interval)
    return result
