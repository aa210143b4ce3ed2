"""What the search hands on."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...documents.outline import Node
from ..understanding.query import Query
from .reader import Span
from .retriever import Hit


class Place(NamedTuple):
    """A sentence of a hit."""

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
    follow_up: float  # the chance that the line goes on from the last
    hits: list[Hit]  # the best first
    probabilities: list[np.ndarray] = field(default_factory=list)  # of each hit's sentences. The rest is "no answer".
    spans: dict[Place, Span] = field(default_factory=dict)
    window: dict[Place, float] = field(default_factory=dict)  # the first passage as shown, and those probabilities
    confidence: float = 0.0  # the chance that the window answers
    answer: tuple[int, int] | None = None  # in the best sentence's `plain` text, if we are sure of it

    @property
    def best(self) -> Place:
        return Place(self.hits[0], int(self.probabilities[0].argmax()))
