"""Filtering out sentences about a namesake: another entity with the name that the question uses."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..indexing.mentions import Mentions
from ..understanding.entities import Sense
from .results import Ranking

_LINKED_HITS = 10


def without_namesakes(candidates: Ranking, senses: Iterable[Sense], mentions: Mentions) -> Ranking:
    """A namesake's sentences are ruled out only if others are about the intended entity."""
    hits = candidates.hits[:_LINKED_HITS]
    ruled_out = [np.zeros(len(hit.entry.passage.nodes), bool) for hit in hits]
    for sense in senses:
        about = [
            [
                mentions.last_mentioned(hit.entry, node.number, sense.candidates)
                if all(term in hit.entry.term_counts for term in hit.entry.terms(sense.name))
                else None
                for node in hit.entry.passage.nodes
            ]
            for hit in hits
        ]
        if any(sense.entity in entities for entities in about):
            for own, entities in zip(ruled_out, about, strict=True):
                own |= [entity not in (None, sense.entity) for entity in entities]
    kept = [hit.without(own) for hit, own in zip(hits, ruled_out, strict=True) if not own.all()]
    total = np.logaddexp.reduce([hit.features["passage_prior"] for hit in kept])
    for hit in kept:
        hit.features["passage_prior"] -= total
    return replace(candidates, hits=kept) if kept else candidates
