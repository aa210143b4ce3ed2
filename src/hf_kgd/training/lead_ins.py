"""Chit-chat replies, cut down to what a grounded speaker can say: a reaction, a lead-in and the fact."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..models.skt.dialogue_rows import Dialogue, Turn
from ..models.skt.replying import HEDGE
from ..models.skt.words import ASKS, ASKS_FOR_MORE, FUNCTION_WORDS
from .faithful_replies import faithful_turns

_FEELINGS = (
    "amazing|awesome|awful|bad|cool|crazy|delicious|exciting|fascinating|fun|good|great|hard|horrible|impressive"
    "|interesting|lovely|neat|nice|rough|sad|scary|terrible|tough|unfortunate|wonderful"
)
# A reaction holds no claim, so "that is true" is none.
_REACTION = re.compile(
    r"\W*(?:(?:oh|ah|wow|well|yes|yeah)\W+)*"
    rf"(that(?:'s| is| sounds| must be)(?: (?:so|too|very|really|pretty|like))* (?:{_FEELINGS})"
    r"|(?:i(?:'m| am) )?(?:so )?sorry to hear that|good for you|good luck|congratulations)\s*[.!,]+\s*",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r".{0,60}?\b(?:(?P<lead_in>i (?:do )?know|i(?:'ve| have)? (?:heard|read))|did you know)(?: that)? ", re.IGNORECASE
)
_FILLER = re.compile(
    r"(?:\W*\b(?:oh|ah|wow|well|yes|yeah|yep|no|and|but|so|also|ok|actually|i think|i believe)\b)*\W*", re.IGNORECASE
)
_CHATS = re.compile(r"\b(?:my|i(?:'ve| (?:agree|bet|know|like|love|think|have|was|do|don't|would)))\b", re.IGNORECASE)
_DOUBT = re.compile(r"\bnot (?:\w+ )?sure\b|\bdon'?t know\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?])\s+")


def turns_with_lead_ins(dialogues: Iterable[Dialogue], min_overlap: float) -> Iterator[Turn]:
    """As `faithful_turns`, but where the speaker also chats, a lead-in stands for the chat that is left out."""
    for dialogue in dialogues:
        if any(_CHATS.search(turn.response or "") for turn in dialogue):
            yield from filter(None, (_led_in(turn, min_overlap) for turn in dialogue))
        else:
            yield from faithful_turns([dialogue], min_overlap)


def _led_in(turn: Turn, min_overlap: float) -> Turn | None:
    """The reply's first faithful sentence, after its reaction to the user."""
    reply = " ".join((turn.response or "").split())
    reaction = _REACTION.match(reply)
    for sentence in _SENTENCE_END.split(reply[reaction.end() :] if reaction else reply):
        own = _LEAD_IN.match(sentence)
        fact = _FILLER.sub("", sentence[own.end() :] if own else sentence, count=1)
        fact = fact.rstrip("?,") if own else fact.rstrip(",")
        kept = next(faithful_turns([(replace(turn, response=fact),)], min_overlap), None)
        if not kept or not kept.knowledge or not kept.response:
            continue
        if not turn.user.strip() or ASKS.search(turn.user) or ASKS_FOR_MORE.search(turn.user):
            lead_in = HEDGE if _DOUBT.search(reply) else ""
        else:
            lead_in = f"{own['lead_in'].capitalize() if own and own['lead_in'] else 'I know'} that"
        text = f"{lead_in} {_mid_sentence(kept.response, turn)}" if lead_in else kept.response
        return replace(kept, response=f"{reaction[1].capitalize()}. {text}" if reaction else text)
    return None


def _mid_sentence(text: str, turn: Turn) -> str:
    """The text with its first word in lower case, unless the pool shows that word only as a name."""
    word = re.split(r"\W", text, maxsplit=1)[0].lower()
    in_lower_case = re.compile(rf"\b{word.removesuffix('s')}s?\b")
    is_common = word in FUNCTION_WORDS or any(in_lower_case.search(candidate.text) for candidate in turn.knowledge)
    return text[0].lower() + text[1:] if is_common and word != "i" else text
