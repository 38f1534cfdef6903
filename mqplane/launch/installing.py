"""`mqplane install`: setting up machines that `up` does not run."""

import typer

app = typer.Typer(help="Set up a plane that spans machines.", no_args_is_help=True)
