"""GNR's search over a few sentences."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from ..models.gnr.pipeline_gnr import GNRPipeline
from .index import Entries

_SPANS = 24
_LEAST = 1e-4  # stands for the probability of what fell off the beam


class Span(NamedTuple):
    """The best answer within one sentence, at offsets of its `plain` text."""

    start: int
    end: int
    share: float  # the log of the sentence's share of all the spans' probability
    odds: float  # the log-odds of this span against "no answer"


NO_SPAN = Span(0, 0, math.log(_LEAST), math.log(_LEAST))


def read(reader: GNRPipeline, question: str, entries: Entries, numbers: Iterable[int]) -> dict[int, Span]:
    """The sentences are read as one text under their headings, so that their spans compete."""
    order, context, starts = sorted(numbers), "", []
    for number in order:
        entry = entries[number]
        if number - 1 in order and entry.section != number:
            context += " "
        else:
            context += f"\n\n{entry.sentence.headings[-1][:100]}: " if entry.sentence.headings else "\n\n"
        starts.append(len(context))
        context += entry.sentence.plain + "." * entry.sentence.plain[-1].isalnum()  # so that a list's items end
    abstains = reader.model.config.can_abstain
    found = reader(question=question, context=context, top_k=_SPANS, handle_impossible_answer=abstains)
    spans = [span for span in found if span["answer"]]
    nothing = next((span["score"] for span in found if not span["answer"]), 0.0)
    total = sum(span["score"] for span in spans) or 1.0

    inside: dict[int, list[tuple[int, int, float]]] = {}
    for span in spans:
        place = bisect_right(starts, span["end"] - 1) - 1
        plain = entries[order[place]].sentence.plain
        start, end = max(span["start"] - starts[place], 0), min(span["end"] - starts[place], len(plain))
        if place >= 0 and any(map(str.isalnum, plain[start:end])):
            inside.setdefault(order[place], []).append((start, end, span["score"]))
    best = {}
    for number, own in inside.items():
        (start, end, score), share = own[0], sum(score for *_, score in own) / total
        odds = min(max(score / max(nothing, 1e-30), _LEAST), 1 / _LEAST)
        best[number] = Span(start, end, math.log(max(share, _LEAST)), math.log(odds))
    return best
