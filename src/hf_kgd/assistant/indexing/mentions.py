"""DeepType's links in the passages. A passage is linked when a turn first needs it.

So a knowledge base costs nothing at the start, however large the documents are, and the index does not depend on it.
"""

from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import Any

from ...models.deeptype.pipeline_deeptype import DeepTypePipeline
from .entries import Entry

Mention = dict[str, Any]


class Mentions:
    def __init__(self, linker: DeepTypePipeline) -> None:
        self.linker, self.kb = linker, linker.processor.knowledge_base
        self._linked = lru_cache(maxsize=1 << 12)(self._link)

    def in_sentence(self, entry: Entry, number: int) -> list[Mention]:
        """At offsets of the sentence's `plain` text."""
        return [mention for own, mention in self._in_block(entry, number) if own == number]

    def last_mentioned(self, entry: Entry, number: int, entities: frozenset[str]) -> str | None:
        """Which of the entities a sentence is about: the one that it or its heading names, or the last before it."""
        named = [mention["entity"] for own, mention in self._in_block(entry, number) if own <= number]
        return next((entity for entity in reversed(named) if entity in entities), None)

    def titled(self, mentions: list[Mention]) -> list[Mention]:
        """Those that the linker did not decline, each with its entity's title."""
        linked = [mention for mention in mentions if mention["entity"] is not None]
        titles = self.kb.titles(mention["entity"] for mention in linked)
        return [mention | {"title": titles[mention["entity"]]} for mention in linked]

    def _in_block(self, entry: Entry, number: int) -> list[tuple[int, Mention]]:
        nodes = entry.passage.nodes
        block = [node for node in nodes if node.block == nodes[number - nodes[0].number].block]
        return self._linked(entry.passage.headings, block[0].number, tuple(node.sentence.plain for node in block))

    def _link(self, headings: tuple[str, ...], first: int, sentences: tuple[str, ...]) -> list[tuple[int, Mention]]:
        """Each mention with its sentence's number, which for a heading is -1."""
        parts = ["".join(f"{heading}. " for heading in headings), *(f"{sentence} " for sentence in sentences)]
        starts, linked = [*accumulate(map(len, parts[:-1]))], []
        for mention in self.titled(self.linker("".join(parts))):
            place = bisect_right(starts, mention["start"]) - 1
            number, start = (first + place, starts[place]) if place >= 0 else (-1, 0)
            linked.append((number, mention | {"start": mention["start"] - start, "end": mention["end"] - start}))
        return linked
