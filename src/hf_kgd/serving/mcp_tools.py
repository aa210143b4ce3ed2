"""What an agent can do with the documents. The docstrings and the fields' descriptions are written to that agent."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Annotated, Any, NotRequired

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field
from typing_extensions import TypedDict

from ..assistant.background import in_background
from ..assistant.limits import MAX_LINE_LENGTH, MAX_RESULTS
from ..errors import InputError, first_line
from .results import Passage, Reply, Stretch, as_unicode

if TYPE_CHECKING:
    from ..assistant.assistant import Assistant

logger = logging.getLogger(__name__)

MAX_READ = 50_000  # characters

Notice = Annotated[str, Field(description="Present while the index is incomplete, so that an answer may be missed.")]


class AskResult(Reply):
    notice: NotRequired[Notice]


class SearchResult(TypedDict):
    passages: Annotated[list[Passage], Field(description="The best first.")]
    notice: NotRequired[Notice]


class ReadResult(Stretch):
    truncated: Annotated[bool, Field(description="The limit cut the text short. Read on from `end` for the rest.")]


class Tools:
    """Each call waits for the assistant, which loads from `start` on."""

    def __init__(self, open_assistant: Callable[[], "Assistant"]) -> None:
        self._open_assistant = open_assistant
        self._loading: Future[Assistant] | None = None

    def start(self) -> Future["Assistant"]:
        if self._loading is None:
            self._loading = in_background(self._load)
        return self._loading

    async def ask(
        self,
        question: Annotated[str, Field(max_length=MAX_LINE_LENGTH, description="One whole question, in any language.")],
    ) -> AskResult:
        """Answer a factual question from the user's documents, with a quotation and its source.

        Calls are independent, so name the subject each time: "When does the Leeds office open?", not "And Leeds?".
        An answer comes from one passage. To count, compare or summarise, use `search` and `read`.

        Look at `status` first:
        - "answered": `response` is the answer, and `sources` are the sentences to cite, by `path` and `line` or `page`.
          Check that they answer this very question. `answer` is the exact span, if there is a clear one.
        - "unsure": nothing is claimed. Judge `passages` yourself, or `read` around them.
        - "not_found": the documents probably do not say. Try other words with `search`, or tell the user so.
        """
        _check_words("question", question)
        return await self._call(lambda assistant: assistant.fork().reply(question) | _notice(assistant))

    async def search(
        self,
        query: Annotated[
            str, Field(max_length=MAX_LINE_LENGTH, description="A question or keywords, in any language.")
        ],
        k: Annotated[int, Field(ge=1, le=MAX_RESULTS, description="The most passages to give.")] = 10,
    ) -> SearchResult:
        """Find the passages of the user's documents that are closest to a query, by their words and their meaning.

        Use it to gather evidence from several places, to find which documents treat a subject, or when `ask` finds no
        answer. The closest passages come back even if none is relevant, so read them. Give a passage's `path` and
        offsets to `read` for the text around it.
        """
        _check_words("query", query)
        return await self._call(lambda assistant: {"passages": assistant.search(query, k)} | _notice(assistant))

    async def read(
        self,
        path: Annotated[str, Field(description="Exactly as `ask` or `search` gave it.")],
        start: Annotated[int, Field(ge=0, description="The offset of the first character.")] = 0,
        end: Annotated[int | None, Field(ge=0, description="The offset after the last. By default the end.")] = None,
    ) -> ReadResult:
        """Read the text of one of the user's documents between two offsets, to check a source or see its context.

        Offsets count characters, as in the results of `ask` and `search`, and only the documents that those search can
        be read. `end` may lie past the document's end, and the result has the real one. One call gives at most 50,000
        characters: if `truncated` is true, call again with the result's `end` as `start`.
        """
        if end is not None and end < start:
            raise ToolError(f"end is {end}, which lies before start, {start}. Give the smaller offset as start.")
        return await self._call(lambda assistant: _read(assistant, path, start, end))

    def _load(self) -> "Assistant":
        try:
            return self._open_assistant()
        except Exception as error:
            logger.error(message := f"The assistant could not start: {_cause(error)}")
            raise ToolError(message) from error

    async def _call(self, work: Callable[["Assistant"], dict[str, Any]]) -> Any:
        loading = self.start()
        try:
            assistant = await asyncio.wrap_future(loading)
        except ToolError:
            if self._loading is loading:  # The next call tries again, as the network or the files may be back.
                self._loading = None
            raise
        try:
            return as_unicode(await asyncio.to_thread(work, assistant))
        except (InputError, OSError) as error:
            raise ToolError(_cause(error)) from error


def _check_words(name: str, text: str) -> None:
    if not any(map(str.isalnum, text)):
        raise ToolError(f"The {name} is empty. Say what to look for.")


def _notice(assistant: "Assistant") -> dict[str, str]:
    return {"notice": notice} if (notice := assistant.notice) else {}


def _read(assistant: "Assistant", path: str, start: int, end: int | None) -> dict[str, Any]:
    indexed = next((own for own in assistant.paths if as_unicode(own) == path), path)
    past_limit = start + MAX_READ + 1
    text = assistant.read(indexed, start, past_limit if end is None else min(end, past_limit))
    if not text and start and not assistant.read(indexed, start - 1, start):
        raise InputError(f"{path} ends before offset {start}. It may have changed: search again for fresh offsets.")
    given = text[:MAX_READ]
    return {"path": path, "start": start, "end": start + len(given), "text": given, "truncated": given != text}


def _cause(error: Exception) -> str:
    known = isinstance(error, InputError | OSError)
    return as_unicode(str(error) if known else f"{type(error).__name__}: {first_line(error)}.")
