"""`mqplane engines`."""

from pathlib import Path
from typing import Annotated

import typer

from mqplane.commands.output import Format, Output, progress_display, show_list, show_result
from mqplane.remote.native import Api, Json, Unreachable
from mqplane.remote.targets import LOCAL, chosen_context, local_target
from plumbing.errors import ActionableError
from plumbing.locations import cache_dir

app = typer.Typer(help="The engine builds on offer, and their downloads.")

Versions = Annotated[
    list[str] | None, typer.Argument(help="Lines such as 6.2; default: every one on offer.")
]


@app.callback(invoke_without_command=True)
def list_by_default(context: typer.Context, output: Output = Format.TABLE) -> None:
    if context.invoked_subcommand is None:
        list_engines(output)


@app.command("list")
def list_engines(output: Output = Format.TABLE) -> None:
    """List the builds, how many of your brokers run each, and those that are behind."""
    columns = {
        name.upper(): name
        for name in ("engine", "version", "build", "default", "brokers", "behind")
    }
    if chosen_context() == LOCAL:
        show_list(_local_builds(), columns | {"DOWNLOADED": "downloaded"}, output, "No engines.")
    else:
        show_list(Api().items("engines"), columns, output, "No engines.")


def _local_builds() -> list[Json]:
    """This works while the plane is down, but then cannot count brokers."""
    from broker_runtime.drivers import DRIVERS
    from engine_rules.registry import ENGINES

    try:
        offered = list(Api().items("engines")) if local_target() else []
    except Unreachable:
        offered = []
    shipped = [
        {
            "engine": engine.name,
            "version": build.line,
            "build": build.version,
            "default": build is engine.builds[0],
            "newest": None,
            "added": False,
            "brokers": None,
            "behind": None,
        }
        for engine in ENGINES.values()
        for build in engine.builds
    ]

    def is_here(item: Json) -> bool:
        try:
            return DRIVERS[item["engine"]].is_downloaded(item["build"], cache_dir())
        except ActionableError:  # a build that was added from another machine
            return False

    return [item | {"downloaded": is_here(item)} for item in offered or shipped]


@app.command()
def add(version: str, output: Output = Format.TABLE) -> None:
    """Offer a patch release that mqplane does not ship, such as 6.3.4.

    It is downloaded here, and its sums are recorded for every node to check.
    """
    from broker_runtime.drivers import DRIVERS
    from engine_rules.registry import DEFAULT_ENGINE as engine

    api, driver = Api(), DRIVERS[engine.name]
    if any(item["build"] == version for item in api.items("engines")):
        raise ActionableError(f"{version} is on offer already.")
    with progress_display() as show:
        lock = driver.resolve_build(version, cache_dir(), show)
        driver.learn_build(version, lock, cache_dir())
        driver.prepare(version, cache_dir(), show)
    request = {"engine": engine.name, "build": version, "lock": lock}
    offered = api.call("POST", "engines", body=request)["items"]
    (added,) = (item for item in offered if item["build"] == version)
    sentence = f"Added {version}."
    if added["newest"]:
        sentence += " New brokers get it, and those with automatic upgrades do in their windows."
    show_result(added, output, sentence)


@app.command()
def remove(version: str, output: Output = Format.TABLE) -> None:
    """Stop offering a release that was added. No broker may be using it."""
    from engine_rules.registry import DEFAULT_ENGINE as engine

    Api().call("DELETE", "engines", engine.name, version)
    show_result({"build": version}, output, f"Removed {version}.")


@app.command()
def install(versions: Versions = None, output: Output = Format.TABLE) -> None:
    """Download builds ahead of their first use, and replace any damaged file."""
    from broker_runtime.drivers import DRIVERS

    engine, builds = _choose(versions)
    with progress_display() as show:
        for build in builds:
            DRIVERS[engine].prepare(build, cache_dir(), show, repair=True)
    show_result({"builds": builds}, output, f"Installed {', '.join(builds)} in {cache_dir()}.")


@app.command()
def export(
    file: Path,
    versions: Versions = None,
    programs: Annotated[bool, typer.Option(help="Carry Java and Redis too.")] = True,
    output: Output = Format.TABLE,
) -> None:
    """Pack the downloads into one file, for a machine with no network."""
    from broker_runtime.drivers import DRIVERS
    from plumbing.programs import JAVA, REDIS

    engine, builds = _choose(versions)
    carried = [JAVA, REDIS] if programs else []
    with progress_display() as show:
        DRIVERS[engine].export_packages(builds, cache_dir(), file, show, programs=carried)
    show_result({"builds": builds}, output, f"Wrote {', '.join(builds)} to {file}.")


@app.command("import")
def import_engines(file: Path, output: Output = Format.TABLE) -> None:
    """Install from a file that `engines export` made."""
    from broker_runtime.drivers import DRIVERS
    from engine_rules.registry import DEFAULT_ENGINE

    with progress_display() as show:
        builds = DRIVERS[DEFAULT_ENGINE.name].import_packages(file, cache_dir(), show)
    show_result({"builds": builds}, output, f"Imported {', '.join(builds)}.")


def _choose(versions: list[str] | None) -> tuple[str, list[str]]:
    from engine_rules.registry import DEFAULT_ENGINE as engine

    offered = {name: b.version for b in engine.builds for name in (b.line, b.version)}
    for version in versions or ():
        if version not in offered:
            lines = ", ".join(build.line for build in engine.builds)
            raise ActionableError(f"There is no build of {version!r}. There are: {lines}.")
    return engine.name, list(dict.fromkeys(offered[version] for version in versions or offered))
