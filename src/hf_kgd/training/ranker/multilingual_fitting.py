"""The scorers of the multilingual networks. There are few turns to fit them on, so they have few free weights."""

from collections.abc import Mapping, Sequence

from tqdm import tqdm

from ...assistant.networks import Encoder, Reranker
from ...assistant.ranking.confidence import confidence_features, multilingual_features
from ...assistant.ranking.scorers import Scorer
from ...assistant.ranking.search import Ranker, normalise_paths
from ...presets.backbones import Backbones
from .corpus import Scene
from .examples import Example, indexed, play
from .fitting import fit_confidence, fit_paths, fit_prior

PATH_FEATURES = [
    *("passage_prior", "sentence_prior", "reranker", "reranker_in_context", "reranker_lag", "has_context"),
    *("sentence_reranker", "sentence_reranker_lag", "sentence_reranker_seen", "passage_sentence_reranker_lag"),
    *("top_sentence_reranker", "covered", "best_cosine", "sentence_covers", "opens_passage", "sentence_length"),
]
CONFIDENCE_FEATURES = [
    *("path_odds", "passage_share", "top_reranker", "passage_reranker", "reranker_lead", "top_sentence_reranker"),
    *("best_cosine", "covered", "unknown", "follow_up", "terms"),
    *("same_language", "same_language_covered", "other_language_cosine", "other_language_reranker"),
]
_FIRST_GUESS = {
    "path_without_reader": Scorer(
        {"passage_score": 1, "sentence_prior": 1, "sentence_reranker_lag": 0.3, "sentence_reranker_seen": 2}
    ),
    "confidence_without_reader": Scorer({"path_odds": 1}),
}


def fit_multilingual_ranker(
    scenes: Sequence[Scene], model: Backbones, english: Mapping[str, Scorer]
) -> dict[str, Scorer]:
    """The prior is drawn towards the `english` one, which has learnt from many more conversations."""
    encoder, reranker = Encoder(model), Reranker(model)
    shelves = [indexed(scene, encoder) for scene in tqdm(scenes, "Embedding", unit="folder", delay=2)]
    scorers = {name: english[name] for name in ("follow_up", "passage_prior", "sentence_prior")} | _FIRST_GUESS

    def examples(gold_history: float, search: bool) -> list[Example]:
        rankers = (Ranker.multilingual(*own, reranker, scorers) for own in shelves)
        return [
            example
            for scene, ranker in zip(tqdm(scenes, "Playing", unit="folder", delay=2), rankers, strict=True)
            for example in play(scene, ranker, gold_history, search)
        ]

    for _ in range(2):  # The prior's features depend on the gate.
        scorers |= fit_prior(examples(gold_history=0.6, search=False), towards=english)
    return scorers | fit_multilingual_search(examples(gold_history=0.25, search=True))


def fit_multilingual_search(examples: Sequence[Example]) -> dict[str, Scorer]:
    path = fit_paths(examples, PATH_FEATURES, hidden=0)
    for example in examples:
        normalise_paths(example.ranking, path)
    features = [confidence_features(own.ranking, 0.0) | multilingual_features(own.ranking) for own in examples]
    confidence = fit_confidence(examples, features, CONFIDENCE_FEATURES)
    return {"path_without_reader": path, "confidence_without_reader": confidence}
