"""The flags that `serve node` and `install node` share. Each stands for a setting."""

from pathlib import Path
from typing import Annotated, Any

import typer

Listen = Annotated[str | None, typer.Option(help="The address to bind.")]
HostName = Annotated[str | None, typer.Option(help="The name in its brokers' endpoints.")]
Address = Annotated[str | None, typer.Option(help="Where other nodes reach this one.")]
Public = Annotated[
    bool | None, typer.Option("--public/--private", help="Take publicly accessible brokers.")
]
SharedDirectory = Annotated[
    Path | None, typer.Option(resolve_path=True, help="Where the stores of pairs are mounted.")
]
Memory = Annotated[str | None, typer.Option(help="To offer, such as 48GiB; default: all.")]
Vcpus = Annotated[int | None, typer.Option(help="To offer; default: all.")]
Storage = Annotated[str | None, typer.Option(help="To offer, such as 2TiB; default: all.")]

_SETTINGS = {
    "listen": "listen",
    "host_name": "node_host_name",
    "address": "node_address",
    "public": "node_public",
    "shared_directory": "shared_directory",
    "memory": "node_memory",
    "vcpus": "node_vcpus",
    "storage": "node_storage",
}


def as_settings(**flags: object) -> dict[str, Any]:
    return {_SETTINGS[name]: value for name, value in flags.items()}
