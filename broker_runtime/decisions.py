"""What a keeper does next, as pure functions."""

from dataclasses import dataclass
from enum import Enum, auto

from contracts.specs import Desired

STOP_GRACE_SECONDS = 30.0
PAIR_STOP_GRACE_SECONDS = 10.0  # until it has gone, its partner cannot take over
MAX_BACKOFF_SECONDS = 60.0


class Action(Enum):
    WATCH = auto()
    PREPARE = auto()
    LAUNCH = auto()
    BACK_OFF = auto()
    TERMINATE = auto()
    KILL = auto()
    REST = auto()
    REMOVE = auto()


@dataclass(frozen=True)
class Situation:
    desired: Desired
    boot: int
    running_boot: int | None = None  # None if there is no process
    stopping_for: float | None = None  # seconds since the process was asked to stop
    prepared: bool = True
    backing_off: bool = False
    paired: bool = False  # the process is a member of a pair


def decide(now: Situation) -> Action:
    running = now.running_boot is not None
    if now.desired is Desired.ABSENT:
        return Action.KILL if running else Action.REMOVE
    if running and now.stopping_for is not None:
        grace = PAIR_STOP_GRACE_SECONDS if now.paired else STOP_GRACE_SECONDS
        return Action.KILL if now.stopping_for >= grace else Action.TERMINATE
    if now.desired is Desired.STOPPED:
        return Action.TERMINATE if running else Action.REST
    if now.running_boot == now.boot:
        return Action.WATCH
    if now.backing_off:
        return Action.BACK_OFF
    if not now.prepared:
        return Action.PREPARE  # an old process serves on while its successor downloads
    return Action.TERMINATE if running else Action.LAUNCH


def backoff_seconds(failures: int, jitter: float) -> float:
    """The wait after so many failures in a row. `jitter` is between 0 and 1."""
    if failures <= 1:
        return 0.0
    ceiling = min(MAX_BACKOFF_SECONDS, 0.5 * 2.0 ** min(failures - 2, 16))
    return ceiling * (0.75 + 0.25 * jitter)
