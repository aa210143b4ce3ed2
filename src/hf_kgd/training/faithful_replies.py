"""The replies that a grounded generator should learn from: those that say what their source says."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..models.skt.dialogue_rows import NO_KNOWLEDGE, Dialogue, Turn
from ..models.skt.words import ASKS, stems, unsupported

_OWN_LIFE = re.compile(
    r"\b(?:my|me|mine|we|our|i(?! (?:do |also )?(?:know|think|believe|heard|read)\b))\b", re.IGNORECASE
)
_VERDICT = re.compile(r"^\W*(?:yes|yeah|yea|yep|yup|no|nope)\b(?: (?:it|they|you) \w+(?=[,.!]))?\W+", re.IGNORECASE)


def faithful_turns(dialogues: Iterable[Dialogue], min_overlap: float) -> Iterator[Turn]:
    """Turns narrowed to the gold that their reply follows best, if `min_overlap` of the reply's words are in it.

    Left out are replies that invent a name, a number or a life, and those that only ask back. A leading yes or no is
    dropped, because a small model guesses it.
    """
    for turn in (turn for dialogue in dialogues for turn in dialogue if turn.labels):
        reply = re.sub(r" (?=[,.:;!?](?: |$))", "", " ".join((turn.response or "").split()))
        if set(turn.labels) == {NO_KNOWLEDGE}:
            if len(stems(reply)) <= 4 and not unsupported(reply, [turn.user]) and not ASKS.search(turn.user):
                yield turn.narrowed_to(NO_KNOWLEDGE)
            continue
        reply = _VERDICT.sub("", reply)
        reply, words = reply[:1].upper() + reply[1:], set(stems(reply))
        golds = [label for label in turn.labels if label != NO_KNOWLEDGE]
        shared, label = max((len(words.intersection(stems(turn.knowledge[gold].text))), gold) for gold in golds)
        is_grounded = shared >= max(3, min_overlap * len(words))
        invents = _OWN_LIFE.search(reply) or unsupported(reply, [*turn.knowledge[label], turn.user])
        if is_grounded and not invents and not reply.endswith("?"):
            yield replace(turn.narrowed_to(label), response=reply + "." * reply[-1].isalnum())


def restate(sentence: str, answer: str) -> str:
    """The sentence without its asides, as far as the end of the clause that holds the answer.

    >>> restate("The lamp (made of brass) was first lit by its keeper in 1889, after years of delay.", "1889")
    'The lamp was first lit by its keeper in 1889.'
    """
    text = re.sub(
        r" ?(?:\([^()]*\)|\[[^\]]*\])", lambda aside: aside.group() * bool(answer and answer in aside.group()), sentence
    )
    if not answer or answer not in text:
        return text
    clause_end = re.compile(r";|, (?=and|but|wh|after|although|though|with)")
    found = clause_end.search(text, max(text.index(answer) + len(answer), 40))
    return f"{text[: found.start()]}." if found else text
