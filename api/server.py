"""The HTTP server around the API."""

import socket

import uvicorn

from api.app import build_app
from api.settings import ApiSettings
from controller.core.service import Plane


class _Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        # asyncio does this only for sockets that it made. Without it, every reply after a
        # connection's first waits 40 ms between its headers and its body.
        for listener in sockets or ():
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await super().startup(sockets)


def build_server(plane: Plane, settings: ApiSettings) -> uvicorn.Server:
    config = uvicorn.Config(
        build_app(plane, settings),
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        lifespan="off",
        ws="none",
        timeout_keep_alive=75,  # longer than the SDKs' pauses between polls
        timeout_graceful_shutdown=5,
    )
    return _Server(config)


def serve(plane: Plane, settings: ApiSettings, listener: socket.socket) -> None:
    build_server(plane, settings).run([listener])
