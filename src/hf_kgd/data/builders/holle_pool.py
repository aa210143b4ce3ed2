"""A film's documents as a pool of sentences, and spans as labels in it (Kim et al., 2020, section 4.1)."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from sentencex import segment

PLOT, REVIEW, COMMENTS, FACTS, NOTHING = range(5)  # Holl-E's `labels`

_WORD = re.compile(r"[^\W_]+")


class Entry(NamedTuple):
    document: int
    part: str  # such as "plot" or "awards"
    text: str


def sentences(text: str) -> list[str]:
    """
    >>> sentences("Dr. Voss  sails.\\nShe is lost!")
    ['Dr. Voss sails.', 'She is lost!']
    """
    return [sentence.strip() for sentence in segment("en", " ".join(text.split())) if sentence.strip()]


class Pool:
    """Every sentence and fact, in order. It is the same for each turn, whatever the answer."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(entries)
        self._words = [_words(entry.text) for entry in self.entries]
        # Spans were copied by hand: their case, spacing and punctuation vary, and some begin or end inside a word.
        self._by_words = _ConcatenatedEntries(
            self.entries, ["".join(f"<{word}>" for word in words) for words in self._words]
        )
        self._by_letters = _ConcatenatedEntries(self.entries, ["".join(words) for words in self._words])

    def covering(self, span: str, reply: str, document: int | None = None) -> list[int]:
        """The fewest consecutive entries that hold `span`, or none.

        Those in `document` come first. A tie goes to an entry that is the span itself, then to the one most like
        `reply`.
        """
        words, reply_words = _words(span), _words(reply)
        if not words:
            return []

        def rank(run: range) -> tuple[bool, int, bool, float]:
            held = [word for index in run for word in self._words[index]]
            return self.entries[run[0]].document != document, len(run), held != words, -_f1(held, reply_words)

        runs = {*self._by_words.runs("".join(f"<{word}>" for word in words))} or {
            *self._by_letters.runs("".join(words))
        }
        return list(min(runs, key=lambda run: (rank(run), run[0]), default=()))

    def nearest(self, span: str, document: int | None = None) -> list[int]:
        """The entry with the best word overlap, or none if no word is shared."""
        words = _words(span)
        overlaps = [
            (_f1(own, words), entry.document == document) for own, entry in zip(self._words, self.entries, strict=True)
        ]
        best = max(overlaps, default=(0.0, False))
        return [overlaps.index(best)] if best[0] else []


class _ConcatenatedEntries:
    """The entries' keys as one string, which no span crosses from one part into the next."""

    def __init__(self, entries: list[Entry], keys: list[str]) -> None:
        parts = [entry.part for entry in entries]
        keys = [key + "|" * (parts[index + 1 : index + 2] != [parts[index]]) for index, key in enumerate(keys)]
        self._text, self._ends = "".join(keys), list(accumulate(map(len, keys)))

    def runs(self, key: str) -> Iterator[range]:
        start = -1
        while (start := self._text.find(key, start + 1)) >= 0:
            yield range(bisect_right(self._ends, start), bisect_right(self._ends, start + len(key) - 1) + 1)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _f1(words: list[str], others: list[str]) -> float:
    shared = (Counter(words) & Counter(others)).total()
    return shared and 2 * shared / (len(words) + len(others))
