"""Runs an app behind the guard, where only this computer can reach it."""

import asyncio
import os
import signal
import socket
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import uvicorn
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..errors import InputError
from .guard import Guard

ADDRESS = "127.0.0.1"
GRACE_SECONDS = 2  # for the requests that are open when the server stops
# For `FastAPI(telemetry=...)`. Variables meant for other apps would have it report requests to another host.
NO_TELEMETRY: Any = dict.fromkeys(("auto_configure", "tracing", "metrics", "logs"), False)


def listen(port: int) -> socket.socket:
    """A socket for `Server.serve_on`. Port 0 takes any free one."""
    if not 0 <= port <= 65535:
        raise InputError(f"{port} is not a port. Give --port a number up to 65535.")
    try:
        return socket.create_server((ADDRESS, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Try --port 0.") from None


def url_of(listener: socket.socket) -> str:
    return f"http://{ADDRESS}:{listener.getsockname()[1]}"


class Server(uvicorn.Server):
    """Serves until Ctrl-C, or until `should_exit` is set. `body_limits` is the guard's.

    Example:
        with listen(0) as listener:
            Server(app).serve_on(listener)
    """

    def __init__(self, app: ASGIApp, body_limits: Mapping[str, int] | None = None) -> None:
        guarded = Guard(_cancellable(app), body_limits)
        super().__init__(
            uvicorn.Config(
                guarded, ws="none", proxy_headers=False, log_level="warning", timeout_graceful_shutdown=GRACE_SECONDS
            )
        )

    def serve_on(self, listener: socket.socket) -> None:
        if hasattr(signal, "SIGHUP") and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGHUP, self.handle_exit)  # The app cleans up when its terminal is closed, too.
        print(f"Open {url_of(listener)} in a browser. Ctrl-C stops it.", file=sys.stderr)
        self.run([listener])


def _cancellable(app: ASGIApp) -> ASGIApp:
    """A request that still waits when the server stops gets a 503, and the terminal gets no traceback."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await app(scope, receive, send)
        except asyncio.CancelledError:
            if scope["type"] != "http":
                raise
            with suppress(RuntimeError):  # Its own response may have begun.
                await JSONResponse({"detail": "The server was stopped."}, 503)(scope, receive, send)

    return answer
