"""Who is calling, and which documents are theirs. These are async so that they run on the event loop."""

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends, Header, Query, Request

from ...errors import first_line
from ..errors import UnavailableError
from ..visitors.collection import Collection
from ..visitors.host import Host
from ..visitors.uploads import Uploads
from .schemas import Listed

if TYPE_CHECKING:
    from ...assistant.assistant import Assistant

_VISITOR = Header(
    alias="X-Visitor",
    pattern=r"^[A-Za-z0-9_-]{16,128}$",
    description="A random secret of your choice, such as a UUID. Uploads and conversations belong to it.",
)
VisitorId = Annotated[str, _VISITOR]
DocumentPath = Annotated[str, Query(min_length=1, description="As a reply or the list of documents gives it.")]


@dataclass
class Visit:
    host: Host
    visitor: str
    uploads: Uploads | None

    @property
    def collection(self) -> Collection:
        """What questions are about: the visitor's uploads or, while there are none, the server's documents."""
        return self.uploads or self.host.shared

    def listed_uploads(self) -> list[Listed]:
        files = self.uploads.files if self.uploads else {}
        return [
            Listed(path=path, uploaded=True, size=own.size, warning=own.document.warning) for path, own in files.items()
        ]

    async def holder_of(self, path: str) -> Collection:
        """The server's documents stay readable beside uploads, since earlier replies may cite them."""
        if self.uploads and path in self.uploads.files:
            return self.uploads
        await indexed(self.host.shared)
        return self.host.shared


async def indexed(collection: Collection) -> "Assistant":
    """Waits without holding a thread, so that other requests go on."""
    try:
        return await asyncio.wrap_future(collection.assistant)
    except Exception as error:
        raise UnavailableError(f"The documents cannot be indexed: {first_line(error)}.") from None


async def _visit(request: Request, visitor: VisitorId = "") -> Visit:
    host: Host = request.app.state.host
    return Visit(host, visitor, host.uploads_of(visitor))


async def _named_visit(request: Request, visitor: VisitorId) -> Visit:
    return await _visit(request, visitor)


Caller = Annotated[Visit, Depends(_visit)]
NamedCaller = Annotated[Visit, Depends(_named_visit)]
