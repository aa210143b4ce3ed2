"""The result of ranking one query."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...documents.outline import Node
from ..understanding.query import Query
from .reader import Span
from .retriever import Hit


class SentenceRef(NamedTuple):
    """A sentence of a retrieved passage, by its position there."""

    hit: Hit
    position: int

    @property
    def node(self) -> Node:
        return self.hit.entry.passage.nodes[self.position]

    @property
    def plain(self) -> str:
        return self.node.sentence.plain


@dataclass
class Ranking:
    query: Query
    follow_up: float  # the probability that the question is a follow-up
    hits: list[Hit]  # the best first
    probabilities: list[np.ndarray] = field(default_factory=list)  # of each hit's sentences. The rest is "no answer".
    spans: dict[SentenceRef, Span] = field(default_factory=dict)
    window: dict[SentenceRef, float] = field(default_factory=dict)  # the top passage, as it is shown
    confidence: float = 0.0  # the probability that the window holds the answer
    answer: tuple[int, int] | None = None  # in the best sentence's `plain` text, if it passes the threshold

    @property
    def best(self) -> SentenceRef:
        return SentenceRef(self.hits[0], int(self.probabilities[0].argmax()))

    def merged_with(self, other: "Ranking") -> "Ranking":
        """With the hits of a search among other passages, which rank below this one's first."""
        if not other.hits:
            return self
        scale = min(self.probabilities[0].sum() / max(other.probabilities[0].sum(), 1e-12), 1.0)
        first, *rest = zip(self.hits, self.probabilities, strict=True)
        rest += [(hit, scale * own) for hit, own in zip(other.hits, other.probabilities, strict=True)]
        hits, probabilities = zip(first, *sorted(rest, key=lambda own: -own[1].sum()), strict=True)
        return replace(self, hits=[*hits], probabilities=[*probabilities])
