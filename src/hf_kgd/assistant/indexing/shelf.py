"""The part of an index that one search covers."""

import math
from collections.abc import Callable
from functools import lru_cache

from ..networks import Encoder
from .fragments import fragments, weight
from .store import Store
from .terms import terms
from .vectors import Vectors


class Shelf:
    """Either the English passages or the others, with their kind of terms and one encoder's vectors."""

    def __init__(self, store: Store, is_english: bool, encoder: Encoder) -> None:
        self.is_english, self.encoder = is_english, encoder
        self.terms: Callable[[str], list[str]] = terms if is_english else fragments
        self.reload(store)

    def reload(self, store: Store) -> None:
        self.store, self.size = store, store.passage_count(self.is_english)
        self.vectors = Vectors(store, self.is_english, self.encoder)
        self.frequency = lru_cache(maxsize=1 << 14)(store.frequency)

    def idf(self, term: str) -> float:
        """From 0 to 1, whatever the number of passages. A small shelf is taken as part of a larger one."""
        size = self.size + 20
        return weight(term) * math.log((size + 1) / (self.frequency(term) + 0.5)) / math.log(2 * (size + 1))
