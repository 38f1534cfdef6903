"""`mqplane install`: setting up machines that `up` does not run."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from mqplane.commands.output import Format, Output, show_list, show_result
from mqplane.launch import node_options as options
from mqplane.launch.units import UNIT_DIRECTORY, write_units
from mqplane.remote.targets import local_target
from plumbing.errors import ActionableError
from plumbing.text import decode_text

app = typer.Typer(help="Set up a plane that spans machines.", no_args_is_help=True)

_REDIS_UID = 1_899_000_000  # below the brokers', and like theirs it needs no account
_MAX_INVITATION_BYTES = 1024**2

Certificate = Annotated[
    Path | None,
    typer.Option(exists=True, dir_okay=False, help="Your own; default: the installation's CA's."),
]
Key = Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="That certificate's.")]
CaFile = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, help="Its CA, if that is private.")
]
UnitDirectory = Annotated[Path, typer.Option(file_okay=False, help="Where systemd's units go.")]


@app.command()
def plane(
    host_names: Annotated[
        list[str] | None,
        typer.Option("--host-name", help="How others reach it. Repeat it for more names."),
    ] = None,
    listen: Annotated[str | None, typer.Option(help="The address to bind; default: all.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="The API's.")] = None,
    certificate: Certificate = None,
    key: Key = None,
    ca_file: CaFile = None,
    unit_directory: UnitDirectory = UNIT_DIRECTORY,
    output: Output = Format.TABLE,
) -> None:
    """Set up the database, keys, certificate and units of the API and the controller.

    The database is MQPLANE_DATABASE_URL. Run it again to migrate, or to renew the certificate.
    """
    from mqplane.launch.plane_host import install_plane
    from mqplane.launch.service_certificates import OwnFiles

    _require_writable(unit_directory)
    held = local_target()
    target, expiry = install_plane(
        host_names or (), listen, port, OwnFiles(certificate, key, ca_file)
    )
    write_units(("api", "controller"), unit_directory)
    is_new = held is None or held.access_key_id != target.access_key_id
    result = {
        "url": target.url,
        "ca_file": target.api_ca_file,
        "certificate_expires_at": expiry.isoformat(),
        "access_key_id": target.access_key_id,
        "secret": target.secret if is_new else None,
    }
    lines = [f"The API will be at {target.url}, with a certificate that lasts until {expiry:%F}."]
    if is_new:
        lines.append(f"Its admin key is {target.access_key_id}, with the secret {target.secret}")
    show_result(result, output, "\n".join([*lines, _how_to_start("api", "controller")]))


@app.command()
def redis(
    port: Annotated[int | None, typer.Option(min=1024, max=65535, help="Default: 6379.")] = None,
    uid: Annotated[int, typer.Option(min=1, max=2**31 - 1, help="It runs as this.")] = _REDIS_UID,
    certificate: Certificate = None,
    key: Key = None,
    ca_file: CaFile = None,
    unit_directory: UnitDirectory = UNIT_DIRECTORY,
    output: Output = Format.TABLE,
) -> None:
    """Set up a Redis beside the plane, with TLS and passwords. Run it again to renew."""
    from mqplane.launch.plane_host import install_redis
    from mqplane.launch.service_certificates import OwnFiles

    _require_writable(unit_directory)
    expiry = install_redis(port, uid, OwnFiles(certificate, key, ca_file))
    write_units(("redis",), unit_directory)
    sentence = f"Redis has a certificate that lasts until {expiry:%F}.\n{_how_to_start('redis')}"
    show_result({"certificate_expires_at": expiry.isoformat()}, output, sentence)


@app.command()
def shared_directory(
    directory: Annotated[Path, typer.Argument(exists=True, file_okay=False, resolve_path=True)],
    output: Output = Format.TABLE,
) -> None:
    """Check a mounted directory and mark it as the one for pairs' stores. Once, on any host."""
    from broker_runtime.presence import try_out
    from broker_runtime.shared_directory import mark_shared

    try_out(directory)
    marked = mark_shared(directory)
    show_result({"id": marked}, output, f"{directory} is the shared directory {marked}.")


@app.command()
def invite(
    node_name: Annotated[str, typer.Argument(metavar="NODE")],
    zone: Annotated[str | None, typer.Option(help="Default: the region's first.")] = None,
) -> None:
    """Print a secret invitation, to pipe into `mqplane install node` within the hour."""
    from mqplane.launch import invitations

    print(invitations.invite(node_name, zone).model_dump_json())


@app.command()
def node(
    listen: options.Listen = None,
    host_name: options.HostName = None,
    address: options.Address = None,
    public: options.Public = None,
    shared_directory: options.SharedDirectory = None,
    memory: options.Memory = None,
    vcpus: options.Vcpus = None,
    storage: options.Storage = None,
    unit_directory: UnitDirectory = UNIT_DIRECTORY,
    output: Output = Format.TABLE,
) -> None:
    """Join with the invitation on standard input, and write the node's settings and units."""
    from mqplane.launch.node_host import accept

    _require_writable(unit_directory)
    text = "" if sys.stdin.isatty() else decode_text(sys.stdin.buffer.read(_MAX_INVITATION_BYTES))
    flags = options.as_settings(
        listen=listen,
        host_name=host_name,
        address=address,
        public=public,
        shared_directory=shared_directory,
        memory=memory,
        vcpus=vcpus,
        storage=storage,
    )
    identity = accept(text, **flags)
    write_units(("node", "brokers"), unit_directory)
    sentence = f"Node {identity.name} has joined.\n{_how_to_start('node')}"
    show_result({"id": identity.node_id, "name": identity.name}, output, sentence)


@app.command()
def redis_users(output: Output = Format.TABLE) -> None:
    """Keep each node that has joined to its own queue, and shut out those that were removed."""
    from mqplane.launch.invitations import confine_nodes

    rows = [{"node": name, "confined": "node_id" in user} for name, user in confine_nodes().items()]
    show_list(rows, {"NODE": "node", "CONFINED": "confined"}, output, "No node has a login.")


def _require_writable(directory: Path) -> None:
    existing = next(place for place in (directory, *directory.absolute().parents) if place.exists())
    if not os.access(existing, os.W_OK):
        raise ActionableError(f"Cannot write to {directory}. Be root, or give --unit-directory.")


def _how_to_start(*names: str) -> str:
    units = " ".join(f"mqplane-{name}" for name in names)
    return f"Next: systemctl daemon-reload && systemctl enable --now {units}"
