"""Features for two probabilities: that the top passage holds the answer, and that the top span is the answer."""

import math
import re
from collections.abc import Mapping

import numpy as np

from ..understanding.query import Query
from .reader import LOWEST_ODDS
from .results import Ranking
from .scorers import Scorer

# The reader was trained on factoid questions. On others, its "no answer" score is uninformative.
_FACTOID = re.compile(r"\W*(?:wh(?:at|en|ere|ich|o)|how)\b(?!.*\b(?:I|my|me|we|our|you|your)\b)", re.IGNORECASE)
_BASE_FEATURES = (  # Adding more overfits the training turns.
    *("top_reader", "top_sentence_reranker", "best_cosine", "covered", "unknown", "unknown_name", "follow_up"),
    *("how_to", "why", "yes_or_no", "question_word", "no_terms", "terms"),
)
_SHORT_SENTENCE = 100  # characters
_MIN_PROBABILITY = 1e-4
_CLEAR_LEAD = 5.0  # in logits


def answerable_odds(query: Query, scorers: Mapping[str, Scorer]) -> float:
    """The prior log-odds that such a question is answerable, from its embedding. 0 for an encoder without a fit."""
    scorer = scorers.get(f"answerable_{query.encoder}")
    return float(query.question.vector @ [*scorer.linear.values()]) if scorer else 0.0


def confidence_features(ranking: Ranking, answerable: float) -> dict[str, float]:
    """The best path's features, and its margin over the others. Their names are keys of weights.json."""
    query, best = ranking.query, ranking.best
    evidence = best.hit.features | {name: float(own[best.position]) for name, own in best.hit.sentences.items()}
    first, total = (
        max(sum(own), _MIN_PROBABILITY) for own in (ranking.window.values(), map(np.sum, ranking.probabilities))
    )
    # A near miss has the passage's subject, and asks for something that no document names. A paraphrase has neither.
    near_miss = 4 * evidence["covered"] * evidence["unknown"]
    paraphrase = (1 - evidence["covered"]) ** 2 * (1 - evidence["follow_up"])
    is_factoid = float(bool(_FACTOID.match(query.completed)) and not query.asks_how_to)
    cosines = np.sort(np.concatenate([[0.0], *(hit.sentences["sentence_cosine"] for hit in ranking.hits[:3])]))
    features = {name: evidence[name] for name in _BASE_FEATURES if name in evidence}
    features |= {
        "path_odds": math.log(first / max(1 - first, _MIN_PROBABILITY)),
        "no_answer": math.log(max(1 - total, _MIN_PROBABILITY)),
        "passage_share": first / total,
        "sentence_share": float(ranking.probabilities[0].max()) / first,
        "answerable": answerable,
        "factoid": is_factoid,
        "near_miss": near_miss,
        "factoid_near_miss": is_factoid * near_miss,
        "paraphrase": paraphrase,
        "paraphrase_cosine": paraphrase * evidence["sentence_cosine"],
        "paraphrase_lead": paraphrase * (evidence["sentence_cosine"] - cosines[-2]),
        "paraphrase_reranker": paraphrase * evidence["top_sentence_reranker"],
        "unrelated": min(evidence["top_sentence_reranker"] + 9, 0) * evidence["unknown"],
    }
    if "top_reader" in evidence:
        abstention = is_factoid * max(-evidence["top_reader"], 0) / -LOWEST_ODDS
        is_partial = evidence["unknown"] > 0 and evidence["covered"] > 0
        # Its "no answer" is most reliable on a well-formed question and a short sentence.
        is_well_formed = query.question.text[:1].isupper() and query.question.text.endswith("?")
        is_short = len(best.plain) < _SHORT_SENTENCE
        features |= {
            "reader_denies": abstention,
            "reader_denies_paraphrase": abstention * paraphrase,
            "reader_denies_partial": abstention * is_partial,
            "reader_denies_in_full": abstention * is_well_formed * (1 - paraphrase),
            "reader_denies_partial_in_full": abstention * is_partial * is_well_formed,
            "reader_denies_partial_in_short": abstention * is_partial * is_short,
            "reader_denies_reranker": abstention * is_well_formed * max(evidence["top_sentence_reranker"], 0),
        }
    return features


def multilingual_features(ranking: Ranking) -> dict[str, float]:
    """Without a reader, more rests on the reranker. Across languages, a lack of shared terms says nothing."""
    best, query = ranking.best, ranking.query
    logits = [hit.features["reranker"] + hit.features["reranker_in_context"] for hit in ranking.hits if hit.is_reranked]
    top = max(logits[0], best.hit.features["top_sentence_reranker"])
    same_language = float(query.language in (None, best.node.sentence.language))
    return {
        "passage_reranker": logits[0],
        "reranker_lead": min(logits[0] - max(logits[1:], default=-np.inf), _CLEAR_LEAD),
        "top_reranker": top,
        "same_language": same_language,
        "same_language_covered": same_language * best.hit.features["covered"],
        "other_language_cosine": (1 - same_language) * best.hit.features["best_cosine"],
        "other_language_reranker": (1 - same_language) * top,
    }


def answer_features(ranking: Ranking) -> dict[str, float] | None:
    """Features for whether the best sentence's span is the exact answer. `None` if it has no span."""
    if not (span := ranking.spans.get(best := ranking.best)):
        return None
    rivals = [other.odds for place, other in ranking.spans.items() if place != best]
    return ranking.query.features | {
        "odds": max(span.odds, LOWEST_ODDS),
        "odds_lag": min(span.odds - max(rivals, default=span.odds), 0.0),
        "span_share": span.share,
        "span_words": math.log1p(best.plain.count(" ", span.start, span.end)),
        "span_has_digit": float(any(map(str.isdigit, best.plain[span.start : span.end]))),
        "sentence_probability": float(ranking.probabilities[0].max()),
        "is_row": float(best.node.sentence.kind == "row"),
    }
