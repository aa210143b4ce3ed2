"""From recorded turns to the assistant's scorers."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from tqdm import tqdm

from ...assistant.networks import Encoder, Reranker
from ...assistant.ranking.confidence import answer_features, answerable_odds, confidence_features
from ...assistant.ranking.reader import Reader
from ...assistant.ranking.scorers import Features, Scorer, as_matrix
from ...assistant.ranking.search import Ranker, normalise_paths
from ...data.asking import AskedTurn
from ...metrics.answers import answer_f1
from ...models.registry import GNRPipeline, SKTPipeline
from .corpus import Scene
from .examples import Example, indexed, play
from .scorers import Choice, fit_scorer

# Each source's share of the loss. Users' own questions about handbooks and notes are what the assistant is for.
SHARES = {
    "everyday": 3.0,
    "short": 1.5,
    "near misses": 1.5,
    "forum": 2.0,
    "follow-ups": 2.0,
    "search": 1.5,
    "squad": 1.0,
    "tables": 0.4,
    "languages": 2.0,
    "xquad": 1.5,
}
_UNANSWERABLE_SHARE = 0.27  # Every source is reweighted to it, so that a way of typing does not raise the confidence.
_ENOUGH_OVERLAP = 60  # F1
_DECAY_TOWARDS = 0.01
_FIRST_GUESS = {  # moves the thread until there are fitted scorers
    "follow_up": Scorer(
        {"pronoun": 2, "connective": 3, "like_context": 3, "lead_elsewhere_best_cosine": -8, "specificity": -1.5}, 1
    ),
    "passage_prior": Scorer(
        {"cosine": 6, "best_cosine": 6, "bm25": 1, "best_bm25": 1, "context_cosine": 4, "same_document": 2}
    ),
    "sentence_prior": Scorer({"sentence_cosine": 7, "sentence_bm25": 1, "last_source": -1, "next_sentence": 1}),
    "path": Scorer(
        {"passage_score": 1, "sentence_prior": 1}
        | {"sentence_reranker_lag": 0.3, "sentence_reranker_seen": 2, "reader_lag": 0.3, "reader_seen": 1.5}
    ),
    "confidence": Scorer({"path_odds": 1}),
    "answer": Scorer({"odds": 1}),
}


def fit_ranker(
    scenes: Sequence[Scene], questions: Mapping[str, Sequence[AskedTurn]], model: SKTPipeline, reader: GNRPipeline
) -> dict[str, Scorer]:
    """Each stage is fitted on what the stages before it let through."""
    encoder, reranker, span_reader = Encoder(model), Reranker(model), Reader(reader)
    shelves = [indexed(scene, encoder) for scene in tqdm(scenes, "Embedding", unit="folder", delay=2)]
    scorers = dict(_FIRST_GUESS)

    def examples(gold_history: float, search: bool) -> list[Example]:
        return [
            example
            for scene, own in zip(tqdm(scenes, "Playing", unit="folder", delay=2), shelves, strict=True)
            for example in play(scene, Ranker(*own, reranker, span_reader, scorers), gold_history, search)
        ]

    for _ in range(2):  # The prior's features depend on the gate.
        scorers |= fit_prior(examples(gold_history=0.6, search=False))
    scorers[f"answerable_{encoder.fingerprint}"] = fit_answerable(questions, encoder)
    return scorers | fit_search(examples(gold_history=0.25, search=True), scorers)


def fit_search(examples: Sequence[Example], scorers: dict[str, Scorer]) -> dict[str, Scorer]:
    """The scorers that weigh the large networks' evidence."""
    fitted = {}
    for variant in ("_without_reader", ""):
        names = [name for name in examples[0].reranked()[0][0] if not variant or "reader" not in name]
        fitted[f"path{variant}"] = path = fit_paths(examples, names, hidden=8)
        for example in examples:
            normalise_paths(example.ranking, path)
        features = [confidence_features(own.ranking, answerable_odds(own.ranking.query, scorers)) for own in examples]
        names = [name for name in features[0] if not variant or "reader" not in name]
        fitted[f"confidence{variant}"] = fit_confidence(examples, features, names)
    return fitted | {"answer": fit_answer(examples)}


