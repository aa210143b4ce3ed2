"""A name, and the kind of names that can replace it."""

from collections.abc import Iterable
from typing import NamedTuple

import regex

from .english import FEMALE, FUNCTION_WORDS, MALE, PARTICLES, TITLES
from .sample import word_after, word_before

PERSON, PLACE, ORGANISATION, OTHER = "person", "place", "organisation", "other name"
BEFORE_A_PERSON = TITLES | MALE | FEMALE
SLOT = "*"

_JOINED_BEFORE = regex.compile(r"(?<=\p{Lu}\p{L}+ (?:\L<particles>|&) |\p{L}[-/])", particles=PARTICLES)
_JOINED_AFTER = regex.compile(r"(?: (?:\L<particles>|the|&) |[-/])\p{Lu}", particles=PARTICLES)


class Mention(NamedTuple):
    """A name's span and type, from the NER model or the knowledge base."""

    start: int
    end: int
    type: str
    is_person: bool
    is_local: bool = False  # a place, or something that belongs to one, as a battle or a political party does
    is_own: bool = False  # a user's own entity, whose class says all that its replacement needs


class Kind(NamedTuple):
    """Names of one kind fit the same sentences."""

    type: str
    frame: tuple[str, ...]  # the words that stay, with a "*" for each part that is swapped
    form: str = ""  # what else the sentence depends on: an article, or a finer type


class Name(NamedTuple):
    text: str
    kind: Kind
    parts: tuple[str, ...]  # Each is also a short form, as "Lovelace" is of "Ada Lovelace".
    gender: str | None = None  # of a person: "male", "female" or ""
    is_local: bool = False
    is_own: bool = False

    @property
    def is_person(self) -> bool:
        return self.gender is not None


def stands_alone(text: str, start: int, end: int, own_words: Iterable[str], is_person: bool) -> bool:
    """Whether the span is a whole name, and not part of a longer one, as "York" is of "New York Times"."""
    before, after = word_before(text, start), word_after(text, end)
    if text[start - 1 : start].isalpha() and text[start - 1].isascii():
        return False
    own = {word.strip(".").lower() for word in own_words}
    if (_JOINED_BEFORE.match(text, start) and before not in own) or (
        _JOINED_AFTER.match(text, end) and after not in own
    ):
        return False
    may_precede = before.lower() in FUNCTION_WORDS or (is_person and before.lower() in BEFORE_A_PERSON)
    return all(not word[:1].isupper() or word.lower() in own for word in ("" if may_precede else before, after))
