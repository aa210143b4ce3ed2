"""Listing, adding and removing documents."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from ...errors import InputError
from ..errors import ForbiddenError
from ..visitors.limits import MAX_NAME_LENGTH
from .caller import Caller, DocumentPath, NamedCaller, indexed
from .refusals import documented
from .schemas import Listed, Listing

_SHOWN_SKIPPED = 100
_FILE = {
    "description": "The file's bytes, and no form.",
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}

router = APIRouter(tags=["documents"])


@router.get("/documents", responses=documented(503))
async def list_documents(
    caller: Caller,
    contains: Annotated[str, Query(description="Only paths with this in them, in either case.")] = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
) -> Listing:
    """What your questions are about: your uploads or, while you have none, the server's documents."""
    documents, skipped = caller.listed_uploads(), list[str]()
    if not documents:
        await indexed(caller.host.shared)
        paths, skipped = await run_in_threadpool(caller.host.shared.listing)
        documents = [Listed(path=path, uploaded=False) for path in paths]
    documents = [own for own in documents if contains.casefold() in own.path.casefold()]
    return Listing(documents=documents[offset : offset + limit], total=len(documents), skipped=skipped[:_SHOWN_SKIPPED])


@router.post("/documents", status_code=201, openapi_extra={"requestBody": _FILE})
async def add_document(
    request: Request,
    caller: NamedCaller,
    name: Annotated[str, Query(min_length=1, max_length=MAX_NAME_LENGTH, description="Its ending tells its format.")],
    encoding: Annotated[str, Query(pattern=r"^[A-Za-z0-9_. -]{0,40}$", description="Of text, such as cp1252.")] = "",
) -> Listed:
    """Add a file that only you can see. It is indexed after the response, and your conversations start again.

    If another of your files has its name, both are kept, and the new `path` is numbered.
    """
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise InputError("The body is a form. Send the file's bytes alone, as `curl --data-binary @FILE` does.")
    path, upload = await caller.host.add(caller.visitor, name, await request.body(), encoding)
    return Listed(path=path, uploaded=True, size=upload.size, warning=upload.document.warning)


@router.delete("/documents", status_code=204, responses=documented(404, 503))
async def remove_document(caller: Caller, path: DocumentPath) -> None:
    """Remove one of your uploads. Your conversations start again."""
    if await caller.holder_of(path) is caller.uploads:
        caller.host.remove(caller.visitor, path)
        return
    await run_in_threadpool(caller.host.shared.document, path)
    raise ForbiddenError(f"{path} is one of the server's documents. Only your own uploads can be removed.")


@router.delete("/uploads", status_code=204)
async def clear_uploads(caller: NamedCaller) -> None:
    """Remove all your uploads, and so return to the server's documents."""
    caller.host.clear(caller.visitor)
