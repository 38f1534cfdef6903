"""Downloading jars with `mvn`, so that the user's mirrors and credentials apply."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from broker_runtime.activemq.packages.java_network import network_options
from broker_runtime.activemq.packages.lock_file import Artifact
from plumbing.cache import (
    DIRECTORY_MODE,
    FILE_MODE,
    disk_full,
    mentions_full_disk,
    scratch_directory,
)
from plumbing.errors import ActionableError
from plumbing.files import make_directory, write_atomically
from plumbing.programs import JAVA, MAVEN, ensure_program
from plumbing.progress import Progress, ProgressSink
from plumbing.tethered import run_tethered

# Any goal that needs a class path makes Maven download it. This one has nothing to compile, and
# its plugin is a fifth of the size of the dependency plugin.
GOAL = "org.apache.maven.plugins:maven-compiler-plugin:3.13.0:compile"

_OPTIONS = (
    "--batch-mode",
    "--update-snapshots",  # also retries the downloads whose failure Maven remembers
    "-Dmaven.main.skip=true",
    "-Dmaven.artifact.threads=8",
    "-Dmaven.wagon.rto=60000",
    "-Daether.connector.requestTimeout=60000",
    "-Daether.connector.http.useSystemProperties=true",
)
_QUICK_JVM = ("-XX:TieredStopAtLevel=1", "-XX:-UsePerfData")
_MAX_REASON_CHARACTERS = 300


class NotServed(ActionableError):
    """The repository answered, and does not have this artifact."""

    def __init__(self, message: str, artifact: Artifact) -> None:
        super().__init__(message)
        self.artifact = artifact


def local_repository(cache: Path) -> Path:
    return cache.resolve() / "maven" / "repository"


def download(
    artifacts: Sequence[Artifact], title: str, cache: Path, progress: ProgressSink
) -> None:
    """Put the artifacts in the local repository, unchecked. The caller holds the lock."""
    repository = local_repository(cache)
    for artifact in artifacts:
        _declare_no_dependencies(artifact, repository)
    paths = {artifact: artifact.path_in(repository) for artifact in artifacts}
    _fetch(paths, "jar", title, cache, progress)


def read_pom(artifact: Artifact, cache: Path, progress: ProgressSink) -> str:
    """Of an artifact that has no jar. The caller holds the lock."""
    path = artifact.path_in(local_repository(cache)).with_suffix(".pom")
    if not path.exists():
        _fetch({artifact: path}, "pom", f"{artifact.name} {artifact.version}", cache, progress)
    return path.read_text(errors="replace")


def _fetch(
    paths: Mapping[Artifact, Path], kind: str, title: str, cache: Path, progress: ProgressSink
) -> None:
    java = ensure_program(JAVA, cache, progress)
    mvn = ensure_program(MAVEN, cache, progress)
    repository = local_repository(cache)
    output: list[str] = []
    reported = None

    def report() -> None:
        nonlocal reported
        done = sum(path.exists() for path in paths.values())
        if done != reported:
            reported = done
            progress(Progress(f"downloading {title}", done, len(paths)))

    def on_line(line: str) -> None:
        output.append(line)
        report()

    report()
    with scratch_directory(repository.with_name("project")) as project:
        write_atomically(project / "pom.xml", _project_pom(list(paths), kind), mode=FILE_MODE)
        (project / ".mvn").mkdir()  # or Maven would obey one that it finds further up
        command = [str(mvn), *_OPTIONS, f"-Dmaven.repo.local={repository}", GOAL]
        run_tethered(command, _environment(java, project), project, on_line)
    if absent := [artifact for artifact, path in paths.items() if not path.exists()]:
        raise _failure(absent, kind, output, title, cache)


def _failure(
    absent: Sequence[Artifact], kind: str, output: Sequence[str], title: str, cache: Path
) -> ActionableError:
    text = "\n".join(output)
    if mentions_full_disk(text):
        return disk_full(cache)
    message = (
        f"Cannot download {title}: {_reason(output)}. Check the network, the proxy and any "
        "mirror in ~/.m2/settings.xml, or use `mqplane engines import`."
    )
    for artifact in absent:
        name = re.escape(f"{artifact.group}:{artifact.name}:{kind}:")
        if re.search(rf"Could not find artifact {name}|{name}\S+ was not found in", text):
            return NotServed(message, artifact)
    return ActionableError(message)


def _environment(java: Path, project: Path) -> dict[str, str]:
    # The user's own options come last, so they win.
    options = [*_QUICK_JVM, *network_options(project), os.environ.get("MAVEN_OPTS", "")]
    return {
        **os.environ,
        "JAVA_HOME": str(java.parent.parent),
        "MAVEN_OPTS": " ".join(options),
        # mvn is a shell script that needs the basic tools.
        "PATH": os.pathsep.join(filter(None, (os.environ.get("PATH"), os.defpath))),
    }


def _declare_no_dependencies(artifact: Artifact, repository: Path) -> None:
    """The lock is the whole class path. Without this, Maven fetches some 150 POMs one by one."""
    directory = make_directory(artifact.path_in(repository).parent, DIRECTORY_MODE)
    pom = directory / f"{artifact.name}-{artifact.version}.pom"
    if not pom.exists():
        write_atomically(pom, _pom(artifact, ""), mode=FILE_MODE)


def _project_pom(artifacts: Sequence[Artifact], kind: str) -> str:
    dependencies = "".join(
        f"<dependency>{_identity(artifact)}<classifier>{artifact.classifier}</classifier>"
        f"<type>{kind}</type>"
        "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>"
        "</exclusions></dependency>"
        for artifact in artifacts
    )
    return _pom(Artifact("mqplane", "download", "1"), dependencies)


def _pom(artifact: Artifact, dependencies: str) -> str:
    return (
        f"<project><modelVersion>4.0.0</modelVersion>{_identity(artifact)}"
        f"<dependencies>{dependencies}</dependencies></project>"
    )


def _identity(artifact: Artifact) -> str:
    return (
        f"<groupId>{artifact.group}</groupId><artifactId>{artifact.name}</artifactId>"
        f"<version>{artifact.version}</version>"
    )


def _reason(output: Sequence[str]) -> str:
    """The root cause out of Maven's report, which nests it at the end of a long line."""
    lines = [line for raw in output if (line := re.sub(r"\x1b\[[0-9;]*m", "", raw).strip())]
    errors = [line.removeprefix("[ERROR]").strip() for line in lines if line.startswith("[ERROR]")]
    for line in errors:
        if causes := re.findall(r"Could not (?:transfer|find) artifact .*", line):
            return _shortened(causes[0])
    return _shortened(next(filter(None, errors), lines[-1] if lines else "Maven was killed"))


def _shortened(reason: str) -> str:
    reason = re.sub(r"(?i)transfer failed for \S+:? | -> \[Help \d\]", "", reason).rstrip(". ")
    return reason[:1].lower() + reason[1:_MAX_REASON_CHARACTERS]
