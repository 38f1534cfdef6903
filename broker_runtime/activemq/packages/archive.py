"""One file that carries builds, and optionally Java and Redis, to a machine with no network.

It is an uncompressed zip of `manifest.json`, `jars/FILE` and `programs/NAME/FILE`.
"""

import os
import platform
import shutil
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, StringConstraints, ValidationError

from broker_runtime.activemq.packages import catalogue
from broker_runtime.activemq.packages.lock_file import sha256_of
from broker_runtime.activemq.packages.store import CACHE_PART, ClassPath, class_path_of
from plumbing.cache import changing, scratch_directory
from plumbing.conda import download_conda
from plumbing.errors import ActionableError
from plumbing.programs import JAVA, REDIS, Program, ensure_program, find_program
from plumbing.progress import Progress, ProgressSink

FORMAT = 1

_MANIFEST = "manifest.json"
_MAX_MANIFEST_BYTES = 1024 * 1024
_ENCRYPTED_FLAG = 1
_PROGRAMS = {program.name: program for program in (JAVA, REDIS)}

_FileName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.+!-]{0,199}$")]


class _Versioned(BaseModel):
    format: int


class _Manifest(_Versioned):
    builds: list[str]
    platform: str
    programs: dict[_FileName, dict[_FileName, str]]  # name -> package file -> SHA-256
    locks: dict[str, str] = {}  # of the builds that the operator added


class _Refused(Exception):
    """Completes the sentence "Cannot import FILE: ..."."""


def export_packages(
    builds: Sequence[str],
    cache: Path,
    target: Path,
    progress: ProgressSink,
    *,
    programs: Sequence[Program] = (),
) -> None:
    """Write the archive, downloading what the cache lacks. `programs` may be JAVA and REDIS."""
    class_paths = [class_path_of(build, cache) for build in builds]
    if os.path.isdir(target) or not os.access(target.parent, os.W_OK):  # noqa: PTH112
        raise ActionableError(f"Cannot write {target}: name a file in a writable directory.")
    members: dict[str, Path] = {}
    for class_path in class_paths:
        if class_path.unsound_jars():
            class_path.fetch(cache, progress)
        members |= {_jar_member(path.name): path for path in class_path.paths()}
    manifest = _Manifest(format=FORMAT, builds=list(builds), platform=_platform(), programs={})
    for build in set(builds).difference(catalogue.shipped_builds()):
        manifest.locks[build] = catalogue.lock_of(build, cache)
    with changing(cache, "archive", progress), scratch_directory(cache / "archive") as scratch:
        for program in programs:
            name = program.name
            files = download_conda(
                [program.conda_spec], scratch / name, cache, progress, title=name
            )
            manifest.programs[name] = {path.name: sha256_of(path) for path in files}
            members |= {_program_member(name, path.name): path for path in files}
        _write(target, manifest, members, progress)


def import_packages(source: Path, cache: Path, progress: ProgressSink) -> list[str]:
    """Check the whole archive, then install it. Returns its builds."""
    with changing(cache, "archive", progress), scratch_directory(cache / "archive") as scratch:
        try:
            with _open(source) as archive:
                manifest = _read_manifest(archive)
                class_paths = [
                    class_path_of(build, cache, manifest.locks.get(build))
                    for build in manifest.builds
                ]
                programs = _programs_to_install(manifest, cache)
                _unpack(archive, _expected_sums(manifest, class_paths), scratch, progress)
        except (zipfile.BadZipFile, EOFError, NotImplementedError, ValueError):
            raise ActionableError(
                f"Cannot import {source}: it is damaged, cut off, or was not written by "
                "`mqplane engines export`. Copy it again."
            ) from None
        except _Refused as refusal:
            raise ActionableError(f"Cannot import {source}: {refusal}.") from None
        with changing(cache, CACHE_PART, progress):
            for class_path in class_paths:
                for jar in class_path.unsound_jars():
                    class_path.place(jar, scratch / _jar_member(jar.artifact.file_name))
        for build in manifest.locks.keys() & manifest.builds:
            catalogue.learn_build(build, manifest.locks[build], cache)
        for program in programs:
            files = manifest.programs[program.name]
            archives = [scratch / _program_member(program.name, file) for file in files]
            ensure_program(program, cache, progress, archives=archives)
    return manifest.builds


