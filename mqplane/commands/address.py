"""`mqplane address`."""

import typer

app = typer.Typer(
    help="A pair's stable address, for clients that cannot fail over.", no_args_is_help=True
)
