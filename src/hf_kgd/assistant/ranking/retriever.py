"""Hybrid retrieval, by BM25 and by embeddings, and the match features of each passage and its sentences."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain, pairwise, zip_longest
from typing import Any

import numpy as np

from ...documents.scripts import QUESTION_MARKS
from ...models.skt.words import HAS_DATE, HAS_NUMBER, HAS_REASON, POINTS_BACK
from ..indexing.entries import Entry
from ..indexing.index import Index
from ..indexing.shelf import Shelf
from ..understanding.query import Probe, Query

DEPTH = 16  # passages by BM25, and as many by embedding
_MAX_POSTINGS = 30_000  # More frequent terms count in a hit's score, but retrieve no passages.
_MAX_EMBEDDED_PER_TURN = 6  # of the hits that the index has not embedded yet
_K1, _B, _PASSAGE_TERMS, _SENTENCE_TERMS = 1.2, 0.75, 55, 11  # BM25's constants, and the average lengths


@dataclass(eq=False)
class Hit:
    """A candidate passage. Each step of the search adds to its features."""

    entry: Entry
    path: str
    vectors: np.ndarray  # the passage's, then its sentences'
    features: dict[str, float]
    sentences: dict[str, Any]  # arrays, with a value for each sentence
    penalty: np.ndarray | float = 0.0  # minus infinity for a sentence that is ruled out

    @property
    def is_reranked(self) -> bool:
        return "reranker" in self.features

    def without(self, ruled_out: np.ndarray) -> "Hit":
        penalty = np.where(ruled_out, -np.inf, 0.0)
        prior = self.sentences["sentence_prior"]
        shared_out = {"sentence_prior": prior - np.logaddexp.reduce(prior + penalty)}  # among those that remain
        return replace(self, features={**self.features}, sentences=self.sentences | shared_out, penalty=penalty)


def retrieve(query: Query, index: Index, shelf: Shelf, depth: int = DEPTH) -> list[Hit]:
    found = [_by_bm25(query.question.terms, shelf, depth), shelf.vectors.nearest(query.question.vector, depth)]
    if context := query.context:
        both = query.question.vector + context.vector
        found += [_by_bm25(context.terms | query.question.terms, shelf, depth // 2)]
        found += [shelf.vectors.nearest(both, depth // 2)]
    if last := query.thread.entry:
        found.append(
            [entry.id for entry in index.neighbours(last, 1, 2) if entry.passage.is_english == shelf.is_english]
        )
    numbers = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*found))))
    entries = index.entries(numbers) or index.store.entries_after(0, shelf.is_english, depth)
    entries = [entry for entry in entries if entry.document in index.listings]  # Another process may be ahead of us.
    vectors = shelf.vectors.of(entries, _MAX_EMBEDDED_PER_TURN)
    return [
        _hit(query, own, index.listings[own.document].path, vectors[own.id]) for own in entries if own.id in vectors
    ]


def match(probe: Probe, entry: Entry, vectors: np.ndarray) -> tuple[dict[str, float], dict[str, Any]]:
    """The cosine and BM25 of the passage, and of each of its sentences."""
    cosines = vectors @ probe.vector
    by_sentence = np.array([bm25(probe.terms, Counter(own), _SENTENCE_TERMS) for own in entry.sentence_terms])
    passage = {
        "cosine": cosines[0],
        "bm25": bm25(probe.terms, entry.term_counts, _PASSAGE_TERMS),
        "best_cosine": cosines[1:].max(),
        "best_bm25": by_sentence.max(),
    }
    return passage, {"sentence_cosine": cosines[1:], "sentence_bm25": by_sentence}


def bm25(idfs: Mapping[str, float], counts: Counter[str], average_length: int) -> float:
    """Divided by the square root of the query's total IDF, so that long and short queries get scores of one scale."""
    saturation = _K1 * (1 - _B + _B * counts.total() / average_length)
    score = sum(idf * counts[term] * (_K1 + 1) / (counts[term] + saturation) for term, idf in idfs.items())
    return score / math.sqrt(sum(idfs.values()) or 1)


def coverage(idfs: Mapping[str, float], held: Any) -> float:
    """The IDF-weighted share of the query's terms that are in `held`."""
    return sum(idf for term, idf in idfs.items() if term in held) / (sum(idfs.values()) or 1)


def _by_bm25(idfs: Mapping[str, float], shelf: Shelf, count: int) -> list[int]:
    rarest, postings = list[str](), 0
    for term in sorted(filter(shelf.frequency, idfs), key=shelf.frequency):
        if (postings := postings + shelf.frequency(term)) > _MAX_POSTINGS and rarest:
            break
        rarest.append(term)
    return shelf.store.best_by_bm25(rarest, count)


def _hit(query: Query, entry: Entry, path: str, vectors: np.ndarray) -> Hit:
    idfs, nodes = query.question.terms, entry.passage.nodes
    features, sentences = match(query.question, entry, vectors)
    pairs, heading = {*pairwise(entry.terms(query.question.text))}, {*entry.terms(" ".join(entry.titles[-1:]))}
    phrases = np.array([len(pairs.intersection(pairwise(own))) for own in entry.sentence_terms]) / (len(pairs) + 1)
    features |= {
        "covered": coverage(idfs, entry.term_counts),
        "title_covers": coverage(idfs, entry.title_terms),
        "heading_asked": len(heading & idfs.keys()) / (len(heading) + 0.5),
        "best_phrases": phrases.max(),
        "passage_length": math.log(len(entry.passage.plain) / 500),
        "sentence_count": math.log(len(nodes)),
    }
    texts, lead_ins = [node.sentence.plain for node in nodes], {node.lead_in for node in nodes}
    expected = {"when": HAS_DATE, "how_many": HAS_NUMBER, "why": HAS_REASON}
    cues = [cue for name, cue in expected.items() if query.features[name]]
    sentences |= {
        "phrases": phrases,
        "sentence_covers": [coverage(idfs, entry.title_terms.union(own)) for own in entry.sentence_terms],
        "has_expected_type": [any(cue.search(text) for cue in cues) for text in texts],
        "lacks_expected_type": [bool(cues) and not any(cue.search(text) for cue in cues) for text in texts],
        "sentence_length": np.log([(len(text) + 10) / 100 for text in texts]),
        "position": np.log1p(np.arange(len(nodes))),
        "opens_passage": np.arange(len(nodes)) == 0,
        "asks": [text.endswith(QUESTION_MARKS) for text in texts],
        "refers_back": [bool(POINTS_BACK.match(text)) for text in texts],
        "is_lead_in": [node.number in lead_ins for node in nodes],
        "is_code": [node.sentence.kind == "code" for node in nodes],
        "is_row": [node.sentence.kind == "row" for node in nodes],
        "previous_cosine": np.append(vectors[1:-1] @ query.question.vector, 0.0)[np.arange(len(nodes)) - 1],
        "previous_bm25": np.append(sentences["sentence_bm25"][:-1], 0.0)[np.arange(len(nodes)) - 1],
    }
    return Hit(entry, path, vectors, features, {name: np.asarray(own, float) for name, own in sentences.items()})
