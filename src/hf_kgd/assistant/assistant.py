"""A conversation about documents, in which every reply shows its source."""

import copy
import os
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..data.documents import read_documents
from ..errors import InputError
from ..models.skt.dialogue_rows import NO_KNOWLEDGE, Dialogue, Turn
from ..models.skt.pipeline_skt import SKTPipeline
from ..models.skt.replying import write_replies
from ..models.skt.words import ASKS, ASKS_FOR_MORE, stems
from ..presets.loading import load
from .retrieval import Library, Pool

SAMPLE = Path(__file__).with_name("lighthouse.md")
REMEMBERED_TURNS = 5  # The model rereads this many, so that a turn costs the same however long the chat is.
MAX_LINE_LENGTH = 10_000
MIN_DOUBT_TO_DECLINE = 0.35  # "No knowledge" can lead a pool merely because the sentences split their vote.

NOT_FOUND = "I can't find that in the documents."
NOTHING_MORE = "That is all I have on this. Ask me about something else."
_COURTESIES = {
    r"(?:hi|hello|hey|good (?:morning|afternoon|evening))(?: there)?": "Hello! Ask me about {documents}.",
    r"(?:(?:ok|okay|great|cool|nice)\W+)?(?:thanks|thank you|cheers)(?: a lot| (?:so|very) much)?": "You're welcome.",
    r"(?:(?:ok|okay|thanks)\W+)?(?:bye|goodbye|see you)": "Goodbye!",
}


class Assistant:
    """Talks about files, or folders of them. With none it uses a sample."""

    def __init__(
        self,
        paths: Iterable[str | os.PathLike] | str | os.PathLike = (),
        *,
        model: str | os.PathLike | SKTPipeline = "dialogue",
        reader: Any = "qa",
        kb: Any = None,
        linker: Any = "linker",
        encoding: str = "utf-8",
        cache: bool | str | os.PathLike = True,
    ) -> None:
        paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        self._documents = read_documents(paths or [SAMPLE])
        self.skipped: list[str] = []
        self._pipe = load(model) if isinstance(model, str | os.PathLike) else model
        if not isinstance(self._pipe, SKTPipeline):
            raise InputError(f"{model} is not a dialogue model. Use the dialogue preset, or an SKT checkpoint.")
        self._reader = load(reader) if isinstance(reader, str | os.PathLike) else reader
        self._linker = None if kb is None else load(linker, kb=kb) if isinstance(linker, str | os.PathLike) else linker
        self._library = Library(self._documents)
        self.reset()

    def fork(self) -> "Assistant":
        """A new conversation over the same index and models."""
        other = copy.copy(self)
        other.reset()
        return other

    def reset(self) -> None:
        """Forget what was said, and keep the documents."""
        self._turns: deque[Turn] = deque(maxlen=REMEMBERED_TURNS)
        self._cited: set[int] = set()
        self._last: int | None = None

    def describe(self) -> str:
        """A few words that name the documents."""
        first, others = Path(self._documents[0].path).name, len(self._documents) - 1
        return f"{first} and {others:,} more" if others else first

    def reply(self, line: str, explain: bool = False) -> dict[str, Any]:
        """The `response` to a user's line, its `sources`, the exact `answer` if there is one, and the `entities`.

        An entity is `{"text", "entity", "title", "score", "types", "path", "start", "end"}`. Its `path` is `None` if it
        is mentioned in the line. `explain` adds `candidates`, and the text `before` and `after` each sentence.
        """
        reply: dict[str, Any] = {"response": NOT_FOUND, "sources": [], "answer": None, "entities": []}
        reply |= {"candidates": []} if explain else {}
        if courtesy := self._courtesy(" ".join(line.split())):
            return reply | {"response": courtesy}
        if self._linker:
            found = self._linker(line)
            titles = self._linker.processor.knowledge_base.titles(mention["entity"] for mention in found)
            reply["entities"] = [{**mention, "title": titles[mention["entity"]], "path": None} for mention in found]
        line = " ".join(line.split())
        last_reply = (self._turns[-1].response or "") if self._turns else ""
        pool = self._library.pool(line, last_reply, self._last, self._cited)
        turn, exclude = Turn(line, pool.candidates), self._ruled_out(line, pool)
        if len(exclude) > len(pool.numbers):
            return reply | {"response": NOTHING_MORE}
        dialogue = (*self._turns, turn)
        index = self._choose(dialogue, exclude)
        if explain:
            batch = self._pipe.processor([dialogue], with_labels=False, warn=False)
            odds = self._pipe.model.select(**batch, gold_history=True)[0].softmax(-1)[1:].tolist()
            best = sorted(range(len(odds)), key=lambda place: (place != index, -odds[place]))[:5]
            reply["candidates"] = [{**self._source(pool.numbers[i], True), "probability": odds[i]} for i in best]
        if index == NO_KNOWLEDGE:  # The turn is forgotten, so "tell me more" goes on from the last source.
            return reply
        [response] = write_replies(self._pipe.model, self._pipe.processor, [dialogue], [index])
        self._turns.append(replace(turn, response=response).narrowed_to(index))
        self._last = pool.numbers[index]
        self._cited.add(self._last)
        source = self._source(self._last, explain)
        if self._reader and ASKS.search(line):
            span = self._reader(question=line[:1000], context=source["text"])
            start, end = source["start"] + span["start"], source["start"] + span["end"]
            reply["answer"] = {"text": span["answer"], "path": source["path"], "start": start, "end": end}
        return reply | {"response": response, "sources": [source]}

    def _source(self, number: int, explain: bool) -> dict[str, Any]:
        document, sentence, *_ = self._library.entries[number]
        text, start, end = document.text, sentence.start, sentence.end
        source = {"path": document.path, "start": start, "end": end, "text": text[start:end]}
        source |= {"page": getattr(sentence, "page", None), "heading": (None, *sentence.headings)[-1]}
        return source | (
            {"before": text[max(start - 200, 0) : start], "after": text[end : end + 200]} if explain else {}
        )

    def _choose(self, dialogue: Dialogue, exclude: list[int]) -> int:
        # Which sentences the earlier replies used is known here, so the model need not infer it.
        select = partial(self._pipe, [dialogue], generate=False, gold_history=True)
        [choice] = select(exclude=exclude)
        if choice["knowledge_index"] == NO_KNOWLEDGE and choice["score"] < MIN_DOUBT_TO_DECLINE:
            [choice] = select(exclude=[NO_KNOWLEDGE, *exclude])
        return choice["knowledge_index"]

    def _courtesy(self, line: str) -> str | None:
        """The reply to a line that asks nothing of the documents."""
        if len(line) > MAX_LINE_LENGTH:
            return f"That line has {len(line):,} characters, and my limit is {MAX_LINE_LENGTH:,}. Please shorten it."
        if not any(character.isalnum() for character in line):
            return f"Ask me about {self.describe()}."
        for pattern, reply in _COURTESIES.items():
            if re.fullmatch(rf"{pattern}\W*", line, re.IGNORECASE):
                return reply.format(documents=self.describe())
        return None

    def _ruled_out(self, line: str, pool: Pool) -> list[int]:
        """A user who asks for more, or only nods, must hear something new. A question may get an old answer."""
        if not ASKS_FOR_MORE.search(line) and (stems(line) or ASKS.search(line)):
            return []
        cited = [index for index, number in enumerate(pool.numbers) if number in self._cited]
        return [NO_KNOWLEDGE, *cited] if not stems(line) or len(cited) == len(pool.numbers) else cited
