"""Questions, searches, and whether they would have to wait."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders

from ...assistant.files import SAMPLE
from ...assistant.indexing.progress import Step
from ...assistant.limits import MAX_LINE_LENGTH
from ...documents.reading import SUFFIXES
from ..results import Passage, Reply
from ..visitors import limits
from .caller import Caller, indexed
from .refusals import documented
from .schemas import Limits, Query, Question, Status


class _JSONRoute(APIRoute):
    """Reads the body as JSON whatever its declared type, since `curl -d` calls it a form."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_as_json(request: Request) -> Response:
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"
            return await handle(Request(request.scope, request.receive))

        return handle_as_json


router = APIRouter(route_class=_JSONRoute, tags=["asking"])


@router.post("/ask", response_model=Reply, responses=documented(400, 503))
async def ask(body: Question, caller: Caller) -> Any:
    """The reply of `Assistant.reply`. It waits for the models and the index, if they are not ready."""
    collection = caller.collection
    talk = collection.conversation(await indexed(collection), caller.visitor, body.conversation)
    async with collection.asking:
        return collection.with_shown_paths(await run_in_threadpool(talk.reply, body.question))


@router.post("/search", response_model=list[Passage], responses=documented(400, 503))
async def search(body: Query, caller: Caller) -> Any:
    """The closest passages, best first. A query without a word finds none."""
    if not any(map(str.isalnum, body.query)):
        return []
    collection = caller.collection
    assistant = await indexed(collection)
    async with collection.asking:
        return collection.with_shown_paths(await run_in_threadpool(assistant.search, body.query, body.k))


@router.get("/status")
async def status(caller: Caller) -> Status:
    """What your questions would wait for, your uploads, and the limits. This call itself never waits."""
    host, progress = caller.host, caller.collection.progress
    is_indexed = caller.collection.assistant.done()
    step = progress.step or (None if is_indexed else Step("reading", 0, 0))
    return Status(
        ready=is_indexed and (step is None or (step.stage == "embedding" and progress.in_background)),
        waiting_for=(step and step.stage) if host.models.done() else "models",
        done=step.done if step else 0,
        total=step.total if step else 0,
        run_id=host.run_id,
        sample=host.shared.roots == [SAMPLE],
        uploads=caller.listed_uploads(),
        limits=Limits(
            question_characters=MAX_LINE_LENGTH,
            files=limits.MAX_FILES,
            bytes=limits.MAX_BYTES,
            characters=limits.MAX_CHARACTERS,
            idle_seconds=limits.IDLE_SECONDS,
            suffixes=list(SUFFIXES),
        ),
    )
