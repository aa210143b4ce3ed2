"""What a grounded speaker can say in place of a chit-chat reply: a lead-in, and the part of the source that it used.

A small generator that imitates people's loose paraphrases learns to misstate its source.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..models.skt.dialogue_rows import NO_KNOWLEDGE, Dialogue, Turn
from ..models.skt.replying import HEDGE
from ..models.skt.words import ASKS, ASKS_FOR_MORE, FUNCTION_WORDS, stems
from .faithful_replies import faithful_turns, restate

MIN_WORDS = 10

_CHATS = re.compile(r"\b(?:my|i(?:'ve|'m not| (?:agree|bet|know|like|love|think|have|was|do|don't)))\b", re.IGNORECASE)
_DOUBTS = re.compile(r"\bnot (?:\w+ )?sure\b|\b(?:don'?t|do not) know\b|^\W*(?:no|i)\b", re.IGNORECASE)
_ACKNOWLEDGES = re.compile(r"\W*(?:yes|yea|yep|wow|oh|that|cool|nice|interesting|i see|i did ?n.t know)", re.IGNORECASE)
_OF_ONESELF = re.compile(r"\b(?:i|my|me)\b", re.IGNORECASE)
_OF_LISTENER = re.compile(r"\byour?\b", re.IGNORECASE)
_REQUESTS = re.compile(r"\btell me\b|\b(?:know|talk|hear|learn|curious)\b.* about\b", re.IGNORECASE)
# What follows these adds to the claim, and does not limit it. "And" before a noun may only end a list.
_ADDITION = re.compile(r";|,? (?=such as|including)|, (?=wh(?:ich|ile|ere)|with |and (?:is|are|was|has|it|they)\b)")
_LINK = re.compile(r"^(?:However|Also|Thus|Therefore|Additionally|Moreover|Furthermore|In addition), ")


def turns_with_lead_ins(dialogues: Iterable[Dialogue], min_overlap: float) -> Iterator[Turn]:
    """As `faithful_turns`, but a speaker who chats anywhere in a dialogue has all replies rewritten."""
    for dialogue in dialogues:
        if not any(_CHATS.search(turn.response or "") for turn in dialogue):
            yield from faithful_turns([dialogue], min_overlap)
            continue
        for turn in dialogue:
            if turn.labels and turn.labels[0] != NO_KNOWLEDGE and (fact := _fact(turn)):
                lead_in = _lead_in(turn)
                reply = f"{lead_in} {_mid_sentence(fact, turn)}" if lead_in else fact[0].upper() + fact[1:]
                yield replace(turn.narrowed_to(turn.labels[0]), response=reply)


def _fact(turn: Turn) -> str:
    """The source without asides, up to the first addition that neither speaker drew on."""
    text = _LINK.sub("", restate(" ".join(turn.knowledge[turn.labels[0]].text.split()), ""))
    said = set(stems(f"{turn.user} {turn.response}"))
    for addition in _ADDITION.finditer(text):
        kept, rest = text[: addition.start()], text[addition.end() :]
        if len(kept.split()) >= MIN_WORDS and len(said.intersection(stems(rest)).difference(stems(kept))) < 2:
            return f"{kept}."
    return text


def _lead_in(turn: Turn) -> str:
    line = turn.user
    if not line.strip() or ASKS_FOR_MORE.search(line) or _REQUESTS.search(line):
        return ""
    if ASKS.search(line):
        return HEDGE if _OF_LISTENER.search(line) and _DOUBTS.search(turn.response or "") else ""
    if _ACKNOWLEDGES.match(line):
        return "I also know that"
    return "I know that" if _OF_ONESELF.search(line) else "I have read that"


def _mid_sentence(text: str, turn: Turn) -> str:
    """The text with its first word in lower case, unless it is an acronym or the pool shows it only as a name."""
    word = re.split(r"\W", text, maxsplit=1)[0].lower()
    in_lower_case = re.compile(rf"\b{word.removesuffix('s')}s?\b")
    is_common = word in FUNCTION_WORDS or any(in_lower_case.search(candidate.text) for candidate in turn.knowledge)
    return text[0].lower() + text[1:] if is_common and word != "i" and not text[1:2].isupper() else text
