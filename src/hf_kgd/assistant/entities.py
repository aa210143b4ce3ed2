"""DeepType's view of a line and of the paragraphs that retrieval brings up.

Paragraphs are linked when a turn first needs them. So a knowledge base costs nothing at the start, however large the
documents are, and the index does not depend on it.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import accumulate, islice
from typing import Any

from ..models.deeptype.knowledge_base import KnowledgeBase, normalize_anchor
from ..models.deeptype.pipeline_deeptype import DeepTypePipeline
from .index import terms
from .retrieval import Library

MAX_ALIASES = 2
_WINDOW = 6  # sentences of a paragraph that are linked together

Mention = dict[str, Any]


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
    def __init__(self, linker: DeepTypePipeline, library: Library) -> None:
        self._linker, self._library, self._kb = linker, library, linker.processor.knowledge_base
        self._aliases = lru_cache(maxsize=1 << 12)(_Aliases(self._kb.path).of)
        self._linked = lru_cache(maxsize=1 << 12)(self._link_window)

    def in_line(self, line: str, talk: str) -> list[Mention]:
        """The line's mentions, linked by the line alone and after the `talk` before it. The surer link stands."""
        mentions = self._linker(line)
        if talk and (ambiguous := [mention for mention in mentions if mention["score"] < 1]):
            shift = len(talk) + 1
            spans = [{"start": mention["start"] + shift, "end": mention["end"] + shift} for mention in ambiguous]
            for alone, after in zip(
                ambiguous, self._linker({"text": f"{talk} {line}", "mentions": spans}), strict=True
            ):
                other, surer = sorted((alone, after), key=lambda mention: mention["score"])
                total = 1 if other["entity"] == surer["entity"] else max(other["score"] + surer["score"], 1)
                alone.update(entity=surer["entity"], types=surer["types"], score=surer["score"] / total)
        return self._titled(mentions)

    def in_sentence(self, number: int) -> list[Mention]:
        """At offsets of the sentence's `plain` text."""
        return [mention for own, mention in self._linked(self._window(number)) if own == number]

    def namesakes(self, mentions: list[Mention], numbers: Collection[int]) -> set[int]:
        """The sentences about another thing of a mention's name, if others are about the thing that was meant."""
        ruled_out, candidates = set(), self._kb.candidates(mention["text"] for mention in mentions)
        for mention in mentions:
            rivals = {candidate.entity for candidate in candidates[mention["text"]]}
            if len(rivals) > 1:
                meant = {number: self._meant(number, mention["text"], rivals) for number in numbers}
                if mention["entity"] in meant.values():
                    ruled_out |= {number for number in meant if meant[number] not in (None, mention["entity"])}
        return ruled_out

    def rewordings(self, line: str, mentions: list[Mention]) -> list[str]:
        """The line with other names that the documents have for the things that it mentions."""
        lines = (
            line[: mention["start"]] + name + line[mention["end"] :]
            for mention in mentions
            for name in self._other_names(line, mention)
        )
        return [*islice(lines, MAX_ALIASES)]

    def _titled(self, mentions: list[Mention]) -> list[Mention]:
        titles = self._kb.titles(mention["entity"] for mention in mentions)
        return [mention | {"title": titles[mention["entity"]]} for mention in mentions]

    def _other_names(self, line: str, mention: Mention) -> Iterator[str]:
        said = set(terms(mention["text"]))
        for alias in self._aliases(mention["entity"]):
            own = set(terms(alias))
            # A name that shares a word with the mention is found without help.
            if own and own.isdisjoint(said) and all(map(self._library.words.frequency, own)):
                hits = self._library.holding(alias, line, 3)
                linked = (found for hit in hits for found in self.in_sentence(hit))
                for found in linked:
                    if found["entity"] == mention["entity"] and normalize_anchor(found["text"]) == alias:
                        yield found["text"]
                        break

    def _meant(self, number: int, name: str, rivals: set[str]) -> str | None:
        """Which of the rivals a sentence is about: the one that it or its heading names, or the last before it."""
        window = self._window(number)
        if not set(terms(name)) <= set(terms(self._text(window)[0])):
            return None
        named = [mention["entity"] for own, mention in self._linked(window) if own <= number]
        return next((entity for entity in reversed(named) if entity in rivals), None)

    def _window(self, number: int) -> range:
        paragraph = self._library.entries.paragraph(number)
        place = number - paragraph.start
        return paragraph[place - place % _WINDOW :][:_WINDOW]

    def _text(self, window: range) -> tuple[str, list[int]]:
        """The sentences under their headings, and where each starts."""
        entries = self._library.entries
        parts = ["".join(f"{heading}. " for heading in entries[window.start].sentence.headings)]
        parts += [f"{entries[number].sentence.plain} " for number in window]
        return "".join(parts), [*accumulate(map(len, parts[:-1]))]

    def _link_window(self, window: range) -> list[tuple[int, Mention]]:
        """Each mention with its sentence's number, which for a heading is -1."""
        text, starts = self._text(window)
        linked = []
        for mention in self._titled(self._linker(text)):
            place = bisect_right(starts, mention["start"]) - 1
            number, start = (window[place], starts[place]) if place >= 0 else (-1, 0)
            linked.append((number, mention | {"start": mention["start"] - start, "end": mention["end"] - start}))
        return linked
