"""Deriving the lock of a release that we do not ship from the lock of its line."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from broker_runtime.activemq.packages import catalogue, maven
from broker_runtime.activemq.packages.lock_file import Artifact, Jar, render_lock, sha256_of
from broker_runtime.activemq.packages.store import CACHE_PART, class_path_of
from engine_rules.engine import Build
from plumbing.cache import changing
from plumbing.errors import ActionableError
from plumbing.progress import ProgressSink

_GROUP = "org.apache.activemq"
_REQUIRED = ("activemq-broker", "activemq-client", "activemq-all")
# Group or group:artifact, and the parent POM's property for it. Jolokia is left out, because our
# launcher is written against it.
_PROPERTIES = {
    "com.fasterxml.jackson.core": "jackson-version",
    "com.fasterxml.jackson.core:jackson-annotations": "jackson-annotations-version",
    "com.thoughtworks.xstream": "xstream-version",
    "org.apache.logging.log4j": "log4j-version",
    "org.apache.qpid": "qpid-proton-version",
    "org.apache.xbean": "xbean-version",
    "org.codehaus.jettison": "jettison-version",
    "org.eclipse.jetty": "jetty-version",
    "org.eclipse.jetty.websocket": "jetty-version",
    "org.fusesource.mqtt-client": "mqtt-client-version",
    "org.slf4j": "slf4j-version",
    "org.springframework": "spring-version",
}
_PROPERTY = re.compile(r"<([a-z0-9-]+-version)>([0-9]+(?:\.v?[0-9]+)+)</\1>")

Moves = dict[Artifact, Artifact]  # ours -> the release's


def resolve_build(build: str, cache: Path, progress: ProgressSink) -> str:
    """Download a release, and return its lock. One that the cache knows keeps the lock it has."""
    catalogue.check_version(build)
    if catalogue.find_lock(build, cache) is None:
        catalogue.learn_build(build, _derive_lock(build, cache, progress), cache)
    class_path = class_path_of(build, cache)
    if class_path.unsound_jars():
        class_path.fetch(cache, progress)
    return catalogue.lock_of(build, cache)


def _derive_lock(build: str, cache: Path, progress: ProgressSink) -> str:
    base = _shipped_build_of_line(build)
    ours = class_path_of(base, cache).jars
    modules = [jar.artifact for jar in ours if jar.artifact.group.startswith(_GROUP)]
    # A module that we take from another line needs that line's libraries.
    of_the_line = (module for module in modules if _line(module.version) == _line(build))
    moves = {old: replace(old, version=build) for old in of_the_line if old.version != build}
    repository = maven.local_repository(cache)
    with changing(cache, CACHE_PART, progress):
        notes = _download(moves, build, cache, progress)
        libraries = _library_moves(ours, build, cache, progress)
        notes += _download(libraries, build, cache, progress)
        moves |= libraries
        jars = [
            Jar(new, sha256_of(new.path_in(repository)))
            if (new := moves.get(jar.artifact))
            else jar
            for jar in ours
        ]
    notes += [
        f"Kept {module}, as {base} does: it is not of the {_line(build)} line."
        for module in modules
        if module.group == _GROUP and _line(module.version) != _line(build)
    ]
    return render_lock(jars, [f"ActiveMQ {build}, derived from the lock of {base}.", *notes])


def _shipped_build_of_line(build: str) -> str:
    by_line = {_line(shipped): shipped for shipped in catalogue.shipped_builds()}
    if _line(build) not in by_line:
        raise ActionableError(
            f"ActiveMQ {build} cannot be added: this mqplane runs only releases of the lines"
            f" {', '.join(by_line)}."
        )
    return by_line[_line(build)]


def _library_moves(ours: Sequence[Jar], build: str, cache: Path, progress: ProgressSink) -> Moves:
    """Only forward, and within a major version, where the same jars still make the library."""
    try:
        pom = maven.read_pom(Artifact(_GROUP, "activemq-parent", build), cache, progress)
    except maven.NotServed:
        return {}
    versions = dict(_PROPERTY.findall(pom))
    moves = {}
    for artifact in (jar.artifact for jar in ours):
        if version := versions.get(_family(artifact)):
            have, offered = _numbers(artifact.version), _numbers(version)
            if offered > have and offered[0] == have[0]:
                moves[artifact] = replace(artifact, version=version)
    return moves


def _download(moves: Moves, build: str, cache: Path, progress: ProgressSink) -> list[str]:
    """Removes from `moves` what is not served, and returns a note on each."""
    repository, notes = maven.local_repository(cache), []
    for new in moves.values():  # a sum must come from the registry, not from an old copy
        new.path_in(repository).unlink(missing_ok=True)
    while absent := [new for new in moves.values() if not new.path_in(repository).exists()]:
        try:
            maven.download(absent, f"ActiveMQ {build}", cache, progress)
        except maven.NotServed as error:
            lacking = error.artifact
            if lacking.name in _REQUIRED:
                raise ActionableError(
                    f"ActiveMQ {build} cannot be added: the Maven repository has no {lacking}."
                    " Check the version, and any mirror in ~/.m2/settings.xml."
                ) from None
            for kept in [old for old in moves if _family(old) == _family(lacking)]:
                del moves[kept]
                notes.append(f"Kept {kept}: {lacking} is not served.")
    return notes


def _family(artifact: Artifact) -> str:
    """The jars of one family move together or not at all."""
    name = f"{artifact.group}:{artifact.name}"
    return _PROPERTIES.get(name) or _PROPERTIES.get(artifact.group) or name


def _line(version: str) -> str:
    return Build(version).line


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"[0-9]+", version)))
