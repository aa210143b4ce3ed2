"""Each system's raw and calibrated mean, aspect by aspect."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError
from .calibration import calibrate
from .reading import Rating, Scale

MAX_SYSTEMS = 1000


class SystemSummary(NamedTuple):
    system: str
    ratings: int
    raw: float
    raw_sd: float | None  # of the scores; one score has none
    calibrated: float
    calibrated_sd: float  # of the posterior

    @property
    def raw_error(self) -> float | None:
        """The standard error of the raw mean."""
        return None if self.raw_sd is None else self.raw_sd / math.sqrt(self.ratings)


class AspectSummary(NamedTuple):
    aspect: str | None
    scale: Scale
    raters: int
    systems: list[SystemSummary]  # the best first


def summarize(ratings: Iterable[Rating]) -> list[AspectSummary]:
    """Each aspect is calibrated alone, so a rater may be kind in one and harsh in another."""
    by_aspect: dict[str | None, list[Rating]] = {}
    for rating in ratings:
        by_aspect.setdefault(rating.aspect, []).append(rating)
    return [_summarize_aspect(group) for group in by_aspect.values()]


def as_records(summaries: Iterable[AspectSummary]) -> list[dict[str, Any]]:
    figures = ("ratings", "raw", "raw_error", "calibrated", "calibrated_sd")
    return [
        {"system": own.system, "aspect": summary.aspect} | {name: getattr(own, name) for name in figures}
        for summary in summaries
        for own in summary.systems
    ]


def _summarize_aspect(ratings: Sequence[Rating]) -> AspectSummary:
    names, systems = _numbered([rating.system for rating in ratings])
    if len(names) > MAX_SYSTEMS:
        raise InputError(f'{len(names):,} systems are over the limit of {MAX_SYSTEMS:,}. Check the column "system".')
    rater_names, raters = _numbered([rating.rater for rating in ratings])
    scale, scores = ratings[0].scale, np.array([rating.score for rating in ratings])
    unit = _unit(scale)
    means, sds = calibrate(systems, raters, (scores - scale.low) / unit, 0, (scale.high - scale.low) / unit)
    found = []
    for number, name in enumerate(names):
        own = scores[systems == number]
        raw = float(own.mean()), float(own.std(ddof=1)) if len(own) > 1 else None
        calibrated = float(scale.low + unit * means[number]), float(unit * sds[number])
        found.append(SystemSummary(name, len(own), *raw, *calibrated))
    found.sort(key=lambda own: -round(own.calibrated, 6))  # Ties stay in the order of their names.
    return AspectSummary(ratings[0].aspect, scale, len(rater_names), found)


def _unit(scale: Scale) -> float:
    """The model's standard deviation of 1 is one point of the paper's scales, which have four and five.

    One point of a hundred would claim that raters nearly agree, so other scales are stretched to four points.
    """
    span = scale.high - scale.low
    return 1 if span == 4 else span / 3


def _numbered(names: Sequence[str]) -> tuple[list[str], np.ndarray]:
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    return list(numbers), np.array([numbers[name] for name in names])
