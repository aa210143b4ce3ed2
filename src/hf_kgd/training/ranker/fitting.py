"""From recorded turns to the assistant's scorers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...assistant.ranking.scorers import Scorer, as_matrix
from ...assistant.ranking.search import answer_features
from ...metrics.answers import answer_f1
from .examples import Example
from .scorers import Choice, fit_scorer

# Each source's share of the loss. Users' own questions about handbooks and notes are what the assistant is for.
SHARES = {"everyday": 3.0, "short": 2.0, "forum": 2.0, "follow-ups": 2.0, "search": 1.5, "squad": 1.0, "tables": 0.4}
_ENOUGH_OVERLAP = 60  # F1


def fit_prior(examples: Sequence[Example]) -> dict[str, Scorer]:
    """The gate, and the scorers that order passages and their sentences before any large network runs."""
    gates, passages, sentences = [], [], []
    gate_names = [*next(example.gate for example in examples if example.gate)]
    first = examples[0].ranking
    constant = {*first.query.features, "follow_up", "passage_prior"}
    passage_names = [name for name in first.hits[0].features if name not in constant]
    sentence_names = [name for name in first.hits[0].sentences if name != "sentence_prior"]
    for example, weight in zip(examples, _weights(examples), strict=True):
        hits = example.ranking.hits
        if example.gate:
            gates.append(Choice(as_matrix(example.gate, gate_names)[None], [np.array([example.follows_up])], weight))
        if (is_gold := np.array([gold.any() for gold in example.golds])).any():
            inputs = np.stack([as_matrix(hit.features, passage_names) for hit in hits])
            passages.append(Choice(inputs, [is_gold], weight))
            best = is_gold.argmax()
            sentences.append(Choice(as_matrix(hits[best].sentences, sentence_names), [example.golds[best]], weight))
    return {
        "follow_up": fit_scorer(gate_names, gates, none_competes=True),
        "passage_prior": fit_scorer(passage_names, passages, none_competes=False),
        "sentence_prior": fit_scorer(sentence_names, sentences, none_competes=False),
    }


def fit_paths(examples: Sequence[Example], with_reader: bool, **options: Any) -> Scorer:
    """GNR's global loss: one softmax over every sentence of the beam and "no answer", for the sentence and the passage."""
    names = [name for name in examples[0].reranked()[0][0] if with_reader or "reader" not in name]
    choices = []
    for example, weight in zip(examples, _weights(examples), strict=True):
        features, golds = zip(*example.reranked(), strict=True)
        inputs = np.concatenate([as_matrix(own, names) for own in features])
        in_gold_passage = np.concatenate([np.full(len(gold), gold.any()) for gold in golds])
        choices.append(Choice(inputs, [np.concatenate(golds), in_gold_passage], weight))
    return fit_scorer(names, choices, none_competes=True, **options)


def fit_answer(examples: Sequence[Example]) -> Scorer:
    """Whether a span is the answer, in the turns that are likely to be asserted. Long "answers" say nothing on that."""
    pairs = [
        (example, features)
        for example in examples
        if example.source not in ("forum", "follow-ups") and example.ranking.confidence > 0.3
        if (features := answer_features(example.ranking))
    ]
    choices = []
    for example, features in pairs:
        best = example.ranking.best
        span = example.ranking.spans[best]
        text = best.node.sentence.plain[span.start : span.end]
        is_right = bool(example.turn.answers) and answer_f1(text, example.turn.answers) >= _ENOUGH_OVERLAP
        choices.append(Choice(as_matrix(features, [*features])[None], [np.array([is_right])]))
    return fit_scorer([*pairs[0][1]], choices, none_competes=True)


def _weights(examples: Sequence[Example]) -> list[float]:
    counts = Counter(example.source for example in examples)
    return [SHARES[example.source] / counts[example.source] for example in examples]
