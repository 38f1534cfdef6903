"""`mqplane serve`: one process of the plane, in the foreground."""

import logging
import socket
from typing import TYPE_CHECKING, Annotated

import typer

from plumbing.errors import ActionableError

if TYPE_CHECKING:
    from plumbing.bus import Bus
    from plumbing.settings import CommonSettings

app = typer.Typer(
    help="Run one process of the plane, as `up` does. Settings come from the environment.",
    no_args_is_help=True,
)


@app.callback()
def log_to_standard_error() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    for chatty in ("alembic", "celery", "kombu"):
        logging.getLogger(chatty).setLevel(logging.WARNING)


@app.command()
def api(
    inherited: Annotated[int | None, typer.Option("--socket", hidden=True)] = None,
) -> None:
    """The HTTP API."""
    from api.server import serve
    from api.settings import ApiSettings
    from controller.core.service import open_plane
    from controller.core.waker import Waker
    from controller.settings import PlaneSettings
    from mqplane.launch.sockets import bind_api
    from plumbing.settings import load_settings

    settings = load_settings(ApiSettings)
    plane = open_plane(load_settings(PlaneSettings), Waker(_bus(settings)))
    # `up` keeps the socket open, so calls made while the API restarts wait instead of failing.
    listener = (
        socket.socket(fileno=inherited) if inherited else bind_api(settings.listen, settings.port)
    )
    serve(plane, settings, listener)


@app.command()
def controller() -> None:
    """The controller, which turns requests into specs for the nodes."""
    from controller.core.service import open_plane
    from controller.runner import Controller
    from controller.settings import PlaneSettings
    from plumbing.settings import load_settings

    settings = load_settings(PlaneSettings)
    Controller(open_plane(settings, wake_controller=lambda: None), _bus(settings)).run()


@app.command()
def node() -> None:
    """A node, which runs brokers. They keep running when it ends."""
    from broker_runtime.agent import run
    from broker_runtime.settings import NodeSettings
    from plumbing.settings import load_settings

    run(load_settings(NodeSettings))


def _bus(settings: "CommonSettings") -> "Bus":
    from plumbing.bus import Bus

    if settings.redis_url is None:
        raise ActionableError("This needs the setting redis_url (MQPLANE_REDIS_URL).")
    return Bus(settings.redis_url.get_secret_value())