def _platform() -> str:
    return f"{platform.system()} {platform.machine()}"


def _jar_member(file_name: str) -> str:
    return f"jars/{file_name}"


def _program_member(program: str, file_name: str) -> str:
    return f"programs/{program}/{file_name}"


def _write(
    target: Path, manifest: _Manifest, members: Mapping[str, Path], progress: ProgressSink
) -> None:
    partial = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with partial.open("xb") as file:
            with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
                archive.writestr(_MANIFEST, manifest.model_dump_json(indent=1))
                for done, (name, path) in enumerate(members.items(), 1):
                    archive.write(path, name)
                    progress(Progress(f"writing {target.name}", done, len(members)))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise ActionableError(f"Cannot write {target}: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)


def _open(source: Path) -> zipfile.ZipFile:
    try:
        if source.exists() and not source.is_file():  # opening a pipe would wait for ever
            raise _Refused("it is not a file")
        return zipfile.ZipFile(source)
    except OSError as error:
        raise _Refused(str(error.strerror).lower()) from None


def _read_manifest(archive: zipfile.ZipFile) -> _Manifest:
    # Stored entries cannot unpack to more than the file's own size.
    if _MANIFEST not in archive.namelist() or any(
        entry.compress_type != zipfile.ZIP_STORED
        or entry.flag_bits & _ENCRYPTED_FLAG
        or entry.header_offset < 0
        for entry in archive.infolist()
    ):
        raise zipfile.BadZipFile
    with archive.open(_MANIFEST) as file:
        text = file.read(_MAX_MANIFEST_BYTES)
    try:
        if (found := _Versioned.model_validate_json(text).format) != FORMAT:
            raise _Refused(f"it has format {found}, and this mqplane reads only format {FORMAT}")
        return _Manifest.model_validate_json(text)
    except ValidationError:
        raise _Refused("its manifest is malformed") from None


def _programs_to_install(manifest: _Manifest, cache: Path) -> list[Program]:
    carried = [program for name, program in _PROGRAMS.items() if manifest.programs.get(name)]
    lacking = [program for program in carried if not find_program(program, cache)]
    if lacking and manifest.platform != _platform():
        raise _Refused(
            f"its {lacking[0].name} is for {manifest.platform[:40]!r}, not {_platform()!r}. "
            f"Export on a machine like this one, or install {lacking[0].requirement} first"
        )
    return lacking


def _expected_sums(manifest: _Manifest, class_paths: Sequence[ClassPath]) -> dict[str, str]:
    """A shipped jar's sum comes from our own lock, never from the archive."""
    jars = (jar for class_path in class_paths for jar in class_path.jars)
    return {_jar_member(jar.artifact.file_name): jar.sha256 for jar in jars} | {
        _program_member(name, file): sha256
        for name, files in manifest.programs.items()
        for file, sha256 in files.items()
    }


def _unpack(
    archive: zipfile.ZipFile, sums: Mapping[str, str], directory: Path, progress: ProgressSink
) -> None:
    advice = "Export it again with the same release of mqplane"
    names = set(archive.namelist()) - {_MANIFEST}
    if unexpected := names - sums.keys():
        raise _Refused(f"it holds {min(unexpected)[:100]!r}, which does not belong. {advice}")
    if lacking := sums.keys() - names:
        raise _Refused(f"it lacks {min(lacking)}. {advice}")
    for done, (name, sha256) in enumerate(sums.items(), 1):
        path = directory / name
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with archive.open(name) as packed, path.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        if sha256_of(path) != sha256:
            raise _Refused(f"{name} does not match its recorded SHA-256. {advice}")
        progress(Progress("checking the archive", done, len(sums)))
