"""`mqplane node`."""

import typer

app = typer.Typer(help="The machines that run brokers.", no_args_is_help=True)
