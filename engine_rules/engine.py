"""What the rest of the plane may know about an engine."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Protocol:
    name: str
    tls_scheme: str
    plain_scheme: str


@dataclass(frozen=True)
class Build:
    """One exact release that nodes can install."""

    version: str

    @property
    def line(self) -> str:
        return self.version.rpartition(".")[0]


@dataclass(frozen=True)
class Engine:
    name: str  # in specs and rows
    display_name: str  # as Amazon spells it in replies
    protocols: tuple[Protocol, ...]  # in the order of Amazon's endpoint lists
    builds: tuple[Build, ...]  # one for each line, newest first
    nearest_build: Callable[[str], Build | None]  # for a retired version, the build that stands in
    default_configuration: str
    hash_password: Callable[[str, bytes], str]  # (password, salt)

    def build_for_line(self, version: str) -> Build | None:
        line = ".".join(version.split(".")[:2])
        return next((build for build in self.builds if build.line == line), None)
