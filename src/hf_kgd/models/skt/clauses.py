"""Making a source the second half of a sentence."""

import re
from collections.abc import Sequence

from .dialogue_rows import Candidate, Turn
from .faithfulness import OPENS_WITH_SUBJECT
from .words import is_statement

_OPENS_WITH_NOUN = re.compile(
    r"[A-Z][a-z]+(?<![sui])s(?<!wards|times|sides)(?<!haps) "  # a plural
    r"|[\w-]+(?: [A-Z][\w-]*)*(?: \([^()]*\))? (?:is|are|was|were|has|have|had|must|(?:can|may|will) be)\b"
)
_OPENING_PHRASE = re.compile(r"(?:In|On|At|By|For|From|With|If|When|While|After|Before|During|Since|Although) [^,]+, ")
_CONDITION = re.compile(r"(?:If|Unless|When|Once|As long as|Provided) .*,\s*")
_EARLY_COMMA = re.compile(r"(?:[^\s,]+ ){0,3}[^\s,]+, ")


def takes_lead_in(fact: str) -> bool:
    """Whether a text can follow "I know that", as no order, question or fragment can.

    Almost any word can be the verb that opens an order, so the text must show that it opens with a subject.

    >>> [takes_lead_in(text) for text in ("Lime is sour.", "If so, it is sour.", "Add lime.", "If so, add lime.")]
    [True, True, False, False]
    """
    phrase = _OPENING_PHRASE.match(fact)
    clauses = [fact[phrase.end() :] if phrase else fact]
    if not phrase and (comma := _EARLY_COMMA.match(fact)):  # "Every morning, water it" only seems to have a subject.
        clauses.append(fact[comma.end() :])
    return is_statement(fact) and all(OPENS_WITH_SUBJECT.match(c) or _OPENS_WITH_NOUN.match(c) for c in clauses)


def mid_sentence(fact: str, turn: Turn) -> str:
    """The fact with its first word in lower case, if the turn shows that this word is no name, acronym or code."""
    lowered = fact[:1].lower() + fact[1:]
    if OPENS_WITH_SUBJECT.match(fact) or _OPENING_PHRASE.match(fact):
        return lowered
    if not (word := re.match(r"[A-Z][a-z]+(?=[ ,])", fact)):
        return fact
    in_lower_case = re.compile(rf"(?<!\S){word.group().lower().removesuffix('s')}s?\b")
    as_name = re.compile(rf"[a-z,] {word.group()}\b")
    texts = [candidate.text for candidate in turn.knowledge]
    # Users type names in lower case too, so in their line only a plural counts.
    is_common = any(map(in_lower_case.search, texts)) or f"{word.group().lower()}s" in re.findall(r"\w+", turn.user)
    return lowered if is_common and not any(map(as_name.search, texts)) else fact


def with_condition(pool: Sequence[Candidate], index: int) -> str:
    """A candidate's text, after its condition if the pool holds the two halves of one sentence apart.

    >>> with_condition([Candidate("", "If you are abroad,"), Candidate("", "you cannot renew.")], 1)
    'If you are abroad, you cannot renew.'
    """
    title, text = pool[index]
    if index and pool[index - 1].title == title and _CONDITION.fullmatch(pool[index - 1].text):
        return f"{pool[index - 1].text.rstrip()} {text.lstrip()}"
    return text
