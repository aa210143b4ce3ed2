"""From a line to the sentence that the reply rests on, or to none."""

import math
from collections.abc import Collection
from typing import NamedTuple

from .evidence import Examiner, Signals
from .index import Entries
from .judging import judge
from .layout import is_marked, is_verdict, list_items
from .lines import Kind, asks_how_to, asks_yes_or_no, kind_of, names_a_subject
from .reading import Span
from .retrieval import Pool
from .thread import Thread

NOT_FOUND = "I can't find that in the documents."
NOTHING_MORE = "That is all I have on this. Ask me about something else."
NOTHING_TO_ADD = "I find nothing on that in the documents. Ask me about something in them."

MIN_DOUBT_TO_DECLINE = 0.35  # "No knowledge" can lead a pool merely because the sentences split their vote.
MIN_COVERAGE, MIN_SIMILARITY = 0.5, 0.35


class Choice(NamedTuple):
    line: str  # as it was searched for
    pool: Pool
    probabilities: dict[int, float]  # by sentence, the best first
    margin: float  # below 0, even the best one will not do
    span: Span | None = None
    excuse: str = NOT_FOUND  # what to say then

    @property
    def confidence(self) -> float:
        """The best sentence's probability, which is halved where the line was all but declined."""
        return max(self.probabilities.values()) / (1 + math.exp(-self.margin))


def choose(examiner: Examiner, line: str, thread: Thread, pool: Pool, ruled_out: Collection[int]) -> Choice:
    kind = kind_of(line)
    if kind is Kind.OVERVIEW:  # A document usually opens by saying what it is about.
        first = examiner.library.entries.document(thread.last or 0).start
        return Choice(line, examiner.library.pool("", last=first), {first: 1.0}, 0.0)
    if kind is not Kind.QUESTION:  # A question may get an old answer.
        ruled_out = {*ruled_out, *_unfit(examiner.library.entries, line, kind, thread, pool)}
    selection = examiner.select(line, thread, pool, ruled_out)
    probabilities = selection.probabilities
    if not probabilities:
        return Choice(line, pool, {}, -1.0, excuse=NOTHING_MORE if kind is Kind.MORE else NOT_FOUND)
    if kind is Kind.MORE and not names_a_subject(line):
        return Choice(line, pool, probabilities, 0.0)

    signals, spans = examiner.examine(selection, thread, kind is Kind.QUESTION)
    if verdict := judge(signals):
        probabilities, margin = verdict
    else:
        margin = max(MIN_DOUBT_TO_DECLINE, *probabilities.values()) - selection.doubt
    best = next(iter(probabilities))
    if kind is Kind.QUESTION:
        entries, opener = examiner.library.entries, best - 1
        if asks_how_to(line) and opener in pool.numbers and is_marked(entries, best) and list_items(entries, opener):
            # A first step is no answer without the rest.
            together = probabilities.pop(best) + probabilities.pop(opener, 0.0)
            return Choice(line, pool, {opener: together} | probabilities, margin)
        span = spans.get(best) or (examiner.read(line, [best]).get(best) if margin >= 0 else None)
        # What answers "Can I park there?" is a whole sentence, unless the reader sees more in a part of it.
        is_whole = span and span.odds < 0 and asks_yes_or_no(line)
        return Choice(line, pool, probabilities, margin, None if is_whole else span)
    leads = {number: _on_subject(signals[number]) for number in probabilities if number in signals}
    best = next((number for number in leads if leads[number] >= 0), best)
    excuse = NOTHING_MORE if kind is Kind.MORE and signals[best]["known"] > MIN_COVERAGE else NOTHING_TO_ADD
    return Choice(line, pool, {best: probabilities[best]} | probabilities, leads[best], excuse=excuse)


def _unfit(entries: Entries, line: str, kind: Kind, thread: Thread, pool: Pool) -> set[int]:
    """What a line that is no question should not hear: old news, a bare "No.", or another document's subject."""
    unfit = {number for number in pool.numbers if is_verdict(entries, number)}
    if thread.last is None or kind is Kind.TOPIC:
        return unfit
    if kind is Kind.REMARK:
        return unfit | {thread.last}
    unfit |= thread.cited
    elsewhere = {number for number in pool.numbers if number not in entries.document(thread.last)}
    has_more = not (unfit | elsewhere).issuperset(pool.numbers)
    return unfit | elsewhere if has_more and not names_a_subject(line) else unfit


def _on_subject(signals: Signals) -> float:
    """A margin for a line that is no question: it needs the sentence's words, or its meaning."""
    return max(signals["about"] - MIN_COVERAGE, signals.get("similarity", 0.0) - MIN_SIMILARITY)
