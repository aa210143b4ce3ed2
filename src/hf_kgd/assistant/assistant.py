"""A conversation about documents, in which every reply shows its source."""

import copy
import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from ..documents.reading import Document
from ..models.deeptype.knowledge_base import KnowledgeBase
from ..models.gnr.search import Limit
from ..models.registry import DeepTypePipeline, GNRPipeline, SKTPipeline
from ..presets.backbones import Backbones
from ..presets.devices import Device, check_device
from .files import SAMPLE, describe, open_files
from .indexing.cache import Cache
from .indexing.embedding import Embedding
from .indexing.index import Index
from .indexing.mentions import Mention, Mentions
from .indexing.progress import Progress
from .indexing.sources import LONE_SURROGATE, Files, Parsed, Texts
from .limits import MAX_LINE_LENGTH, check_search, check_threshold, too_long
from .loading import AnyPath, load_as, load_dialogue, load_linker
from .networks import LOCK, Encoder, Reranker
from .ranking.namesakes import without_namesakes
from .ranking.reader import Reader
from .ranking.results import Ranking
from .ranking.retriever import DEPTH
from .ranking.routing import Router, surest
from .ranking.scorers import load_scorers
from .ranking.search import FOLLOWS_UP, PASSAGE_BEAM, Ranker
from .replying.bare import Reply, bare_reply
from .replying.browsing import next_uncited, opening
from .replying.reply import ASK_IN_ENGLISH, SHOWN_PASSAGES, Replier
from .understanding.entities import Entities, Sense
from .understanding.intents import intent_of
from .understanding.thread import Thread

logger = logging.getLogger(__name__)

MIN_CONFIDENCE = 0.57

Result = TypeVar("Result")


