"""`mqplane address`."""

import time
from typing import Annotated

import typer

from mqplane.commands import arguments, waiting
from mqplane.commands.arguments import BrokerName, Wait, Yes
from mqplane.commands.output import (
    Format,
    Output,
    print_json,
    print_table,
    progress_display,
    show_result,
)
from mqplane.remote.native import Api, Json
from plumbing.errors import ActionableError
from plumbing.progress import Progress

app = typer.Typer(
    help="A pair's stable address, for clients that cannot fail over.", no_args_is_help=True
)

_PATIENCE_SECONDS = 15 * 60  # a node may have to download its proxy


@app.command("set")
def set_address(
    broker: BrokerName,
    host_name: Annotated[
        str | None, typer.Option(help="Your DNS name over the nodes. It goes in the certificate.")
    ] = None,
    ports: Annotated[
        list[str] | None,
        typer.Option("--port", metavar="PROTOCOL=PORT", help="Like stomp=61614. Repeat it."),
    ] = None,
    wait: Wait = True,
    output: Output = Format.TABLE,
) -> None:
    """Give a pair an address that follows its active instance, or change it, with no restart."""
    numbers = arguments.port_numbers(ports)
    api = Api()
    body = {"host_name": host_name, "ports": numbers}
    address = api.call("PUT", "brokers", broker, "address", body=body)
    if wait:
        waiting.until_applied(api, address["broker_id"])
        address = _until_settled(api, address["broker_id"])
    _print(address, output)
    failed = [node for node in address["nodes"] if node["state"] == "failed"]
    if wait and failed:
        raise ActionableError(f"Node {failed[0]['name']} keeps trying. {failed[0]['reason']}")
    if wait and not address["ip_addresses"]:
        raise ActionableError("No node is known to serve the address yet.")


@app.command()
def show(broker: BrokerName, output: Output = Format.TABLE) -> None:
    """Show a pair's stable address, the nodes that serve it, and why the others do not."""
    _print(Api().get("brokers", broker, "address"), output)


@app.command()
def remove(broker: BrokerName, yes: Yes = False, output: Output = Format.TABLE) -> None:
    """Close a pair's stable address, and every connection through it."""
    api = Api()
    host_name = api.get("brokers", broker, "address")["host_name"]
    arguments.confirm(f"Close the stable address {host_name}, and its connections?", yes)
    address = api.call("DELETE", "brokers", broker, "address")
    show_result(address, output, f"Removed the stable address {host_name}.")


def _until_settled(api: Api, broker_id: str) -> Json:
    began = time.monotonic()
    with progress_display() as report:
        while (waited := time.monotonic() - began) < _PATIENCE_SECONDS:
            address = api.get("brokers", broker_id, "address")
            starting = [node for node in address["nodes"] if node["state"] == "starting"]
            if not starting:
                return address
            report(Progress(f"{starting[0]['name']}: {starting[0]['reason']}"))
            time.sleep(0.1 if waited < 10 else 0.5)
    raise ActionableError("Gave up waiting, but the nodes go on. See `mqplane address show`.")


def _print(address: Json, output: Format) -> None:
    if output is Format.JSON:
        print_json(address)
        return
    print_table((each["protocol"], each["url"]) for each in address["endpoints"])
    print()
    fields = ("name", "zone", "ip_address", "state", "reason")
    rows = ([node[field] for field in fields] for node in address["nodes"])
    print_table(rows, ["NODE", "ZONE", "ADDRESS", "STATE", "REASON"])
