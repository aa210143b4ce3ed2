"""A conversation about documents, in which every reply shows its source."""

import copy
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..models.deeptype.knowledge_base import KnowledgeBase
from ..models.registry import DeepTypePipeline, GNRPipeline, SKTPipeline
from ..models.skt.dialogue_rows import Turn
from ..models.skt.replying import write_replies
from ..presets.loading import load
from .choosing import Choice, choose
from .citing import cite, place
from .corpus import Corpus
from .encoders import MODELS, Encoders
from .entities import Entities, Mention
from .evidence import Examiner
from .layout import list_items
from .lines import courtesy
from .reciting import recite_list, recite_verdict, with_whole_addresses, without_odd_lead_in
from .store import Store
from .thread import Thread

SAMPLE = Path(__file__).with_name("lighthouse.md")
MAX_LINE_LENGTH = 10_000
SHOWN_CANDIDATES = 5
SURE_LINK = 0.7
_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")  # JSON can hold one, and a tokenizer cannot.

AnyPath = str | os.PathLike


class Assistant:
    """Talks about files, or folders of them. With none it uses a sample.

    Example:
        assistant = Assistant(["notes/"])
        assistant.reply("Who built the lighthouse?")["answer"]  # {"text", "path", "start", "end"}

    Args:
        model: SKT, which keeps the thread and words the reply. Like `reader` and `linker`, it is what `hf_kgd.load`
            takes, or a pipeline that it gave, which many assistants may share.
        reader: GNR, which finds the exact answer. `None` leaves it out.
        kb: A knowledge base. With one, `linker` links the entities in the conversation and the documents.
        encoding: Of the files that are text.
        cache: Whether to keep the index on disk, or a folder to keep it in. It holds the documents' text.

    Attributes:
        skipped: Why each file that could not be read was left out.
    """

    def __init__(
        self,
        paths: Iterable[AnyPath] | AnyPath = (),
        *,
        model: AnyPath | SKTPipeline = "dialogue",
        reader: AnyPath | GNRPipeline | None = "qa",
        kb: AnyPath | KnowledgeBase | None = None,
        linker: AnyPath | DeepTypePipeline = "linker",
        encoding: str = "utf-8",
        cache: bool | AnyPath = True,
    ) -> None:
        paths = [paths] if isinstance(paths, AnyPath) else list(paths)
        store = Store(paths, None if cache is True else Path(cache)) if cache and paths else None
        corpus = Corpus(paths or [SAMPLE], encoding, store)
        kb = KnowledgeBase(kb) if isinstance(kb, AnyPath) else kb

        pipe = _loaded(model, SKTPipeline, "a dialogue model. Use the dialogue preset, or an SKT checkpoint")
        if reader is not None:
            reader = _loaded(reader, GNRPipeline, "a reader. Use the qa preset, or a GNR checkpoint")
        linking = None if kb is None else _linker_for(kb, linker)
        encoders = Encoders(pipe)
        library = corpus.open(encoders)
        self.skipped = corpus.skipped
        self._examiner, self._entries = Examiner(library, pipe, reader, encoders), library.entries
        self._entities = Entities(linking, library) if linking else None
        self.reset()

    def reset(self) -> None:
        """Forget what was said, and keep the documents."""
        self._thread = Thread()

    def fork(self) -> "Assistant":
        """A new conversation over the same index and models."""
        other = copy.copy(self)
        other.reset()
        return other

    def describe(self) -> str:
        """A few words that name the documents."""
        first, others = Path(self._entries.paths[0]).name, len(self._entries.paths) - 1
        return f"{first} and {others:,} more" if others else first

    def reply(self, line: str, explain: bool = False) -> dict[str, Any]:
        """The reply to a user's line. Offsets index a document's text, as `hf_kgd.read_document` gives it.

        | key | holds |
        |---|---|
        | `response` | what the assistant says |
        | `sources` | `{"path", "start", "end", "text", "page", "heading"}` for each sentence that it rests on |
        | `answer` | `{"text", "path", "start", "end"}` within the first source, or `None` |
        | `entities` | `{"text", "path", "start", "end", "entity", "title", "score", "types"}`; in the line, no `path` |
        | `candidates` | with `explain`: the best sentences, as sources with a `probability` |

        `explain` also gives sources and candidates the text `before` and `after` them.
        """
        reply: dict[str, Any] = {"response": self._courtesy(line), "sources": [], "answer": None}
        reply |= {"entities": [], "candidates": []} if explain else {"entities": []}
        if reply["response"]:
            return reply
        line = _HALF_CHARACTER.sub("\ufffd", line)
        with MODELS:
            mentions = self._entities.in_line(line, self._thread.talk) if self._entities else []
            choice = self._choose(line, mentions)
            reply["entities"] = [mention | {"path": None} for mention in mentions]
            if choice.margin < 0:
                reply["response"] = choice.excuse
            else:
                self._answer(reply, choice, explain)
        if explain:
            best = [*choice.probabilities.items()][:SHOWN_CANDIDATES]
            reply["candidates"] = [cite(self._entries, number, True) | {"probability": odds} for number, odds in best]
        return reply

    def _courtesy(self, line: str) -> str | None:
        if len(line) > MAX_LINE_LENGTH:
            return f"That line has {len(line):,} characters, and my limit is {MAX_LINE_LENGTH:,}. Please shorten it."
        return courtesy(line, self.describe())

    def _choose(self, line: str, mentions: list[Mention]) -> Choice:
        """The best choice for the line, or for its wording with another name of something that it mentions."""
        wordings = [line, *(self._entities.rewordings(line, mentions) if self._entities else [])]
        choices = (self._choose_for(" ".join(wording.split()), mentions) for wording in wordings)
        return max(choices, key=lambda choice: choice.margin)

    def _choose_for(self, line: str, mentions: list[Mention]) -> Choice:
        """Sentences about namesakes are left out. A doubtful link does that only if an answer remains."""
        pool = self._examiner.pool(line, self._thread)
        namesakes = self._entities.namesakes(mentions, pool.numbers) if self._entities else set()
        choice = choose(self._examiner, line, self._thread, pool, namesakes)
        sure = [mention for mention in mentions if mention["score"] >= SURE_LINK]
        return self._choose_for(line, sure) if choice.margin < 0 and namesakes and sure != mentions else choice

    def _answer(self, reply: dict[str, Any], choice: Choice, explain: bool) -> None:
        number = next(iter(choice.probabilities))
        entry, items = self._entries[number], list_items(self._entries, number)
        turn = Turn(choice.line, choice.pool.candidates).narrowed_to(choice.pool.numbers.index(number))
        span = with_whole_addresses(choice.span, entry.sentence.plain) if choice.span and not items else None
        answer = entry.sentence.plain[span.start : span.end] if span else ""
        if items:  # "Take these:" says nothing without them.
            response = recite_list(self._entries, number, items)
        elif verdict := recite_verdict(self._entries, number):
            response, items = verdict
        elif answer not in (response := self._write(turn, choice.confidence)):
            response = f'"{entry.sentence.plain}"'
        self._thread = self._thread.after(replace(turn, response=response), [number, *items], answer)
        reply["response"] = response
        reply["sources"] = [cite(self._entries, cited, explain) for cited in (number, *items)]
        if span:
            reply["answer"] = place(entry, span.start, span.end)
        if self._entities:
            mentions = self._entities.in_sentence(number)
            reply["entities"] += [mention | place(entry, mention["start"], mention["end"]) for mention in mentions]

    def _write(self, turn: Turn, probability: float) -> str:
        pipe = self._examiner.pipe
        [reply] = write_replies(pipe.model, pipe.processor, [(*self._thread.turns, turn)], [0], [probability])
        return without_odd_lead_in(reply, turn.knowledge[0].text)


def _loaded(model: Any, expected: type, role: str, **options: Any) -> Any:
    pipe = load(model, **options) if isinstance(model, AnyPath) else model
    if not isinstance(pipe, expected):
        raise InputError(f"{model if isinstance(model, AnyPath) else type(model).__name__} is not {role}.")
    return pipe


def _linker_for(kb: KnowledgeBase, linker: Any) -> DeepTypePipeline:
    """A linker to `kb`. A pipeline that the caller gave is left with its own knowledge base."""
    pipe = _loaded(linker, DeepTypePipeline, "a linker. Use the linker preset, or a DeepType checkpoint", kb=kb)
    if pipe is not linker:
        return pipe
    return DeepTypePipeline(model=pipe.model, processor=copy.copy(pipe.processor), device=pipe.device, kb=kb)
