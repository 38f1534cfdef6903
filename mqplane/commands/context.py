"""`mqplane context`."""

import dataclasses
import re
import shutil
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from mqplane.commands.arguments import read_secret
from mqplane.commands.output import Format, Output, note, show_list, show_result
from mqplane.remote.native import Api
from mqplane.remote.targets import LOCAL, Contexts, Target, chosen_context, local_target
from plumbing.errors import ActionableError

app = typer.Typer(help="Saved connections to other planes.", no_args_is_help=True)


@app.command()
def add(
    name: str,
    url: Annotated[str, typer.Option(help="Such as https://mq.example.com.")],
    key_id: Annotated[str, typer.Option(help="Its secret is asked for, or read from a pipe.")],
    ca_file: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="For a private HTTPS CA.")
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """Check a plane's address and a key, and save them under a name."""
    if name == LOCAL or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", name):
        raise ActionableError(f"A context's name is letters, digits, . _ or -, and not {LOCAL}.")
    if not re.fullmatch(r"[A-Za-z0-9]{1,128}", key_id):
        raise ActionableError("An access key's id is letters and digits.")
    contexts = Contexts.load()
    if name in contexts.saved:
        raise ActionableError(f"The context {name} exists. Remove it first.")
    ca = str(ca_file.resolve()) if ca_file else None
    # A plane takes a signature for any region, and its status names its own.
    target = Target(name, _origin(url), "us-east-1", key_id, read_secret("Secret key").strip(), ca)
    region = Api(target).get("status")["region"]
    contexts.saved[name] = dataclasses.replace(target, region=region)
    contexts.save()
    if target.url.startswith("http:") and not target.is_loopback:
        note("This address has no TLS, so passwords that you send to it can be read on the way.")
    sentence = f"Saved. Use `mqplane --context {name} ...` or `mqplane context use {name}`."
    show_result({"name": name, "url": target.url}, output, sentence)


@app.command()
def use(name: str, output: Output = Format.TABLE) -> None:
    """Choose the plane that commands talk to. `local` is this machine's own."""
    contexts = Contexts.load()
    contexts.current = name if name == LOCAL else contexts.get(name).name
    contexts.save()
    show_result({"name": name}, output, f"Now using {name}.")
    if chosen_context() != name:
        note("In this shell, MQPLANE_CONTEXT or MQPLANE_HOME overrides it.")


@app.command("list")
def list_contexts(output: Output = Format.TABLE) -> None:
    """List the saved planes."""
    targets = [*filter(None, [local_target()]), *Contexts.load().saved.values()]
    rows = (
        {
            "name": target.name,
            "url": target.url,
            "access_key_id": target.access_key_id,
            "current": target.name == chosen_context(),
        }
        for target in targets
    )
    columns = {"NAME": "name", "URL": "url", "KEY": "access_key_id", "CURRENT": "current"}
    show_list(rows, columns, output, "No contexts.")


@app.command()
def remove(name: str, output: Output = Format.TABLE) -> None:
    """Forget a saved plane. Its key keeps working until it is revoked."""
    contexts = Contexts.load()
    shutil.rmtree(contexts.get(name).trust_directory, ignore_errors=True)
    del contexts.saved[name]
    if contexts.current == name:
        contexts.current = LOCAL
    contexts.save()
    show_result({"name": name}, output, f"Removed {name}.")


def _origin(url: str) -> str:
    if not re.fullmatch(r"https?://([A-Za-z0-9._-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?/?", url):
        raise ActionableError(f"{url!r} must be http://HOST[:PORT] or https://HOST[:PORT].")
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"
