"""The short-lived process that runs py-rattler, so that no long-lived one keeps its memory.

Run as a script in the download directory, with a JSON request. It prints `progress DONE TOTAL`
lines and, if it fails, one last line that says why.
"""

import asyncio
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast
from urllib.parse import unquote, urlsplit

import yaml
from rattler import Client, Gateway, MatchSpec, RepoDataRecord, VirtualPackage, install, solve
from rattler.install import InstallerReporter
from rattler.package_streaming import download_to_path

_CHANNEL = "conda-forge"
_SILENCE_SECONDS = 600
_MAX_REASON_CHARACTERS = 400


def channel() -> str:
    """A mirror's URL if the user has one, else the bare name, which py-rattler knows."""
    if chosen := os.environ.get("MQPLANE_CONDA_CHANNEL"):
        return chosen
    settings = _conda_settings()
    if mirrors := (settings.get("mirrored_channels") or {}).get(_CHANNEL):
        return str(mirrors[0])
    base = (
        (settings.get("custom_channels") or {}).get(_CHANNEL)
        or os.environ.get("CONDA_CHANNEL_ALIAS")
        or settings.get("channel_alias")
    )
    if base:
        return f"{base.rstrip('/')}/{_CHANNEL}"
    listed = (str(entry).rstrip("/") for entry in settings.get("channels") or ())
    return next((url for url in listed if url.endswith(f"/{_CHANNEL}")), _CHANNEL)


def _conda_settings() -> dict[str, Any]:
    settings: dict[str, Any] = {}
    weakest_first = ["/etc/conda/.condarc", "~/.config/conda/.condarc", "~/.condarc", "~/.mambarc"]
    for name in filter(None, [*weakest_first, os.environ.get("CONDARC")]):
        path = Path(name).expanduser()
        if os.access(path, os.R_OK):
            try:
                settings.update(yaml.safe_load(os.path.expandvars(path.read_text())) or {})
            except (yaml.YAMLError, ValueError, TypeError):
                raise ValueError(f"{path} is not a valid conda settings file") from None
    return settings


class _Reporter:
    def __init__(self, total: int) -> None:
        self._done = 0
        self._total = total

    def report(self) -> None:
        sys.stdout.write(f"progress {self._done} {self._total}\n")
        sys.stdout.flush()

    def on_link_complete(self, index: int) -> None:
        self._done += 1
        self.report()

    def __getattr__(self, other_event: str) -> Callable[..., int]:
        return lambda *_: 0


async def _choose_packages(request: dict[str, Any], client: Client) -> list[RepoDataRecord]:
    if archives := request.get("archives"):
        return [await RepoDataRecord.from_package_archive(path) for path in archives]
    records = await solve(
        [channel()],
        request["specs"],
        gateway=Gateway(cache_dir=Path("repodata").resolve(), client=client),
        virtual_packages=VirtualPackage.detect(),
    )
    wanted = [MatchSpec(spec) for spec in request["specs"]]
    asked_for = [record for record in records if any(spec.matches(record) for spec in wanted)]
    if not request["with_dependencies"]:
        return asked_for
    if left_out := request.get("leaving_out"):
        return _with_needs(asked_for, [r for r in records if r.name.normalized not in left_out])
    return records


def _with_needs(
    roots: list[RepoDataRecord], on_offer: list[RepoDataRecord]
) -> list[RepoDataRecord]:
    chosen = list(roots)
    for record in chosen:  # it grows on the way
        needs = [MatchSpec(need) for need in record.depends]
        chosen += [r for r in on_offer if r not in chosen and any(n.matches(r) for n in needs)]
    return chosen


async def _save(record: RepoDataRecord, directory: Path, client: Client) -> None:
    path = directory / Path(record.file_name).name
    if record.url.startswith("file:"):
        shutil.copyfile(unquote(urlsplit(record.url).path), path)
    else:
        await download_to_path(client, record.url, path)
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").digest() != record.sha256:
            raise ValueError(f"{path.name} does not match its published SHA-256")


async def _serve(request: dict[str, Any]) -> None:
    client = Client.default_client(timeout=_SILENCE_SECONDS)
    records = await _choose_packages(request, client)
    reporter = _Reporter(len(records))
    reporter.report()
    if directory := request.get("save_in"):
        for index, record in enumerate(records):
            await _save(record, Path(directory), client)
            reporter.on_link_complete(index)
        return
    await install(
        records,
        request["prefix"],
        cache_dir=Path("packages").resolve(),
        execute_link_scripts=False,
        show_progress=False,
        client=client,
        reporter=cast(InstallerReporter, reporter),
    )


def _main() -> None:
    status = 0
    try:
        asyncio.run(_serve(json.loads(sys.argv[1])))
    except Exception as error:
        summary, *causes = " ".join(str(error).split()).split(" Caused by: ")
        reason = ": ".join([summary, *(c for c in causes if " url " in c or c == causes[-1])])
        if len(reason) > _MAX_REASON_CHARACTERS:  # the root cause comes last
            half = _MAX_REASON_CHARACTERS // 2
            reason = f"{reason[:half]} ... {reason[-half:]}"
        print(reason, flush=True)
        status = 1
    # py-rattler's threads may still call into Python, which would crash a normal shutdown.
    os._exit(status)


if __name__ == "__main__":
    _main()
