"""Moving a store between engine lines, and back again while no client could tell.

The store's marker holds the stage, and each write of it is atomic:

    build=old                   any copy is unfinished or stale, and is never put back
    build=new, copy_build=old   on trial: the copy is whole, and the new line may run
    the same, and returning     the copy is being put back, and nothing may run
    build=new                   the upgrade is final
"""

import logging
import time
from collections.abc import Generator
from contextlib import suppress

from broker_runtime.instance import Instance, Site
from broker_runtime.layout import InstancePaths
from broker_runtime.records import StoreMarker
from broker_runtime.store_copy import StoreCopy
from broker_runtime.workspace import Blocked
from engine_rules.engine import Build
from plumbing.errors import ActionableError

log = logging.getLogger(__name__)

SLICE_SECONDS = 0.25  # of copying, after which the keeper looks for news
_NO_TRIAL = {"copy_build": None, "has_served": False, "returning": False}


class StoreUpgrade:
    def __init__(self, site: Site, paths: InstancePaths) -> None:
        self._paths = paths
        self._copy = StoreCopy(paths, site.disk_reserve)
        self._copying: Generator[int, None, None] | None = None

    def adopt_unrecorded(self, instance: Instance) -> None:
        """A store that names no build is taken to be of this one."""
        if (marker := self._marker(instance)) and marker.build is None:
            self._save(marker, build=instance.workload.build)

    def committed_build(self, instance: Instance) -> str | None:
        """The build to report. A trial counts once it has served or let a client in."""
        with suppress(ActionableError, OSError):
            if marker := self._marker(instance):
                undecided = self._can_return(marker, instance) and not marker.has_served
                return marker.copy_build if undecided or marker.returning else marker.build
        return None

    def check(self, instance: Instance) -> None:
        """Raises if this build may not, or cannot now, start on the store. It changes nothing."""
        marker = self._marker(instance)
        if marker is None or marker.build is None or marker.returning:
            return
        build = instance.workload.build
        if self._should_return(marker, instance) or not self._holds_data(instance):
            return
        if _line(build) > _line(marker.build):
            self._copy.check_possible()
        refuse_older_line(build, marker.build)

    def finish_returning(self, instance: Instance) -> None:
        if (marker := self._marker(instance)) and marker.returning:
            self._copy.put_back()
            self._save(marker, build=marker.copy_build, **_NO_TRIAL)

    def advance(self, instance: Instance) -> str | None:
        """Only while no process runs. Says what it is doing, or None once the build may start."""
        marker, build = self._marker(instance), instance.workload.build
        if marker is None or marker.build is None:
            return None
        if self._should_return(marker, instance):
            log.warning("%s goes back to its store of %s.", self._name, marker.copy_build)
            self._save(marker, returning=True)
            self.finish_returning(instance)
            return "The node has put back the message store from before the upgrade."
        if _line(build) == _line(marker.build):
            if marker.copy_build is None:
                self._copy.discard()  # it would be stale as soon as the broker ran
            return None
        if self._copying is None:
            self.check(instance)
            if not self._holds_data(instance):
                self._conclude(marker, build)
                return None
            if marker.copy_build is not None:
                marker = self._conclude(marker, marker.build)
            self._copying = self._copy.make()
        if (percent := self._copy_a_slice(self._copying)) is not None:
            return f"The node is copying the message store before the upgrade ({percent}%)."
        instance.driver.forget_admissions(self._paths.workspace)
        self._save(marker, build=build, copy_build=marker.build, has_served=False)
        return None

    def pause(self) -> None:
        """Let go of a copy in progress. Its finished files count for the next attempt."""
        if self._copying is not None:
            self._copying.close()
            self._copying = None

    def note_serving(self, instance: Instance, launched: str | None, *, stable: bool) -> None:
        """A broker that serves may still die at once, so until a client comes the copy stays."""
        marker, build = self._marker(instance), launched or instance.workload.build
        if marker is None or _line(marker.build or build) != _line(build):
            return
        if not stable and self._can_return(marker, instance):
            self._save(marker, build=build, has_served=True)
        else:
            self._conclude(marker, build)

    def _copy_a_slice(self, copying: Generator[int, None, None]) -> int | None:
        self._copying = None  # one that raises is over
        deadline = time.monotonic() + SLICE_SECONDS
        for percent in copying:
            if time.monotonic() >= deadline:
                self._copying = copying
                return percent
        return None

    def _should_return(self, marker: StoreMarker, instance: Instance) -> bool:
        if marker.build is None or marker.copy_build is None:
            return False
        line = _line(instance.workload.build)
        leaves_the_trial = line != _line(marker.build) and line >= _line(marker.copy_build)
        return leaves_the_trial and self._can_return(marker, instance)

    def _can_return(self, marker: StoreMarker, instance: Instance) -> bool:
        if marker.copy_build is None or not self._copy.exists:
            return False
        return not instance.driver.has_admitted_client(self._paths.workspace)

    def _holds_data(self, instance: Instance) -> bool:
        return instance.driver.has_journal(self._paths.workspace)

    def _conclude(self, marker: StoreMarker, build: str | None) -> StoreMarker:
        self._copy.discard()  # first, or a later upgrade might take it for its own unfinished one
        return self._save(marker, build=build, **_NO_TRIAL)

    def _save(self, marker: StoreMarker, **changes: object) -> StoreMarker:
        changed = marker.model_copy(update=changes)
        if changed != marker:
            changed.save(self._paths.store_marker)
        return changed

    def _marker(self, instance: Instance) -> StoreMarker | None:
        """None also for a retired store or another broker's, which are not ours to touch."""
        marker = instance.local_store_marker()
        return None if marker is None or marker.retired else marker

    @property
    def _name(self) -> str:
        return self._paths.workspace.name


def refuse_older_line(build: str, store_build: str | None) -> None:
    if store_build is not None and _line(build) < _line(store_build):
        raise Blocked(
            f"The message store has been in use with engine {store_build}, so the older"
            f" {build} cannot start on it: going back would lose messages."
        )


def _line(build: str) -> tuple[int, ...]:
    return tuple(map(int, Build(build).line.split(".")))
