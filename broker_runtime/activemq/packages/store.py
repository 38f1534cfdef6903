"""Directories of checked jars. A jar gets its final name only once it is whole and verified."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from broker_runtime.activemq.packages import catalogue, maven
from broker_runtime.activemq.packages.lock_file import Jar
from plumbing.cache import DIRECTORY_MODE, FILE_MODE, changing
from plumbing.errors import ActionableError
from plumbing.files import make_directory, write_atomically
from plumbing.progress import ProgressSink

CACHE_PART = "jars"


@dataclass(frozen=True)
class ClassPath:
    title: str
    jars: Sequence[Jar]
    directory: Path

    def path_of(self, jar: Jar) -> Path:
        return self.directory / jar.artifact.file_name

    def paths(self) -> list[Path]:
        return [self.path_of(jar) for jar in self.jars]

    def is_present(self) -> bool:
        try:
            return all(path.is_file() for path in self.paths())
        except PermissionError:
            return False

    def unsound_jars(self) -> list[Jar]:
        return [jar for jar in self.jars if not jar.is_at(self.path_of(jar))]

    def place(self, jar: Jar, checked_source: Path) -> None:
        make_directory(self.directory, DIRECTORY_MODE)
        write_atomically(self.path_of(jar), checked_source.read_bytes(), mode=FILE_MODE)

    def fetch(self, cache: Path, progress: ProgressSink) -> None:
        """Replace what is missing or damaged. Sound jars keep their modification times."""
        with changing(cache, CACHE_PART, progress):
            wanted = self.unsound_jars()
            repository = maven.local_repository(cache)
            if absent := _discard_unsound(wanted, repository):
                maven.download([jar.artifact for jar in absent], self.title, cache, progress)
                if wrong := _discard_unsound(absent, repository):
                    raise ActionableError(
                        f"The download of {wrong[0].artifact} does not match its recorded SHA-256, "
                        "so it was discarded. Try again; if it happens again, a mirror or proxy "
                        "is changing the file."
                    )
            for jar in wanted:
                self.place(jar, jar.artifact.path_in(repository))


def class_path_of(build: str, cache: Path, lock: str | None = None) -> ClassPath:
    """`lock` stands in for the known one, unless the build is shipped."""
    if lock is None or build in catalogue.shipped_builds():
        lock = catalogue.lock_of(build, cache)
    jars = catalogue.jars_in(build, lock)
    # A release that changes a lock gets a new directory, and leaves running brokers theirs.
    digest = hashlib.sha256("".join(jar.sha256 for jar in jars).encode()).hexdigest()[:8]
    return ClassPath(f"ActiveMQ {build}", jars, cache / "activemq" / f"{build}-{digest}")


def _discard_unsound(jars: Sequence[Jar], repository: Path) -> list[Jar]:
    unsound = [jar for jar in jars if not jar.is_at(jar.artifact.path_in(repository))]
    for jar in unsound:
        jar.artifact.path_in(repository).unlink(missing_ok=True)
    return unsound
