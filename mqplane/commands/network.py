"""`mqplane network`."""

import typer

app = typer.Typer(help="Networks of brokers.", no_args_is_help=True)
