"""Lock files: which jars make a class path, and the SHA-256 of each."""

import hashlib
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plumbing.errors import ActionableError
from plumbing.text import read_toml

FORMAT = 1

_COORDINATES = re.compile(r"\w[\w.-]*(:\w[\w.-]*){2,3}", re.ASCII)
_SHA256 = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True)
class Artifact:
    group: str
    name: str
    version: str
    classifier: str = ""

    def __str__(self) -> str:
        return ":".join(filter(None, (self.group, self.name, self.version, self.classifier)))

    @property
    def file_name(self) -> str:
        return "-".join(filter(None, (self.name, self.version, self.classifier))) + ".jar"

    def path_in(self, repository: Path) -> Path:
        return repository.joinpath(*self.group.split("."), self.name, self.version, self.file_name)


@dataclass(frozen=True)
class Jar:
    artifact: Artifact
    sha256: str

    def is_at(self, path: Path) -> bool:
        try:
            return sha256_of(path) == self.sha256
        except OSError:
            return False


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_lock(path: Path) -> list[Jar]:
    return _jars(read_toml(path), str(path))


def parse_lock(text: str, name: str) -> list[Jar]:
    try:
        return _jars(tomllib.loads(text), name)
    except (ValueError, RecursionError):
        raise ActionableError(f"{name} is not a lock file of format {FORMAT}.") from None


def _jars(document: dict[str, Any], name: str) -> list[Jar]:
    if document.get("format") != FORMAT or not isinstance(document.get("jars"), dict):
        raise ActionableError(f"{name} is not a lock file of format {FORMAT}.")
    jars = []
    for coordinates, sha256 in document["jars"].items():
        if not (_COORDINATES.fullmatch(coordinates) and _SHA256.fullmatch(str(sha256))):
            raise ActionableError(f"{name} has a malformed entry for {coordinates!r}.")
        jars.append(Jar(Artifact(*coordinates.split(":")), sha256))
    if len({jar.artifact.file_name for jar in jars}) < len(jars):
        raise ActionableError(f"{name} lists two jars with the same file name.")
    return jars


def render_lock(
    jars: Sequence[Jar], comments: Sequence[str] = ("Written by scripts/lock-engines.",)
) -> str:
    header = "".join(f"# {comment}\n" for comment in comments) + f"format = {FORMAT}\n\n[jars]\n"
    return header + "".join(f'"{jar.artifact}" = "{jar.sha256}"\n' for jar in jars)
