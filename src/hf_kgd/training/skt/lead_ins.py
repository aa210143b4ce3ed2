"""What a grounded speaker can say in place of a chit-chat reply: a lead-in, and the source that it used.

A small generator that imitates people's loose paraphrases learns to misstate its source.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...models.skt.clauses import mid_sentence, takes_lead_in
from ...models.skt.dialogue_rows import NO_KNOWLEDGE, Dialogue, Turn
from ...models.skt.faithfulness import tidy
from ...models.skt.replying import HEDGE, NO_ANSWER
from ...models.skt.words import ASKS, ASKS_FOR_MORE
from .faithful_replies import faithful_turns

_CHATS = re.compile(r"\b(?:my|i(?:'ve|'m not| (?:agree|bet|know|like|love|think|have|was|do|don't)))\b", re.IGNORECASE)
# An assistant says these too.
_DECLINES = re.compile(rf"{re.escape(NO_ANSWER)}|\bI (?:don'?t|do not) know(?=[.!]|$)", re.IGNORECASE)
_DOUBTS = re.compile(r"\bnot (?:\w+ )?sure\b|\b(?:don'?t|do not) know\b|^\W*(?:no|i)\b", re.IGNORECASE)
_ACKNOWLEDGES = re.compile(r"\W*(?:yes|yea|yep|wow|oh|that|cool|nice|interesting|i see|i did ?n.t know)", re.IGNORECASE)
_OF_ONESELF = re.compile(r"\b(?:i|my|me)\b", re.IGNORECASE)
_OF_LISTENER = re.compile(r"\byour?\b", re.IGNORECASE)
_REQUESTS = re.compile(r"\btell me\b|\b(?:know|talk|hear|learn|curious)\b.* about\b", re.IGNORECASE)


def turns_with_lead_ins(dialogues: Iterable[Dialogue], min_overlap: float) -> Iterator[Turn]:
    """As `faithful_turns`, but a speaker who chats anywhere in a dialogue has all replies rewritten."""
    for dialogue in dialogues:
        if not any(_CHATS.search(_DECLINES.sub("", turn.response or "")) for turn in dialogue):
            yield from faithful_turns([dialogue], min_overlap)
            continue
        for turn in dialogue:
            if turn.labels and turn.labels[0] != NO_KNOWLEDGE and (fact := tidy(turn.knowledge[turn.labels[0]].text)):
                yield replace(turn.narrowed_to(turn.labels[0]), response=_reply(fact, turn))


def _reply(fact: str, turn: Turn) -> str:
    lead_in = _lead_in(turn)
    # The pipeline forces the hedge on any source, so the generator must learn to go on from it with any.
    return f"{lead_in} {mid_sentence(fact, turn)}" if lead_in == HEDGE or (lead_in and takes_lead_in(fact)) else fact


def _lead_in(turn: Turn) -> str:
    line = turn.user
    if not line.strip() or ASKS_FOR_MORE.search(line) or _REQUESTS.search(line):
        return ""
    if ASKS.search(line):
        return HEDGE if _OF_LISTENER.search(line) and _DOUBTS.search(turn.response or "") else ""
    if _ACKNOWLEDGES.match(line):
        return "I also know that"
    return "I know that" if _OF_ONESELF.search(line) else "I have read that"
