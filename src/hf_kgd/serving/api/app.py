"""The API and its page as one app."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI

from ... import __version__
from ..assets import asset_routes
from ..server import NO_TELEMETRY, Server
from ..visitors.host import Host
from ..visitors.limits import MAX_BYTES
from . import asking, documents, reading, refusals

BODY_LIMITS = {"/api/documents": MAX_BYTES}  # for the guard

_PAGE = Path(__file__).parents[1] / "page"
_SECONDS_PER_SWEEP = 60
_DESCRIPTION = """\
Start with `POST /api/ask` and the body `{"question": "..."}`. Add a `conversation` to ask follow-up questions. To
check a source, give its `path`, `start` and `end` to `GET /api/documents/text`.

To ask about files of your own, send them to `POST /api/documents`, with the same `X-Visitor` header in every call.

A call that needs the models or an index waits for them. `GET /api/status` never waits, and states the limits."""


def serve(host: Host, listener: socket.socket) -> None:
    """Until Ctrl-C. If the models or the server's documents fail to load, it stops and raises their error."""
    server, indexed = Server(create_app(host), BODY_LIMITS), host.shared.assistant

    def stop_on_failure(_: object) -> None:
        server.should_exit |= indexed.exception() is not None

    indexed.add_done_callback(stop_on_failure)
    server.serve_on(listener)
    if indexed.done():
        indexed.result()


def create_app(host: Host) -> FastAPI:
    async def sweep() -> None:
        while True:
            await asyncio.sleep(_SECONDS_PER_SWEEP)
            host.drop_idle()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        sweeping = asyncio.create_task(sweep())
        yield
        sweeping.cancel()

    app = FastAPI(
        title="hf-kgd",
        version=__version__,
        summary="Answers from your documents, with their sources.",
        description=_DESCRIPTION,
        routes=[*asset_routes(_PAGE)],
        lifespan=lifespan,
        telemetry=NO_TELEMETRY,
        generate_unique_id_function=lambda route: route.name,
        docs_url=None,  # These two pages load their scripts from other hosts.
        redoc_url=None,
    )
    app.state.host = host
    refusals.add_handlers(app)
    for module in (asking, documents, reading):
        app.include_router(module.router, prefix="/api", responses=refusals.documented(403, 413, 422, 429))
    return app
