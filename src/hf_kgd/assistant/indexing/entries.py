"""A passage as the index holds it."""

import hashlib
import json
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from ...documents.outline import Node
from ...documents.passages import Passage, split_passages
from ...documents.reading import Document
from ...documents.sentences import Sentence
from .fragments import fragments
from .terms import content_words, terms


@dataclass(frozen=True)
class Entry:
    """A passage, with its path's names for retrieval, and the document's text up to the next passage."""

    passage: Passage
    names: tuple[str, ...]  # of its folders and its file
    offset: int  # where `raw_text` starts
    raw_text: str  # Concatenated, a document's entries give its whole text.
    headings: tuple[Sentence, ...]  # those that start in `raw_text`
    id: int = 0  # consecutive within a document, and never used again
    document: str = ""  # its key among the sources

    @cached_property
    def titles(self) -> list[str]:
        """The names and the headings, the outermost first and each once."""
        return [*{title.casefold(): title for title in (*self.names, *self.passage.headings)}.values()]

    @cached_property
    def indexed_text(self) -> str:
        return titled(self.titles, self.passage.plain)

    @property
    def words(self) -> list[str]:
        """Those that a misspelt word may be corrected to."""
        return content_words(self.indexed_text) if self.passage.is_english else []

    def terms(self, text: str) -> list[str]:
        """Of the kind that this passage is indexed by."""
        return terms(text) if self.passage.is_english else fragments(text)

    @cached_property
    def term_counts(self) -> Counter[str]:
        return Counter(self.terms(self.indexed_text))

    @cached_property
    def title_terms(self) -> set[str]:
        return {*self.terms(" ".join(self.titles))}

    @cached_property
    def sentence_terms(self) -> list[list[str]]:
        return [self.terms(node.sentence.plain) for node in self.passage.nodes]

    @property
    def embedded_texts(self) -> list[str]:
        """The whole passage, and then each sentence."""
        return [self.indexed_text, *(titled(self.titles[-1:], node.sentence.plain) for node in self.passage.nodes)]

    @property
    def vector_key(self) -> bytes:
        """Equal for passages with equal vectors, so that an edit embeds only what it changed."""
        return hashlib.blake2b(json.dumps(self.embedded_texts).encode(), digest_size=16).digest()

    def pack(self) -> bytes:
        """Compressed. zlib's checksum also detects a damaged index, which would otherwise give a wrong quotation."""
        nodes = [[_pack_node(node) for node in own] for own in (self.passage.nodes, self.passage.lead_ins)]
        return zlib.compress(json.dumps([self.names, self.offset, self.raw_text, self.headings, *nodes]).encode(), 1)

    @classmethod
    def unpack(cls, number: int, document: str, content: bytes) -> "Entry":
        names, offset, raw_text, headings, *packed = json.loads(zlib.decompress(content))
        nodes, lead_ins = (tuple(map(_unpack_node, own)) for own in packed)
        text = raw_text[nodes[0].sentence.start - offset : nodes[-1].sentence.end - offset]
        headings = tuple(map(_unpack_sentence, headings))
        return cls(Passage(text, nodes, lead_ins), tuple(names), offset, raw_text, headings, number, document)


def titled(titles: list[str], text: str) -> str:
    """
    >>> titled(["shops", "Hours"], "It opens at ten.")
    'shops > Hours: It opens at ten.'
    """
    return f"{' > '.join(titles)}: {text}" if titles else text


def entries_of(document: Document, names: tuple[str, ...]) -> Iterator[Entry]:
    passages = list(split_passages(document))
    bounds = [0, *(passage.start for passage in passages[1:]), len(document.text)]
    starts = [heading.start for heading in document.headings]
    for passage, (start, end) in zip(passages, pairwise(bounds), strict=False):
        headings = document.headings[bisect_left(starts, start) : bisect_left(starts, end)]
        yield Entry(passage, names, start, document.text[start:end], tuple(headings))


def _pack_node(node: Node) -> list[Any]:
    return [getattr(node, name) for name in Node.__slots__]


def _unpack_node(packed: list[Any]) -> Node:
    sentence, *place = packed
    return Node(_unpack_sentence(sentence), *place)


def _unpack_sentence(packed: list[Any]) -> Sentence:
    return Sentence(*map(_as_tuples, packed))


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
