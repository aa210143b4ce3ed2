"""The page's server. It is uvicorn and not Gradio's `launch`, which can open tunnels and report to its makers."""

import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import gradio as gr
import uvicorn
from fastapi import FastAPI, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from ...errors import InputError
from .assets import THEME, asset
from .guard import Guard, read_body
from .page import build_page
from .visitors import MAX_BYTES, Host


class PageServer(uvicorn.Server):
    """`run([listener])` serves until Ctrl-C or `should_exit`, and then deletes the visitors' files."""

    def __init__(self, host: Host) -> None:
        for name in [name for name in os.environ if name.startswith("GRADIO_")]:
            del os.environ[name]  # They are meant for other apps, and can move this one to another address.
        page = build_page(host)
        app = gr.mount_gradio_app(
            _upload_app(host), page, "/", theme=THEME, css=asset("page.css"), footer_links=[], run_history=False
        )
        self._gradio = app.routes[-1].app
        config = uvicorn.Config(
            Guard(app), ws="none", proxy_headers=False, log_level="warning", timeout_graceful_shutdown=3
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._gradio.stop_event.set()  # Each open page holds a connection, which uvicorn would wait for.
        await super().shutdown(sockets)


def _upload_app(host: Host) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        host.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)

    @app.put("/uploads/{session}", status_code=204)
    async def upload(session: str, name: str, request: Request) -> None:
        try:
            visitor = host.visitor(session)
            await run_in_threadpool(visitor.add, name, await read_body(request, MAX_BYTES))
        except InputError as error:
            raise HTTPException(400, str(error)) from None

    return app
