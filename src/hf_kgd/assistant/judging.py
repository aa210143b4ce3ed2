"""Two linear models over the evidence: which sentence answers a question, and whether any does."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .evidence import Signals
from .weights import WEIGHTS


class Verdict(NamedTuple):
    probabilities: dict[int, float]  # by sentence, the best first
    margin: float  # the log-odds that the best one answers, less those at which the assistant declines


def judge(signals: Mapping[int, Signals], weights: Mapping[str, Mapping[str, Signals]] = WEIGHTS) -> Verdict | None:
    """By the first set of weights that has all its signals. A model without a reranker has too few for any."""
    for own in weights.values():
        if all({*own["rank"], *own["accept"]} - {"bias"} <= found.keys() for found in signals.values()):
            scores = {number: _weigh(own["rank"], found) for number, found in signals.items()}
            total, ranked = np.logaddexp.reduce([*scores.values()]), sorted(scores, key=lambda n: -scores[n])
            probabilities = {number: float(np.exp(scores[number] - total)) for number in ranked}
            return Verdict(probabilities, _weigh(own["accept"], signals[ranked[0]] | {"bias": 1.0}))
    return None


def _weigh(weights: Signals, signals: Signals) -> float:
    return sum(weight * signals[name] for name, weight in weights.items())
