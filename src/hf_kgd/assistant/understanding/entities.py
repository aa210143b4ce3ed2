"""The entities that a line names: their other names in the documents, and the namesakes that it does not mean."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ...models.deeptype.knowledge_base import KnowledgeBase, normalize_anchor
from ..indexing.index import Index
from ..indexing.mentions import Mention, Mentions
from ..indexing.terms import terms
from .thread import Thread

MAX_ALIASES = 2
SURE_LINK = 0.7


class Sense(NamedTuple):
    """Which of the things that share a name is meant."""

    name: str
    entity: str
    candidates: frozenset[str]
    is_sure: bool


class _Aliases(KnowledgeBase):
    def of(self, entity: str) -> list[str]:
        """The entity's anchors: those that a user listed, then the most linked, without Wikipedia's rare ones."""
        query = """
            SELECT anchor, count, added FROM anchors WHERE entity = (SELECT id FROM entities WHERE name = ?)
            ORDER BY added DESC, count DESC, anchor
        """
        with self._reading():
            rows = self._rows(query, entity)
        links = sum(count for _, count, _ in rows)
        return [anchor for anchor, count, added in rows if added or count >= 0.02 * links]


class Entities:
    def __init__(self, mentions: Mentions, index: Index) -> None:
        self._mentions, self._index = mentions, index
        self._aliases = lru_cache(maxsize=1 << 12)(_Aliases(mentions.kb.path).of)

    def in_line(self, line: str, thread: Thread) -> list[Mention]:
        """The line's mentions, linked by the line alone and after the last turn. The surer link, or refusal, stands."""
        linker = self._mentions.linker
        mentions = linker(line)
        talk = " ".join([thread.question, *(node.sentence.plain for node in thread.nodes[:3])]).strip()
        if talk and (ambiguous := [mention for mention in mentions if mention["score"] < 1]):
            shift = len(talk) + 1
            spans = [{"start": mention["start"] + shift, "end": mention["end"] + shift} for mention in ambiguous]
            for alone, after in zip(ambiguous, linker({"text": f"{talk} {line}", "mentions": spans}), strict=True):
                other, surer = sorted((alone, after), key=lambda mention: mention["score"])
                total = 1 if other["entity"] == surer["entity"] else max(other["score"] + surer["score"], 1)
                alone.update(entity=surer["entity"], types=surer["types"], score=surer["score"] / total)
        return self._mentions.titled(mentions)

    def senses(self, mentions: list[Mention]) -> tuple[Sense, ...]:
        """For the mentions whose name has more than one."""
        candidates = self._mentions.kb.candidates(mention["text"] for mention in mentions)
        entities = {name: frozenset(candidate.entity for candidate in own) for name, own in candidates.items()}
        return tuple(
            Sense(mention["text"], mention["entity"], entities[mention["text"]], mention["score"] >= SURE_LINK)
            for mention in mentions
            if len(entities[mention["text"]]) > 1
        )

    def rewordings(self, line: str, mentions: list[Mention]) -> list[str]:
        """The line with other names that the documents have for the things that it mentions."""
        lines = (
            line[: mention["start"]] + name + line[mention["end"] :]
            for mention in mentions
            for name in self._other_names(mention)
        )
        return [*islice(lines, MAX_ALIASES)]

    def _other_names(self, mention: Mention) -> Iterator[str]:
        said = set(terms(mention["text"]))
        for alias in self._aliases(mention["entity"]):
            # A name that shares a word with the mention is found without help.
            if said.isdisjoint(own := terms(alias)):
                written = (
                    found["text"]
                    for entry in self._index.entries(self._index.store.best_by_bm25(own, 3, all_terms=True))
                    for node in entry.passage.nodes
                    for found in self._mentions.in_sentence(entry, node.number)
                    if found["entity"] == mention["entity"] and normalize_anchor(found["text"]) == alias
                )
                yield from islice(written, 1)