class Assistant:
    """Talks about files, or folders of them, as they are at each turn. With none it uses a sample.

    Example:
        assistant = Assistant(["notes/"])
        assistant.reply("Who built the lighthouse?")["answer"]  # {"text", "path", "start", "end", "page"}

    Args:
        model: An SKT model, whose encoder and reranker find the passage. Like `reader` and `linker`, it is what
            `hf_kgd.load` takes, or a pipeline that it gave, which many assistants may share.
        reader: GNR, which finds the exact answer. `None` leaves it out.
        kb: A knowledge base. With one, `linker` links the entities in the conversation and the documents.
        encoding: Of the files that are text. By default UTF-8, or what a page declares.
        cache: Whether to keep the index on disk, or a folder to keep it in. It holds the documents' text.
        min_confidence: The threshold below which a reply claims nothing.
        generate: Have `model` word the replies, which are otherwise quotations.
        multilingual: Whether multilingual networks read what is not English. By default they do, with the `dialogue`
            preset, and are downloaded when a document needs them. With `True` a question can start that too.
        device: Where the models that are given by name run, such as "cpu" or "cuda".
        wait: With `False`, embedding that would take over a minute goes on behind the conversation.
        progress: Is kept up to date with the indexing, for another thread to show.
    """

    def __init__(
        self,
        paths: Iterable[AnyPath] | AnyPath | Files | Texts | Parsed = (),
        *,
        model: AnyPath | SKTPipeline | Backbones = "dialogue",
        reader: AnyPath | GNRPipeline | None = "qa",
        kb: AnyPath | KnowledgeBase | None = None,
        linker: AnyPath | DeepTypePipeline = "linker",
        encoding: str | None = None,
        cache: bool | AnyPath = True,
        min_confidence: float | None = None,
        generate: bool = False,
        multilingual: bool | None = None,
        device: Device = None,
        wait: bool = True,
        progress: Progress | None = None,
    ) -> None:
        self.min_confidence = MIN_CONFIDENCE if min_confidence is None else min_confidence
        check_threshold(min_confidence)
        check_device(device)
        if not isinstance(paths, Files | Texts | Parsed):
            paths = open_files([paths] if isinstance(paths, AnyPath) else list(paths), encoding, cache)
        source, stored = paths, _cache_of(paths, cache)

        pipe = load_dialogue(model, device, generate)
        span_reader = None if reader is None else Reader(load_as(GNRPipeline, reader, device))
        self._mentions = None if kb is None else Mentions(load_linker(linker, kb, device))
        encoder, scorers = Encoder(pipe), load_scorers()
        self._index = Index(source, encoder, stored, {"encoding": encoding}, progress)
        self._embedding = Embedding(self._index, wait)
        self._entities = self._mentions and Entities(self._mentions, self._index)
        english = Ranker(self._index, self._index.open_shelf(True, encoder), Reranker(pipe), span_reader, scorers)
        is_preset = isinstance(pipe, Backbones) or f"answerable_{encoder.fingerprint}" in scorers
        # A model of the user's own may know the documents' language.
        self._router = Router(self._index, english, multilingual if is_preset else bool(multilingual))
        self._replier = Replier(
            self._index, self._mentions, pipe if generate and isinstance(pipe, SKTPipeline) else None
        )
        self.reset()
        with self._index.lock:
            self._embed()

    @classmethod
    def from_texts(cls, texts: Mapping[str, str] | Iterable[Mapping[str, Any]], **options: Any) -> "Assistant":
        """Over `{"name": "text"}`, or a data set with `text` and perhaps `title`. Nothing is stored."""
        return cls(Texts(texts), **options)

    @property
    def paths(self) -> list[str]:
        """The documents, as of the last turn."""
        with self._index.lock:
            return self._index.paths

    @property
    def skipped(self) -> list[str]:
        """Why each file that could not be read was left out."""
        with self._index.lock:
            return self._index.skipped

    @property
    def notice(self) -> str:
        """What to tell a user while embedding goes on behind the conversation, and else nothing."""
        with self._index.lock:
            pending, total = self._index.with_memory_fallback(self._index.pending)
        if not pending:
            return ""
        done = 100 * (total - pending) // total
        return f"The index is {done}% done. Until it is whole, a question must share a word with its answer."

    def describe(self) -> str:
        """A few words that name the documents."""
        return describe(self.paths)

    def reset(self) -> None:
        """Forget what was said, and keep the documents."""
        self._thread = Thread()

    def fork(self) -> "Assistant":
        """A new conversation over the same index and models."""
        other = copy.copy(self)
        other.reset()
        return other

    def reply(self, line: str, explain: bool = False) -> Reply:
        """The reply to a user's line. Offsets index a document's text, as `hf_kgd.read_document` gives it.

        | key | holds |
        |---|---|
        | `status` | `answered`, `unsure`, `not_found` or `chat` |
        | `confidence` | the chance that the first passage answers the line |
        | `response` | what the assistant says |
        | `sources` | if answered, `{"path", "start", "end", "text", "line", "page", "heading"}` for what it quotes |
        | `answer` | `{"text", "path", "start", "end", "page"}` within the first source, or `None` |
        | `passages` | the closest three, as `search` gives them |
        | `entities` | `{"text", "path", "start", "end", "entity", "title", "score", "types"}`; in the line, no `path` |
        | `candidates` | with `explain`: the best sentences, as sources with a `probability` |

        `explain` also gives sources and candidates the text `before` and `after` them.
        """
        if len(line) > MAX_LINE_LENGTH:
            return bare_reply("chat", too_long(line), explain)
        line = LONE_SURROGATE.sub("\ufffd", line)
        return self._with_networks(lambda: self._take_turn(line, explain), line, self._thread)

    def search(self, query: str, k: int = 10) -> list[dict[str, Any]]:
        """The closest passages, as `{"path", "start", "end", "text", "line", "page", "headings", "score"}`.

        The thread is neither read nor changed.
        """
        check_search(query, k)
        query, thread = LONE_SURROGATE.sub("\ufffd", query), Thread()

        def rank(ranker: Ranker) -> Ranking:
            candidates = ranker.candidates(ranker.understand(query, thread), max(k, DEPTH))
            return replace(ranker, reader=None).search(candidates, Limit(max(k, PASSAGE_BEAM.width)))

        def find() -> list[dict[str, Any]]:
            if self._router.lacks_networks_for(query, thread):
                logger.warning(ASK_IN_ENGLISH)
            return self._replier.passages(surest(self._router.rankers(query, thread), rank), k)

        return self._with_networks(find, query, thread)

    def read(self, path: str, start: int, end: int) -> str:
        """An indexed document's text between two offsets, which may lie beyond its ends."""
        return self._on_fresh_index(lambda: self._index.text(self._index.key_of(path), start, end))

    def document(self, path: str) -> Document:
        """An indexed document, by the `path` that replies show, with the text that their offsets count in.

        Any other path is refused without a look at the disk.
        """
        with self._index.lock:
            self._index.key_of(path)
            return self._on_fresh_index(lambda: self._index.document(self._index.key_of(path)))

    def refresh(self) -> None:
        """Bring the index into line with the files. Every reply and search does this first."""
        with self._index.lock:
            self._index.with_memory_fallback(self._index.update)
            self._embed()

    def _embed(self) -> None:
        self._router.open_for_documents()
        self._index.with_memory_fallback(self._embedding.embed_pending)

    def _on_fresh_index(self, work: Callable[[], Result]) -> Result:
        with self._index.lock:
            self.refresh()
            return self._index.with_memory_fallback(lambda: self._index.in_snapshot(work))

    def _with_networks(self, work: Callable[[], Result], line: str, thread: Thread) -> Result:
        """Changed files are indexed first, and without holding up anyone else's turn."""
        with self._index.lock:
            self.refresh()
            if self._index.with_memory_fallback(lambda: self._router.open_for_question(line, thread)):
                self._embed()
            return self._index.with_memory_fallback(lambda: self._index.in_snapshot(LOCK.held(urgent=True)(work)))

    def _take_turn(self, line: str, explain: bool) -> Reply:
        thread, intent = self._thread, intent_of(line, self._router.is_multilingual)
        if intent and intent.reply:
            return bare_reply("chat", intent.reply.format(documents=self.describe()), explain)
        if intent:
            place = (next_uncited if intent.name == "more" else opening)(self._index, thread)
            reply, excerpt = self._replier.to_browsing(place, explain)
        else:
            mentions = self._entities.in_line(line, thread) if self._entities else []
            rankers = self._router.rankers(line, thread)
            ranking = surest(rankers, lambda own: self._rank_wordings(own, line, mentions), SHOWN_PASSAGES)
            reply, excerpt = self._replier.to_question(ranking, self.min_confidence, explain)
            if not reply["sources"] and self._router.lacks_networks_for(line, thread):
                reply["response"] += f" {ASK_IN_ENGLISH}"
            reply["entities"][:0] = [mention | {"path": None} for mention in mentions]
            thread = thread.asked(ranking.query.completed, ranking.follow_up > FOLLOWS_UP)
        self._thread = thread.moved_to(excerpt.entry, excerpt.nodes, bool(reply["sources"])) if excerpt else thread
        return reply

    def _rank_wordings(self, ranker: Ranker, line: str, mentions: list[Mention]) -> Ranking:
        """For the line, or for its wording with the documents' name for something that it mentions, as is surer."""
        wordings = [line, *(self._entities.rewordings(line, mentions) if self._entities else ())]
        senses = self._entities.senses(mentions) if self._entities else ()
        return max((self._rank(ranker, own, senses) for own in wordings), key=lambda ranking: ranking.confidence)

    def _rank(self, ranker: Ranker, line: str, senses: tuple[Sense, ...]) -> Ranking:
        """Sentences about namesakes are left out. A doubtful link does that only if an answer remains."""
        candidates = ranker.candidates(ranker.understand(line, self._thread))
        if self._mentions and senses:
            candidates = without_namesakes(candidates, senses, self._mentions)
        ranking, sure = ranker.search(candidates), tuple(sense for sense in senses if sense.is_sure)
        is_doubtful = ranking.confidence < self.min_confidence and sure != senses
        return self._rank(ranker, line, sure) if is_doubtful else ranking


def _cache_of(source: Files | Texts | Parsed, cache: bool | AnyPath) -> Cache | None:
    """Texts in memory and the sample are never stored."""
    if not cache or not isinstance(source, Files) or [*source.roots.values()] == [SAMPLE]:
        return None
    return Cache(source.roots, None if cache is True else Path(cache))
