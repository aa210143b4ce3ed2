"""Percentile intervals from drawing whole dialogues, articles or documents, whose items are not independent."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

DRAWS = 2000
CONFIDENCE = 95

Records = Sequence[Mapping[str, Any]]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def estimate(records: Records, metric: str, minus: Records | None = None) -> Estimate | None:
    """The metric, or its lead over that of `minus`, where both get the same draws. `None` if no record has it.

    >>> first = [{"unit": unit, "scores": {"f1": 10.0 * unit}} for unit in range(5)]
    >>> second = [{"unit": unit, "scores": {"f1": 10.0 * unit - 1}} for unit in range(5)]
    >>> estimate(first, "f1").value, [round(bound, 6) for bound in estimate(first, "f1", minus=second)]
    (20.0, [1.0, 1.0, 1.0])
    """
    sides = [_sums(side, metric) for side in ([records] if minus is None else [records, minus])]
    if not all(sides):
        return None
    units = list(sides[0])
    draws = np.random.default_rng(0).multinomial(len(units), np.full(len(units), 1 / len(units)), DRAWS)
    counts = np.vstack([np.ones(len(units)), draws])  # The first is the data itself.
    totals = [counts @ np.array([side[unit] for unit in units]) for side in sides]
    means = [total[:, 0] / total[:, 1] for total in totals]
    values = np.exp(means) if metric == "perplexity" else np.array(means)
    value, *drawn = values[0] - values[1:].sum(0)
    return Estimate(float(value), *np.percentile(drawn, [50 - CONFIDENCE / 2, 50 + CONFIDENCE / 2]).tolist())


def _sums(records: Records, metric: str) -> dict[Any, np.ndarray]:
    """Each unit's total and count."""
    sums: dict[Any, np.ndarray] = {}
    for record in records:
        if (score := record["scores"].get(metric)) is not None:
            pair = score if metric == "perplexity" else (score, 1)
            sums[record["unit"]] = sums.get(record["unit"], 0) + np.array(pair, float)
    return sums
