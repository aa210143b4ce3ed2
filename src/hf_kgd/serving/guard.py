"""What every server of ours checks before its app sees a request, and the headers that it adds to the response."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1_000_000
MAX_OPEN_REQUESTS, MAX_OPEN_BYTES = 256, 200_000_000  # for all that wait for their responses

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # Any port, since a tunnel may change it.
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' blob:",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # `innerHTML` throws, so no slip can turn a user's text into markup.
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """ASGI middleware. It refuses other sites with 403, large bodies with 413, and too many requests with 429.

    A page behind it has no inline script or style, and loads only from its own server.

    Args:
        body_limits: The paths that take more or fewer bytes than `MAX_BODY_BYTES`.
    """

    def __init__(self, app: ASGIApp, body_limits: Mapping[str, int] | None = None) -> None:
        self.app, self.body_limits = app, body_limits or {}
        self._open_sizes: list[int] = []

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers, limit = Headers(scope=scope), self.body_limits.get(scope["path"], MAX_BODY_BYTES)
        try:
            _check_site(headers)
            _check_size(size := int(headers.get("content-length", 0)), limit)
            with self._admitted(limit if "transfer-encoding" in headers else size):
                await self.app(scope, _limited(receive, limit), send_with_headers)
        except HTTPException as refusal:
            await JSONResponse({"detail": refusal.detail}, refusal.status_code)(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass

    @contextmanager
    def _admitted(self, size: int) -> Iterator[None]:
        if len(self._open_sizes) >= MAX_OPEN_REQUESTS or sum(self._open_sizes) + size > MAX_OPEN_BYTES:
            raise HTTPException(429, "Too many requests are waiting. Send this one again when some are answered.")
        self._open_sizes.append(size)
        try:
            yield
        finally:
            self._open_sizes.remove(size)


def _check_site(headers: Headers) -> None:
    """Another site can point its own name at 127.0.0.1, or have its visitor's browser call us."""
    host = headers.get("host", "")
    is_own_origin = headers.get("origin", f"http://{host}") == f"http://{host}"
    # Its images and scripts are fetched with no Origin. Its links may be followed.
    is_embedded = headers.get("sec-fetch-site", "").endswith("-site") and headers.get("sec-fetch-dest") != "document"
    if not _OWN_HOST.fullmatch(host) or not is_own_origin or is_embedded:
        raise HTTPException(403, "This server answers only at 127.0.0.1 or localhost, and no other site's page.")


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"The request is past the limit of {limit / 1e6:g} MB. Send less.")


def _limited(receive: Receive, limit: int) -> Receive:
    """A body that comes in chunks declares no length, so it is counted as it is read."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _check_size(size, limit)
        return message

    return counted
