"""ActiveMQ's jars: downloaded or imported, checked against committed sums, kept in the cache."""

from pathlib import Path

from broker_runtime.activemq.packages.archive import export_packages, import_packages
from broker_runtime.activemq.packages.catalogue import learn_build
from broker_runtime.activemq.packages.lock_file import read_lock
from broker_runtime.activemq.packages.releases import resolve_build
from broker_runtime.activemq.packages.store import ClassPath, class_path_of
from plumbing.progress import ProgressSink

__all__ = [
    "ensure_jars",
    "export_packages",
    "fetch_locked",
    "import_packages",
    "is_installed",
    "learn_build",
    "resolve_build",
    "verify",
]


def is_installed(build: str, cache: Path) -> bool:
    return class_path_of(build, cache).is_present()


def ensure_jars(
    build: str, cache: Path, progress: ProgressSink, *, repair: bool = False
) -> list[Path]:
    """The build's class path. With `repair`, installed jars are hashed again and replaced."""
    class_path = class_path_of(build, cache)
    if repair or not class_path.is_present():
        class_path.fetch(cache, progress)
    return class_path.paths()


def verify(build: str, cache: Path) -> list[str]:
    """One sentence for each thing wrong with the installed build."""
    class_path = class_path_of(build, cache)
    if not class_path.directory.exists():
        return [f"{class_path.title} is not installed."]
    paths = map(class_path.path_of, class_path.unsound_jars())
    return [f"{path} is {'damaged' if path.exists() else 'missing'}." for path in paths]


def fetch_locked(
    lock_file: Path, target_dir: Path, cache: Path, progress: ProgressSink
) -> list[Path]:
    """Put the jars of any lock file in `target_dir`, and return them in the lock's order."""
    class_path = ClassPath(lock_file.stem, read_lock(lock_file), target_dir)
    if class_path.unsound_jars():
        class_path.fetch(cache, progress)
    return class_path.paths()
