"""A document's text, its layout, and the pictures of a PDF's pages."""

from collections.abc import Callable
from typing import Annotated, TypeVar

from fastapi import APIRouter, Query, Response
from fastapi.concurrency import run_in_threadpool

from ...documents.reading import Document
from ..errors import NotFoundError
from ..layout import pdf
from ..layout.blocks import Part, part_at
from ..visitors.collection import is_pdf
from .caller import Caller, DocumentPath, Visit
from .refusals import documented
from .schemas import Marks, Text

Offset = Annotated[int, Query(ge=0, description="In Unicode code points, as in a reply.")]
PageNumber = Annotated[int, Query(ge=1)]
Result = TypeVar("Result")

router = APIRouter(prefix="/documents", tags=["reading"], responses=documented(404, 503))


@router.get("/text")
async def read_text(caller: Caller, path: DocumentPath, start: Offset = 0, end: Offset = 2**31 - 1) -> Text:
    """The text that the replies' offsets count in: all of it, or a stretch. Offsets may lie beyond its end."""
    text = (await _document(caller, path)).text
    start, end = min(start, len(text)), min(max(start, end), len(text))
    return Text(path=path, start=start, end=end, text=text[start:end], length=len(text))


@router.get("/layout", response_model_exclude_defaults=True)
async def read_layout(caller: Caller, path: DocumentPath, at: Offset = 0) -> Part:
    """The part of a document that holds an offset, as headings, paragraphs, items, code and tables."""
    return await run_in_threadpool(part_at, await _document(caller, path), at)


@router.get("/picture", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def read_picture(caller: Caller, path: DocumentPath, page: PageNumber) -> Response:
    """A PDF's page."""
    return Response(await _from_pdf(caller, path, pdf.picture, page), media_type="image/png")


@router.get("/marks")
async def read_marks(caller: Caller, path: DocumentPath, page: PageNumber, start: Offset = 0, end: Offset = 0) -> Marks:
    """Where a stretch of a PDF's text stands on the picture of a page."""
    pages, boxes = await _from_pdf(caller, path, pdf.boxes, await _document(caller, path), page, start, end)
    return Marks(pages=pages, boxes=boxes)


async def _document(caller: Visit, path: str) -> Document:
    return await run_in_threadpool((await caller.holder_of(path)).document, path)


async def _from_pdf(caller: Visit, path: str, work: Callable[..., Result], *arguments: object) -> Result:
    """`work` takes the file's bytes, and then the arguments."""
    if not is_pdf(path):
        raise NotFoundError(f"{path} is not a PDF, so it has no pictures. Read its text or its layout.")
    holder = await caller.holder_of(path)
    await run_in_threadpool(holder.document, path)  # It must still be indexed. That may be a wait, so no lock yet.
    async with caller.host.drawing:
        return await run_in_threadpool(lambda: work(holder.pdf(path), *arguments))
