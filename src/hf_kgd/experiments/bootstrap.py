"""Percentile intervals from drawing whole dialogues, articles or documents, whose items are not independent.

With several training seeds, the uncertainty of their mean is added to each draw.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

DRAWS = 2000
CONFIDENCE = 95
_SEED_DRAWS = 25  # for each draw of units, since the tails that few seeds give are long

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
    return estimate_over_seeds([records], metric, None if minus is None else [minus])


def estimate_over_seeds(
    seeds: Sequence[Records], metric: str, minus: Sequence[Records] | None = None
) -> Estimate | None:
    """As `estimate`, for the mean over seeds. `minus` has the same seeds in the same order."""
    sums = [_sums(records, metric) for records in [*seeds, *(minus or [])]]
    if not sums or not all(sums):
        return None
    units, random = list(sums[0]), np.random.default_rng(0)
    draws = random.multinomial(len(units), np.full(len(units), 1 / len(units)), DRAWS)
    counts = np.vstack([np.ones(len(units)), draws])  # The first is the data itself.
    totals = np.array([counts @ np.array([found[unit] for unit in units]) for found in sums])
    values = totals[..., 0] / totals[..., 1]  # (runs, 1 + DRAWS)
    if metric == "perplexity":
        values = np.exp(values)
    if minus is not None:
        values = values[: len(seeds)] - values[len(seeds) :]
    means = values.mean(0)
    drawn = means[1:] + (_seed_errors(values, random) if len(seeds) > 1 else 0)
    return Estimate(float(means[0]), *np.percentile(drawn, [50 - CONFIDENCE / 2, 50 + CONFIDENCE / 2]).tolist())


def _seed_errors(values: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Draws of how far the mean of these seeds lies from that of all seeds, shaped (_SEED_DRAWS, DRAWS).

    Resampling three seeds would give intervals that are far too narrow. So their variance is drawn as in Student's t,
    less the part that comes from seeds disagreeing on single units, which the draws of units already hold.
    """
    count, shape = len(values), (_SEED_DRAWS, DRAWS)
    variance = (count - 1) * values[:, 0].var(ddof=1) / random.chisquare(count - 1, shape)
    from_units = (values[:, 1:] - values[:, :1]).var(0, ddof=1).mean()
    return np.sqrt(np.maximum(variance - from_units, 0) / count) * random.standard_normal(shape)


def _sums(records: Records, metric: str) -> dict[Any, np.ndarray]:
    """Each unit's total and count."""
    sums: dict[Any, np.ndarray] = {}
    for record in records:
        if (score := record["scores"].get(metric)) is not None:
            pair = score if metric == "perplexity" else (score, 1)
            sums[record["unit"]] = sums.get(record["unit"], 0) + np.array(pair, float)
    return sums
