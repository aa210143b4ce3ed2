"""Pools of sentences for dialogues that are made from questions, retrieved by BM25."""

import re
from collections.abc import Collection, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import bm25s
import numpy as np

from ...assistant.indexing.terms import terms
from ...documents.reading import Document
from ...models.skt.dialogue_rows import Candidate

SMALL_LIBRARY = 64  # Up to this many sentences, a pool holds them all.
LINE_HITS, REPLY_HITS, HITS_WITH_NEIGHBOURS = 14, 3, 3
PARAGRAPH_WEIGHT, REPLY_WEIGHT = 0.6, 0.3


class Entry(NamedTuple):
    text: str
    title: str
    document: range  # the numbers of its document's sentences


class Pool(NamedTuple):
    numbers: list[int]  # positions in `Library.entries`
    candidates: tuple[Candidate, ...]


class Library:
    """Documents' sentences, numbered through. A sentence also scores for its paragraph."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.entries, sentences, paragraphs, self._paragraph_of = list[Entry](), [], [], []
        for document in documents:
            title = re.sub(r"[_-]+", " ", Path(document.path).stem)
            numbers, paragraph = range(len(self.entries), len(self.entries) + len(document.sentences)), None
            for sentence in document.sentences:
                if sentence.paragraph != paragraph:
                    paragraphs.append(terms(title))
                sentences.append(terms(f"{sentence.plain} {title}" if paragraph is None else sentence.plain))
                paragraphs[-1] += terms(sentence.plain)
                paragraph = sentence.paragraph
                self._paragraph_of.append(len(paragraphs) - 1)
                self.entries.append(Entry(sentence.plain, title, numbers))
        self._sentences, self._paragraphs = _bm25(sentences), _bm25(paragraphs)

    def pool(self, line: str, last_reply: str = "", cited: Sequence[int] = ()) -> Pool:
        """Runs around the last sentence cited, around the best hits for `line`, and for the last reply."""
        wanted = [*self._around(cited[-1], 2), *self._unused_after(cited[-1], cited)] if cited else []
        scores = self._scores(line)
        hits = _best(scores, LINE_HITS)
        wanted += [near for hit in hits[:HITS_WITH_NEIGHBOURS] for near in self._around(hit, 1)] + hits
        wanted += _best(scores + REPLY_WEIGHT * self._scores(last_reply), REPLY_HITS)
        if len(self.entries) <= SMALL_LIBRARY:
            wanted += range(len(self.entries))
        return self._as_runs(list(dict.fromkeys(wanted or range(LINE_HITS))))

    def _scores(self, text: str) -> np.ndarray:
        sentences, paragraphs = (
            index.get_scores_from_ids(index.get_tokens_ids([*dict.fromkeys(terms(text))]))
            for index in (self._sentences, self._paragraphs)
        )
        return sentences + PARAGRAPH_WEIGHT * paragraphs[self._paragraph_of]

    def _around(self, number: int, after: int) -> list[int]:
        return [near for near in range(number - 1, number + after + 1) if near in self.entries[number].document]

    def _unused_after(self, last: int, cited: Collection[int]) -> list[int]:
        """The next two uncited sentences of the same document. After its end come those from its start."""
        document = self.entries[last].document
        others = chain(range(last + 1, document.stop), range(document.start, last))
        return [*islice((number for number in others if number not in cited), 2)]

    def _as_runs(self, wanted: list[int]) -> Pool:
        """Runs of adjacent sentences, each in reading order, the most wanted run first."""
        runs: list[list[int]] = []
        for number in sorted(wanted):
            if runs and runs[-1][-1] == number - 1 and number - 1 in self.entries[number].document:
                runs[-1].append(number)
            else:
                runs.append([number])
        runs.sort(key=lambda run: min(map(wanted.index, run)))
        candidates: list[Candidate] = []
        for run in runs:
            title = self.entries[run[0]].title
            if candidates and candidates[-1].title == title:
                title += " "  # A new passage for the selector, and the same title for the encoder.
            candidates += [Candidate(title, self.entries[number].text) for number in run]
        return Pool([number for run in runs for number in run], tuple(candidates))


def _bm25(texts: list[list[str]]) -> bm25s.BM25:
    index = bm25s.BM25(k1=0.9, b=0.4)
    index.index([own or [" "] for own in texts], show_progress=False)
    return index


def _best(scores: np.ndarray, count: int) -> list[int]:
    return [number for number in np.argsort(-scores, kind="stable")[:count].tolist() if scores[number] > 0]
