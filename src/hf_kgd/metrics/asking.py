"""An assistant's retrieval accuracy, abstention and calibration."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..data.asking import AskedTurn

LONGEST_PASSAGE, LONGEST_SOURCE = 1000, 700  # A longer citation would overlap the evidence merely by its size.


class Judgement(NamedTuple):
    answerable: bool
    asserted: bool
    found: bool
    found_in_3: bool
    sentence: bool
    exact: bool | None  # `None` if the turn has no answers to compare with
    confidence: float | None  # `None` for chat


class Bin(NamedTuple):
    low: float
    high: float
    turns: int
    confidence: float
    found: float


def judge(turn: AskedTurn, reply: Mapping[str, Any]) -> Judgement:
    def holds(citation: Mapping[str, Any], longest: int) -> bool:
        start, end = citation["start"], citation["end"]
        return end - start <= longest and turn.overlaps_evidence(citation["path"], start, end)

    found = [holds(passage, LONGEST_PASSAGE) for passage in reply["passages"][:3]]
    sentence = any(holds(source, LONGEST_SOURCE) for source in reply["sources"][:1])
    given = reply["answer"] and _without_dollar_sign(reply["answer"]["text"])
    exact = sentence and given in map(_without_dollar_sign, turn.answers) if turn.evidence and turn.answers else None
    confidence = None if reply["status"] == "chat" else reply["confidence"]
    return Judgement(
        bool(turn.evidence), bool(reply["sources"]), any(found[:1]), any(found), sentence, exact, confidence
    )


def asking_metrics(judgements: Sequence[Judgement]) -> dict[str, float]:
    """Percentages. One that has no turns to count is left out."""
    answerable = [own for own in judgements if own.answerable]
    outcomes = {
        "found": [own.found for own in answerable],
        "found_in_3": [own.found_in_3 for own in answerable],
        "answered": [own.asserted and own.found for own in answerable],
        "sentence": [own.sentence for own in answerable],
        "exact": [own.exact for own in answerable if own.exact is not None],
        "declined": [not own.asserted for own in judgements if not own.answerable],
        "trust": [own.found for own in judgements if own.asserted],
    }
    metrics = {name: 100 * sum(own) / len(own) for name, own in outcomes.items() if own}
    if bins := calibration_bins(judgements):
        gaps, sizes = [abs(own.confidence - own.found) for own in bins], [own.turns for own in bins]
        metrics["calibration_error"] = float(np.average(gaps, weights=sizes))
    return metrics | {"turns": len(judgements), "unanswerable": len(judgements) - len(answerable)}


def calibration_bins(judgements: Sequence[Judgement], count: int = 5) -> list[Bin]:
    """For each range of confidence that has turns, their mean confidence and the share of them that were found."""
    ranges: dict[int, list[tuple[float, bool]]] = {}
    for own in judgements:
        if own.confidence is not None:
            ranges.setdefault(min(int(own.confidence * count), count - 1), []).append((own.confidence, own.found))
    return [
        Bin(number / count, (number + 1) / count, len(pairs), *(100 * np.mean(pairs, axis=0)).tolist())
        for number, pairs in sorted(ranges.items())
    ]


def _without_dollar_sign(answer: str) -> str:
    return answer.replace("$", "").strip()
