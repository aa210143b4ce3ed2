"""Playing conversations through the ranker, to record each turn's features beside its labels."""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...assistant.indexing.embedding import Embedding
from ...assistant.indexing.index import Index
from ...assistant.indexing.shelf import Shelf
from ...assistant.indexing.sources import Texts
from ...assistant.networks import Encoder
from ...assistant.ranking.prior import gate_features
from ...assistant.ranking.results import Ranking, SentenceRef
from ...assistant.ranking.retriever import Hit
from ...assistant.ranking.search import FOLLOWS_UP, Ranker
from ...assistant.understanding.intents import intent_of
from ...assistant.understanding.thread import Thread
from ...data.asking import AskedTurn
from .corpus import Scene


class Example(NamedTuple):
    source: str
    turn: AskedTurn
    follows_up: bool
    gate: dict[str, float] | None
    ranking: Ranking
    golds: dict[Hit, np.ndarray]  # which sentences hold the evidence

    @property
    def is_found(self) -> bool:
        return any(self.golds[place.hit][place.position] for place in self.ranking.window)

    def reranked(self) -> list[tuple[dict[str, Any], np.ndarray]]:
        """The features and the golds of the hits that stayed in the beam."""
        return [(hit.features | hit.sentences, gold) for hit, gold in self.golds.items() if hit.is_reranked]


def indexed(scene: Scene, encoder: Encoder) -> tuple[Index, Shelf]:
    """With the shelf that holds most of the scene's passages."""
    index = Index(Texts(scene.documents), encoder)
    shelf = index.open_shelf(2 * index.store.passage_count(is_english=True) > index.size, encoder)
    Embedding(index, wait=True).embed_pending()
    return index, shelf


def play(scene: Scene, ranker: Ranker, gold_history: float, search: bool) -> Iterator[Example]:
    """The thread moves to the evidence in a share `gold_history` of the turns, and else to the ranker's own choice.

    A ranker that only ever saw true histories would trust its own too much. Without `search`, only the prior runs.
    """
    rng = random.Random(0)
    for conversation in scene.conversations:
        thread = Thread()
        for turn, follows_up in conversation:
            if intent_of(turn.user):
                continue
            query = ranker.understand(turn.user, thread)
            ranking = ranker.candidates(query)
            gate = gate_features(query, ranking.hits)
            ranking = ranker.search(ranking) if search else ranking
            places = [[SentenceRef(hit, n) for n in range(len(hit.entry.passage.nodes))] for hit in ranking.hits]
            golds = {own[0].hit: np.array([_holds(place, turn) for place in own]) for own in places}
            yield Example(scene.source, turn, follows_up, gate, ranking, golds)

            first = ranking.hits[0]
            place = ranking.best if search else SentenceRef(first, int(first.sentences["sentence_prior"].argmax()))
            if rng.random() < gold_history:
                place = next((place for own in places for place in own if _holds(place, turn)), place)
            thread = thread.asked(query.completed, ranking.follow_up > FOLLOWS_UP)
            thread = thread.moved_to(place.hit.entry, (place.node,), cited=bool(turn.evidence))


def _holds(place: SentenceRef, turn: AskedTurn) -> bool:
    return turn.overlaps_evidence(place.hit.path, place.node.sentence.start, place.node.sentence.end)
