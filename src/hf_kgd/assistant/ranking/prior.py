"""SKT's sequential prior (equations 5 and 7) over passages and their sentences.

The paper's prior scores a candidate against the earlier utterances and the knowledge chosen so far. This one uses
features of that history in place of the two GRUs, as the `dialogue` preset's relations do. A gate scales them all by
the probability that the question is a follow-up, so that the history does not bias the search for a new topic.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ..understanding.query import Query
from .retriever import Hit, coverage, match

_PREAMBLE_WEIGHT = 0.5


def gate_features(query: Query, hits: Sequence[Hit]) -> dict[str, float] | None:
    """Features that separate a follow-up from a change of topic. `None` if there is no history to follow."""
    last, context = query.thread.entry, query.context
    if last is None or context is None or query.features["has_preamble"]:
        return None

    def best(name: str, near: bool) -> float:
        own = (hit for hit in hits if (hit.entry.document == last.document and abs(hit.entry.id - last.id) < 2) == near)
        return max((hit.features[name] for hit in own), default=0.0)

    features = {name: best(name, True) for name in ("best_cosine", "bm25", "covered")}
    features |= {f"lead_elsewhere_{name}": max(best(name, False) - own, 0.0) for name, own in features.items()}
    return query.features | features | {
        "like_context": float(query.question.vector @ context.vector),
        "repeats_context": coverage(query.question.terms, context.terms),
    }  # fmt: skip


def add_history(query: Query, hit: Hit, follow_up: float) -> None:
    """Add features that relate the passage and its sentences to the dialogue history and to the earlier sources."""
    thread, entry, nodes = query.thread, hit.entry, hit.entry.passage.nodes
    weight = _PREAMBLE_WEIGHT if query.features["has_preamble"] else follow_up
    passage, sentences = match(query.context or query.question, entry, hit.vectors)
    hit.features |= {f"context_{name}": weight * value for name, value in passage.items()}
    hit.sentences |= {f"context_{name}": weight * values for name, values in sentences.items()}

    last = thread.entry if thread.entry and thread.entry.document == entry.document else None
    step = entry.id - last.id if last else None
    cited = np.array([thread.has_cited(entry, node) for node in nodes])
    of_passage = {
        "same_document": last is not None,
        "same_passage": step == 0,
        "next_passage": step == 1,
        "previous_passage": step == -1,
        "share_cited": cited.mean(),
        "own_cosine": hit.features["best_cosine"],
        "own_bm25": hit.features["bm25"],
    }
    hit.features |= {name: follow_up * float(value) for name, value in of_passage.items()}

    numbers = np.array([node.number for node in nodes])
    first, final = (thread.nodes[0].number, thread.nodes[-1].number) if last else (np.inf, np.inf)
    is_last = (first <= numbers) & (numbers <= final)
    # A follow-up with a term that the last source lacks probably needs another sentence.
    said = {term for own in compress(entry.sentence_terms, is_last) for term in own}
    of_sentences = {
        "cited": cited,
        "last_source": is_last,
        "last_source_lacks": is_last * (1 - coverage(query.question.terms, said)) * bool(query.question.terms),
        "next_sentence": numbers == final + 1,
        "nearness_after": (numbers > final) / np.maximum(numbers - final, 1) ** 0.5,
        "nearness_before": (numbers < first) / np.maximum(first - numbers, 1) ** 0.5,
        "own_sentence_cosine": hit.sentences["sentence_cosine"],
        "own_sentence_bm25": hit.sentences["sentence_bm25"],
    }
    hit.sentences |= {name: follow_up * values for name, values in of_sentences.items()}
    is_fragment = query.features["fragment"]
    hit.sentences["fragment_covered"] = is_fragment * hit.sentences["sentence_covers"]
    hit.sentences["fragment_repeats"] = is_fragment * is_last
