"""Documents as one Arrow table of sentences, and BM25 over its sentences and paragraphs."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, count
from pathlib import Path
from typing import Any, NamedTuple

import bm25s
import numpy as np
import pyarrow as pa
import Stemmer

from ..documents.reading import Document
from ..documents.sentences import Sentence
from ..models.skt.words import FUNCTION_WORDS

PARAGRAPH_WEIGHT = 0.6
SCHEMA = pa.schema(
    {
        "start": pa.int64(),
        "end": pa.int64(),
        "plain": pa.string(),
        "headings": pa.list_(pa.string()),  # null unless the sentence opens a section
        "paragraph": pa.int64(),
        "page": pa.int32(),
        "text": pa.string(),  # as the document has it; null where that is `plain`
        "gap": pa.string(),  # the document's text since the sentence before
        "terms": pa.string(),
    }
)
_ROWS_AT_ONCE = 10_000
_ACCENT = re.compile(r"[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")


class Entry(NamedTuple):
    document: str  # its path
    sentence: Sentence
    title: str
    section: int  # the number of the section's first sentence
    text: str
    gap: str


def terms(text: str) -> list[str]:
    """
    >>> terms("Who was building the towers and cafés?")
    ['build', 'tower', 'cafe']
    """
    text = text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return [_stem(word) for word in _WORD.findall(text.casefold()) if word not in FUNCTION_WORDS]


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    return Stemmer.Stemmer("english", 0).stemWord(word)  # Threads must not share a stemmer.


def tabulate(document: Document) -> pa.Table:
    """A row for each sentence. It does not depend on the other documents, so it is kept while the file is unchanged."""

    def row(sentence: Sentence, before: Sentence | None) -> dict[str, Any]:
        text = document.text[sentence.start : sentence.end]
        return sentence._asdict() | {
            "headings": None if before and before.headings == sentence.headings else sentence.headings,
            "text": None if text == sentence.plain else text,
            "gap": document.text[before.end if before else 0 : sentence.start],
            "terms": " ".join(terms(sentence.plain)),
        }

    sentences, batches = document.sentences, []
    for start in range(0, len(sentences), _ROWS_AT_ONCE):
        part = sentences[start : start + _ROWS_AT_ONCE]
        rows = map(row, part, [sentences[start - 1] if start else None, *part])
        batches.append(pa.RecordBatch.from_pylist(list(rows), SCHEMA))
    return pa.Table.from_batches(batches, SCHEMA)


class Entries(Sequence[Entry]):
    """The sentences of all documents, numbered through. A row is unpacked only when it is asked for."""

    def __init__(self, table: pa.Table, paths: Sequence[str], sizes: Sequence[int]) -> None:
        self.table, self.paths, self._starts = table, paths, [0, *accumulate(sizes)]
        opens_section = _as_array(table["headings"].is_valid().cast(pa.int8())) > 0
        self._sections = np.flatnonzero(opens_section)
        self.paragraph_of = (opens_section | (np.diff(_as_array(table["paragraph"]), prepend=0) != 0)).cumsum() - 1
        self._entry = lru_cache(maxsize=1 << 13)(self._unpack)

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, number: int) -> Entry:  # type: ignore[override]
        return self._entry(range(len(self))[number])

    def document(self, number: int) -> range:
        """The numbers of the sentences that share a document with this one."""
        place = bisect_right(self._starts, number)
        return range(self._starts[place - 1], self._starts[place])

    def paragraph(self, number: int) -> range:
        return range(*self.paragraph_of.searchsorted([self.paragraph_of[number], self.paragraph_of[number] + 1]))

    def around(self, number: int, before: int, after: int) -> range:
        document = self.document(number)
        return range(max(number - before, document.start), min(number + after + 1, document.stop))

    def title_terms(self, number: int, headings: Sequence[str]) -> list[str]:
        return terms(" ".join([_name(self._path(number)), *headings]))

    def _path(self, number: int) -> str:
        return self.paths[bisect_right(self._starts, number) - 1]

    def _unpack(self, number: int) -> Entry:
        [row] = self.table.slice(number, 1).to_pylist()
        section = int(self._sections[self._sections.searchsorted(number, side="right") - 1])
        headings, path = tuple(self.table["headings"][section].as_py()), self._path(number)
        sentence = Sentence(row["start"], row["end"], row["plain"], headings, row["paragraph"], row["page"])
        # A file's top heading is over every section, so it cannot tell them apart.
        title = ", ".join(headings[1:] or headings) or _name(path)
        return Entry(path, sentence, title, section, row["text"] or row["plain"], row["gap"])


def _as_array(column: pa.ChunkedArray) -> np.ndarray:
    """Arrow's own `to_numpy` would import pandas, which slows every start."""
    return np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks])


def _name(path: str) -> str:
    return re.sub(r"[_-]+", " ", Path(path).stem)


@dataclass
class WordIndex:
    """BM25. A sentence also scores for its paragraph, which holds what "it" refers to."""

    sentences: bm25s.BM25
    paragraphs: bm25s.BM25  # with the vocabulary of `sentences`

    @classmethod
    def build(cls, entries: Entries) -> "WordIndex":
        vocabulary: dict[str, int] = defaultdict(count().__next__)
        sentences: list[list[int]] = []
        paragraphs: list[list[int]] = []
        for number, (words, headings) in enumerate(_columns(entries.table, "terms", "headings")):
            own = [vocabulary[term] for term in words.split()]
            if headings is not None:
                title = [vocabulary[term] for term in entries.title_terms(number, headings)]
            if entries.paragraph_of[number] == len(paragraphs):
                paragraphs.append(list(title))
            paragraphs[-1] += own
            # "Tell me about X" should find where X begins.
            sentences.append(own if headings is None else own + title)
        blank = [vocabulary[" "]]
        indexes = [bm25s.BM25(k1=0.9, b=0.4) for _ in range(2)]
        for index, texts in zip(indexes, (sentences, paragraphs), strict=True):
            index.index(([ids or blank for ids in texts], dict(vocabulary)), False, show_progress=False)
            texts.clear()
        indexes[1].vocab_dict = {}
        return cls(indexes[0], indexes[1])

    @classmethod
    def load(cls, folder: Path) -> "WordIndex":
        sentences, paragraphs = (bm25s.BM25.load(folder / name, mmap=True) for name in ("sentences", "paragraphs"))
        return cls(sentences, paragraphs)

    def save(self, folder: Path) -> None:
        self.sentences.save(folder / "sentences")
        self.paragraphs.save(folder / "paragraphs")

    def scores(self, text: str, paragraph_of: np.ndarray) -> np.ndarray:
        ids = self.sentences.get_tokens_ids(list(dict.fromkeys(terms(text))))
        paragraphs = self.paragraphs.get_scores_from_ids(ids)
        return self.sentences.get_scores_from_ids(ids) + PARAGRAPH_WEIGHT * paragraphs[paragraph_of]

    def hold_all(self, text: str) -> np.ndarray:
        """Whether each sentence holds every term of the text."""
        return np.all([self.sentences.get_scores([term]) > 0 for term in terms(text)], axis=0)

    def frequency(self, term: str) -> int:
        """How many sentences hold the term."""
        if (place := self.sentences.vocab_dict.get(term)) is None:
            return 0
        return int(np.diff(self.sentences.scores["indptr"][place : place + 2])[0])


def _columns(table: pa.Table, *names: str) -> Iterator[tuple[Any, ...]]:
    for batch in table.select(names).to_batches(_ROWS_AT_ONCE):
        yield from zip(*batch.to_pydict().values(), strict=True)
