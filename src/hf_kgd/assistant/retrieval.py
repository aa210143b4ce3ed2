"""Each turn's pool: the few sentences, out of all the documents, that the selector should weigh."""

from collections.abc import Collection, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..documents.reading import Document
from ..models.skt.dialogue_rows import Candidate
from .index import Entries, WordIndex, tabulate

SMALL_LIBRARY = 64  # Up to this many sentences all are weighed, so a question need share no word with its answer.
LINE_HITS, REPLY_HITS, HITS_WITH_NEIGHBOURS = 14, 3, 3
THREAD_HITS, MEANING_HITS = 7, 4  # of the line's hits


class Pool(NamedTuple):
    numbers: list[int]  # positions in `Library.entries`
    candidates: tuple[Candidate, ...]
    hits: list[int]  # those of `numbers` that the line itself found, the best first


class Library:
    """Documents' sentences, to be searched by their words and, where they have `vectors`, by their meaning."""

    vectors: np.ndarray | None = None

    def __init__(self, documents: Sequence[Document]) -> None:
        tables = [tabulate(document) for document in documents]
        paths = [document.path for document in documents]
        self.entries = Entries(pa.concat_tables(tables), paths, list(map(len, tables)))
        self.words = WordIndex.build(self.entries)

    @classmethod
    def from_index(cls, entries: Entries, words: WordIndex, vectors: np.ndarray | None) -> "Library":
        library = cls.__new__(cls)
        library.entries, library.words, library.vectors = entries, words, vectors
        return library

    def pool(
        self,
        line: str,
        last_reply: str = "",
        last: int | None = None,
        cited: Collection[int] = (),
        *,
        topic: str = "",
        vector: np.ndarray | None = None,
    ) -> Pool:
        """Passages around the sentence cited `last`, around the best hits for `line`, and for the last reply.

        A line that follows up is given the `topic` that it leaves unsaid. `vector` is the line's embedding.
        """
        around, wanted = self.entries.around, []
        if last is not None:
            wanted += [*around(last, 1, 2), *self._unused_after(last, cited)]
        line_scores = self._scores(line)
        hits = _best(line_scores, LINE_HITS)
        if topic and last is not None:
            hits = [*dict.fromkeys(self._in_thread(line_scores, topic, last) + hits)][:LINE_HITS]
        if vector is not None and self.vectors is not None:
            alike = _best(self.vectors @ vector, MEANING_HITS)
            hits = [*dict.fromkeys(hits[: LINE_HITS - MEANING_HITS] + alike + hits)][:LINE_HITS]
        wanted += [near for hit in hits[:HITS_WITH_NEIGHBOURS] for near in around(hit, 1, 1)] + hits
        wanted += _best(line_scores + 0.3 * self._scores(last_reply), REPLY_HITS)
        if len(self.entries) <= SMALL_LIBRARY:
            wanted += range(len(self.entries))
        elif not wanted:
            wanted += range(LINE_HITS)
        return Pool(*self._as_passages(list(dict.fromkeys(wanted))), hits)

    def holding(self, name: str, line: str, count: int) -> list[int]:
        """The best sentences for a line among those that have every word of a name."""
        return _best((self._scores(line) + 1) * self.words.hold_all(name), count)

    def _scores(self, text: str) -> np.ndarray:
        return self.words.scores(text, self.entries.paragraph_of)

    def _in_thread(self, line_scores: np.ndarray, topic: str, last: int) -> list[int]:
        """The line's best hits in the last document, where the topic's words count too."""
        start, stop = (document := self.entries.document(last)).start, document.stop
        own, topical = line_scores[start:stop], self._scores(topic)[start:stop]
        return [start + hit for hit in _best(own + 0.3 * topical * (own > 0), THREAD_HITS)]

    def _unused_after(self, last: int, cited: Collection[int]) -> list[int]:
        """The next two uncited sentences of the same document. After its end come those from its start."""
        document = self.entries.document(last)
        others = chain(range(last + 1, document.stop), range(document.start, last))
        return [*islice((number for number in others if number not in cited), 2)]

    def _as_passages(self, wanted: list[int]) -> tuple[list[int], tuple[Candidate, ...]]:
        """Runs of adjacent sentences, each in reading order, the most wanted run first."""
        passages: list[list[int]] = []
        for number in sorted(wanted):
            if passages and passages[-1][-1] == number - 1 and self.entries[number].section != number:
                passages[-1].append(number)
            else:
                passages.append([number])
        passages.sort(key=lambda passage: min(map(wanted.index, passage)))
        candidates: list[Candidate] = []
        for passage in passages:
            title = self.entries[passage[0]].title
            if candidates and candidates[-1].title == title:
                title += " …"  # The selector takes neighbours under one title for neighbours in the text.
            candidates += [Candidate(title, self.entries[number].sentence.plain) for number in passage]
        return [number for passage in passages for number in passage], tuple(candidates)


def _best(scores: np.ndarray, count: int) -> list[int]:
    matched = np.flatnonzero(scores > 0)
    if len(matched) > count:
        matched = matched[scores[matched] >= np.partition(scores[matched], -count)[-count]]
    return matched[np.argsort(-scores[matched], kind="stable")[:count]].tolist()
