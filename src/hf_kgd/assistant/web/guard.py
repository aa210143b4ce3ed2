"""Lets through only what the page itself asks for. Gradio's routes to files, proxies and its API stay out of reach."""

import json
import re

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..assistant import MAX_LINE_LENGTH

MAX_EVENT_BYTES = 1_000_000

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_ROUTES = {
    "GET": re.compile(
        r"/(theme\.css|manifest\.json|favicon\.ico|(assets|static)/.+|gradio_api/(queue/data|heartbeat/\w+))?"
    ),
    "POST": re.compile(r"/gradio_api/queue/join"),
    "PUT": re.compile(r"/uploads/\w+"),
}
_HEADERS = {
    # The browser refuses every other host. Gradio needs inline scripts and eval.
    "Content-Security-Policy": "default-src 'self' data: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class RefusedError(Exception):
    def __init__(self, status: int, reason: str) -> None:
        self.response = JSONResponse({"detail": reason}, status)


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        try:
            _check_address(request)
            if request.method == "POST":
                event = await read_body(request, MAX_EVENT_BYTES)
                _check_event(event)
                receive = _replay(event, receive)
            if scope["path"] == "/":  # Gradio's `?deep_link=` would load a stored page.
                scope = {**scope, "query_string": b""}
            await self.app(scope, receive, send_with_headers)
        except RefusedError as refusal:
            await refusal.response(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        return None


async def read_body(request: Request, limit: int) -> bytes:
    """All of it, or just enough to show that it is past the limit."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            break
    return bytes(body)


def _check_address(request: Request) -> None:
    """Another site can point its own name at 127.0.0.1, or have its visitor's browser call us."""
    host = request.headers.get("host", "")
    if not _OWN_HOST.fullmatch(host) or request.headers.get("origin", f"http://{host}") != f"http://{host}":
        raise RefusedError(403, "This server answers only its own page, at 127.0.0.1 or localhost.")
    if request.method not in _ROUTES or not _ROUTES[request.method].fullmatch(request.scope["path"]):
        raise RefusedError(404, "There is no such page.")


def _check_event(body: bytes) -> None:
    """Gradio opens any input that is shaped like a file, be it a path or a URL, even in place of a line of text."""
    if len(body) > MAX_EVENT_BYTES:
        raise RefusedError(413, f"That line is far past the limit of {MAX_LINE_LENGTH:,} characters. Shorten it.")
    try:
        inputs = json.loads(body)["data"]
    except (ValueError, LookupError, TypeError, RecursionError):
        inputs = None
    if not isinstance(inputs, list) or not all(value is None or isinstance(value, str) for value in inputs):
        raise RefusedError(400, "The page takes only text.")


def _replay(body: bytes, receive: Receive) -> Receive:
    unread = [{"type": "http.request", "body": body}]

    async def replayed() -> Message:
        return unread.pop() if unread else await receive()

    return replayed