def fit_answerable(questions: Mapping[str, Sequence[AskedTurn]], encoder: Encoder) -> Scorer:
    """From a question's vector alone. Within each source both classes weigh the same, so its subject tells nothing."""
    choices = []
    for turns in questions.values():
        counts = Counter(bool(turn.evidence) for turn in turns)
        for turn, vector in zip(turns, encoder([turn.user for turn in turns]), strict=True):
            weight = len(turns) ** 0.5 / counts[bool(turn.evidence)]
            choices.append(Choice(vector[None], [np.array([bool(turn.evidence)])], weight))
    return fit_scorer([*map(str, range(encoder.size))], choices, none_competes=True, decay=0.1)


def fit_confidence(examples: Sequence[Example], features: Sequence[Features], names: list[str]) -> Scorer:
    choices = [
        Choice(as_matrix(own, names)[None], [np.array([example.is_found])], weight)
        for example, own, weight in zip(examples, features, _weights(examples, _UNANSWERABLE_SHARE), strict=True)
    ]
    return fit_scorer(names, choices, none_competes=True, decay=1e-3)


def fit_prior(examples: Sequence[Example], towards: Mapping[str, Scorer] = {}) -> dict[str, Scorer]:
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
        if (is_gold := np.array([gold.any() for gold in example.golds.values()])).any():
            inputs = np.stack([as_matrix(hit.features, passage_names) for hit in hits])
            passages.append(Choice(inputs, [is_gold], weight))
            best = is_gold.argmax()
            sentences.append(
                Choice(as_matrix(hits[best].sentences, sentence_names), [example.golds[hits[best]]], weight)
            )
    problems = {
        "follow_up": (gate_names, gates, True),
        "passage_prior": (passage_names, passages, False),
        "sentence_prior": (sentence_names, sentences, False),
    }
    decay = _DECAY_TOWARDS if towards else 1e-3
    return {name: fit_scorer(*own, decay=decay, towards=towards.get(name)) for name, own in problems.items()}


def fit_paths(examples: Sequence[Example], names: list[str], hidden: int) -> Scorer:
    """GNR's global loss: one softmax over the beam's sentences and "no answer", for the sentence and its passage."""
    choices = []
    for example, weight in zip(examples, _weights(examples), strict=True):
        features, golds = zip(*example.reranked(), strict=True)
        inputs = np.concatenate([as_matrix(own, names) for own in features])
        in_gold_passage = np.concatenate([np.full(len(gold), gold.any()) for gold in golds])
        choices.append(Choice(inputs, [np.concatenate(golds), in_gold_passage], weight))
    return fit_scorer(names, choices, none_competes=True, hidden=hidden, decay=3e-3, hidden_decay=1e-2)


def fit_answer(examples: Sequence[Example]) -> Scorer:
    """Whether a span is the answer, in the turns that are likely to be asserted. Long "answers" say nothing on that."""
    pairs = [
        (example, features)
        for example in examples
        if example.source not in ("forum", "follow-ups") and sum(example.ranking.window.values()) > 0.3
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


def _weights(examples: Sequence[Example], unanswerable: float | None = None) -> list[float]:
    """They add up to each source's share. `unanswerable` is the part of that for such turns, if it has enough."""
    sizes = Counter(example.source for example in examples)
    lacking = Counter(example.source for example in examples if not example.turn.evidence)

    def weight(source: str, is_answerable: bool) -> float:
        if unanswerable is None or lacking[source] < 0.1 * sizes[source]:
            return 1 / sizes[source]
        return (
            (1 - unanswerable) / (sizes[source] - lacking[source]) if is_answerable else unanswerable / lacking[source]
        )

    return [SHARES[own.source] * weight(own.source, bool(own.turn.evidence)) for own in examples]
