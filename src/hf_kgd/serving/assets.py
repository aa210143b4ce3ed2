"""Serves a page's own files."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

# Not `mimetypes`, which on Windows may call a script plain text. A browser would then refuse to run it.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def asset_routes(folder: Path) -> list[Route]:
    """A route for each file, with `index.html` at `/`. No path is ever built from a request."""
    files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.suffix in _MEDIA_TYPES}
    return [Route("/" if name == "index.html" else f"/{name}", _sender(file)) for name, file in files.items()]


def _sender(file: Path) -> Callable[[Request], Awaitable[Response]]:
    content = file.read_bytes()  # Now, so that the page needs no thread while all are busy.

    async def send(_: Request) -> Response:
        return Response(content, media_type=_MEDIA_TYPES[file.suffix])

    return send
