"""The cheap first look at every sentence: how its words and its neighbours' words match the question's."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import Stemmer

from .document import Document, split_words

NUM_FEATURES = 26

_K1, _B = 0.9, 0.4  # BM25's saturation and length normalisation, for short texts
_PREFIX = 4  # letters that "Luther" and "Lutheran" must share to count as a loose match
_FUNCTION_WORD_WEIGHT = 0.15  # a short text is too small a sample for IDF to find them
_FUNCTION_WORD = re.compile(
    "what|which|who|whom|whose|when|where|why|how|many|much|do|does|did|is|are|was|were|be|been|has|have|had|can|"
    "a|an|the|of|in|on|at|to|for|by|with|from|as|and|or|that|this|it|its|his|her|their|'s|type|kind|name|called"
)
_POINTS_BACK = re.compile("he|she|it|they|him|her|them|his|its|their|this|these|those|such|latter|former")
_YEAR = re.compile(r"(1\d|20)\d\ds?")
_NUMBER = re.compile(r"\d.*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|half|hundred|thousand")
_QUESTION_KINDS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\bwhen\b|\b(what|which) (year|date|day|month|decade|century)",
        r"\bhow (many|much|long|old|far|large|big)|\bpercent",
        r"\bwho|\bwhere\b|\bname\b",
    )
]


@dataclass
class Terms:
    """A question's distinct stems, and where a document has them.

    Attributes:
        words: the question's words, as it writes them.
        order: the term of each of `words`.
        is_content: `(terms,)`, false for a function word.
        weights: `(terms,)`, the IDF, which is scaled down for a function word.
        word_terms: `(document's words,)`, the term of each, or -1.
        counts: `(sentences, terms)`.
        loosely: `(sentences, terms)`, true where a word begins with the same letters.
    """

    words: list[str]
    order: list[int]
    is_content: np.ndarray
    weights: np.ndarray
    word_terms: np.ndarray
    counts: np.ndarray
    loosely: np.ndarray


@dataclass
class LexicalMatch:
    """One question against every sentence of a document.

    Attributes:
        features: `(sentences, NUM_FEATURES)`. The first is a usable ranking by itself.
        points_back: `(sentences,)`, true where an early word ("she", "these") refers to the sentence before.
        needs_previous: `(sentences,)`, true where the sentence leans on the one before: it points back, or the one
            before holds a good part of the question that this one lacks.
    """

    features: np.ndarray
    points_back: np.ndarray
    needs_previous: np.ndarray
    terms: Terms


class LexicalIndex:
    """The stems and shapes of a document's words. Matching a question is then a few passes over arrays."""

    def __init__(self, document: Document) -> None:
        self.document = document
        folded = [word.casefold() for word in document.vocabulary]
        self.stems, self.word_stems = self._number(stem(folded))
        self.prefixes, self.word_prefixes = self._number([word[:_PREFIX] for word in folded])
        shapes = [
            map(_YEAR.fullmatch, folded),
            map(_NUMBER.fullmatch, folded),
            (word[0].isupper() for word in document.vocabulary),
            map(_POINTS_BACK.fullmatch, folded),
        ]
        word_shapes = np.stack([np.fromiter(shape, bool) for shape in shapes], axis=1)[document.word_ids]
        self.word_shapes = word_shapes[:, :3]
        self.word_shapes[document.bounds[:-1], 2] = False  # a sentence's first capital names nothing
        place = np.arange(len(word_shapes)) - document.bounds[document.word_sentences]
        self.points_back = self._per_sentence(word_shapes[:, 3] & (place < 8)) > 0

    def _number(self, keys: list[str]) -> tuple[dict[str, int], np.ndarray]:
        ids: dict[str, int] = {}
        vocabulary_ids = np.array([ids.setdefault(key, len(ids)) for key in keys])
        return ids, vocabulary_ids[self.document.word_ids]

    def _per_sentence(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.document.bounds[:-1], dtype=np.float32)

    def _count(self, word_terms: np.ndarray, terms: int) -> np.ndarray:
        """`(sentences, terms)` counts, from each word's term or -1."""
        counts = np.zeros((len(self.document), terms), np.float32)
        hits = np.flatnonzero(word_terms >= 0)
        np.add.at(counts, (self.document.word_sentences[hits], word_terms[hits]), 1)
        return counts

    def match(self, question: str) -> LexicalMatch:
        document = self.document
        written = [word for word in split_words(question) if word[-1].isalnum() or len(word) > 1]
        words = [word.casefold() for word in written]
        stems = stem(words)
        terms = dict(zip(stems, words, strict=True))
        word_terms = _look_up(list(terms), self.stems)[self.word_stems]
        counts = self._count(word_terms, len(terms))
        word_prefixes = _look_up([word[:_PREFIX] for word in terms.values()], self.prefixes)[self.word_prefixes]
        loosely = self._count(word_prefixes, len(terms)) > 0

        content = np.array([_FUNCTION_WORD_WEIGHT if _FUNCTION_WORD.fullmatch(w) else 1 for w in terms.values()], "f")
        weights = content * idf(counts)
        shares = weights / max(weights.sum(), 1e-6)
        lengths = np.diff(document.bounds)
        opens = np.diff(document.paragraphs, prepend=-1) > 0
        paragraph_counts = np.add.reduceat(counts, np.flatnonzero(opens))
        paragraph_lengths = np.add.reduceat(lengths, np.flatnonzero(opens))
        bm25 = _saturate(counts, lengths) @ weights
        paragraph_bm25 = _saturate(paragraph_counts, paragraph_lengths) @ (content * idf(paragraph_counts))
        paragraph_bm25 = paragraph_bm25[document.paragraphs]

        here = counts > 0
        before = np.roll(here, 1, axis=0) & ~opens[:, None]
        after = np.roll(here, -1, axis=0) & ~np.roll(opens, -1)[:, None]
        in_paragraph = paragraph_counts[document.paragraphs] > 0
        coverage, gain_before = here @ shares, (before & ~here) @ shares
        loose_bm25 = (loosely & ~here) @ (content * idf(loosely))
        is_number = np.array([word[0].isdigit() for word in terms.values()], "f")

        # Pairs of words that follow each other in the question too, weighted by their terms.
        order = [list(terms).index(stem) for stem in stems]
        pair_weights = np.zeros((len(terms) + 1, len(terms) + 1), np.float32)
        for left, right in pairwise(order):
            pair_weights[left, right] = shares[left] + shares[right]
        phrases = self._per_sentence(pair_weights[word_terms, np.roll(word_terms, -1)])

        # Years, numbers and names that the question does not have are what it may be asking for.
        offers = np.log1p(self._per_sentence(self.word_shapes & (word_terms < 0)[:, None]))
        asks = np.array([bool(kind.search(question)) for kind in _QUESTION_KINDS])
        ranking = 0.4 * (bm25 + 0.5 * loose_bm25 + 0.6 * paragraph_bm25)
        columns = [
            ranking - ranking.max(),
            (bm25 - bm25.max()) / 5,
            bm25 / 10,
            loose_bm25 / 5,
            (paragraph_bm25 - paragraph_bm25.max()) / 5,
            coverage,
            coverage - coverage.max(),
            here @ content / max(content.sum(), 1),
            gain_before,
            gain_before * self.points_back,
            (after & ~here) @ shares,
            (in_paragraph & ~here) @ shares,
            ~here @ is_number,
            np.log1p(phrases),
            np.log(lengths) - 3,
            opens,
            self.points_back,
            np.full(len(document), np.log1p(content.sum()) - 2),
            np.full(len(document), coverage.max()),
            np.full(len(document), min(np.log(len(document)), 6) / 6),
            *offers.T,
            *((offers > 0) & asks).T,
        ]
        points_back = self.points_back & ~opens
        needs_previous = points_back | (gain_before > 0.1) | document.continues
        found = Terms(written, order, content == 1, weights, word_terms, counts, loosely)
        return LexicalMatch(np.stack(columns, axis=1, dtype=np.float32), points_back, needs_previous, found)


def stem(words: list[str]) -> list[str]:
    return Stemmer.Stemmer("english", 0).stemWords(words)


def _look_up(keys: list[str], ids: dict[str, int]) -> np.ndarray:
    """A table from each of the document's ids to its place in `keys`, or -1."""
    table = np.full(len(ids), -1)
    for place, key in enumerate(keys):
        if key in ids:
            table[ids[key]] = place
    return table


def idf(counts: np.ndarray) -> np.ndarray:
    frequency = (counts > 0).sum(axis=0, dtype=np.float32)
    return np.log((len(counts) + 1) / (frequency + 0.5))


def _saturate(counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    damping = _K1 * (1 - _B + _B * lengths / lengths.mean())
    return counts * (_K1 + 1) / (counts + damping[:, None])
