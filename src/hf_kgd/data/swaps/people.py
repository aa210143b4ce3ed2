"""The names of people: their parts, their genders, and whether a name is a given name or a surname."""

from collections.abc import Container, Iterator, Sequence

import regex

from .english import FEMALE, FUNCTION_WORDS, GIVEN_NAMES, HEADS, MALE, MONTHS, UNSWAPPABLE_NAMES
from .names import BEFORE_A_PERSON, SLOT, Kind, Mention, Name
from .places import PLACES
from .sample import word_before

GIVEN_NAME, MONARCH = "given name", "monarch"

_PRONOUN_REACH = 300  # characters
_PERSON_WORD = regex.compile(r"\p{Lu}(?:['\u2019]\p{Lu})?\p{Ll}[\p{L}\p{M}-]*(?<!-)")
_STAYS_WITH_PERSON = regex.compile(r"(?:\p{Lu}\.)+|[IVX]+|[JS]r\.?")
_PRONOUN = regex.compile(r"(?i)\b(?:he|him|his|himself|she|her|hers|herself)\b")
_NO_NAMES = FUNCTION_WORDS | HEADS | BEFORE_A_PERSON | UNSWAPPABLE_NAMES


def person(text: str, type_: str) -> Name | None:
    """
    >>> person("Sir Ludwig J. van Voss", "person")[1:4]
    (Kind(type='person', frame=('*', 'van', '*'), form=''), ('Ludwig', 'Voss'), 'male')
    """
    words = text.split()
    while words and words[0].lower().rstrip(".") in BEFORE_A_PERSON:
        words.pop(0)
    named = [word for word in words if not _STAYS_WITH_PERSON.fullmatch(word)]
    parts = tuple(filter(_PERSON_WORD.fullmatch, named))
    frame = tuple(SLOT if word in parts else word for word in named)
    if not 0 < len(parts) == len(set(parts)) <= 3 or not all(word == SLOT or word.islower() for word in frame):
        return None
    if "the" in frame or any(part.lower() in _NO_NAMES or part in PLACES or part in MONTHS for part in parts):
        return None
    is_given_name = parts[0] == words[0] and parts[0] in GIVEN_NAMES
    form = GIVEN_NAME if is_given_name and len(parts) == 1 else ""
    if words[-1].strip("IVX") == "":
        if not form:  # "Henry VIII" can become "Louis VIII", but "Mehmed II" cannot.
            return None
        form = MONARCH
    kind = Kind(type_, frame, form)
    return Name(" ".join(words), kind, parts, GIVEN_NAMES[parts[0]] if is_given_name else "")


def has_surname(name: Name) -> bool:
    """Whether it is known to be a given name and then a surname, as "Mao Zedong" and "Lady Gaga" are not."""
    return len(name.parts) > 1 and name.parts[0] in GIVEN_NAMES and name.parts[-1] not in GIVEN_NAMES


def is_surname(name: Name) -> bool:
    return len(name.parts) == 1 and not name.kind.form


def with_surname_of(name: Name, other: Name) -> Name:
    parts = (*name.parts[:-1], other.parts[-1])
    return name._replace(text=" ".join(parts), parts=parts)


def short_forms(name: Name, common_words: Container[str]) -> Iterator[Name]:
    """The given name and the surname, which can replace those that stand alone."""
    if has_surname(name) and len(name.parts) == len(name.kind.frame):
        for part, form in (name.parts[0], GIVEN_NAME), (name.parts[-1], ""):
            if part.lower() not in common_words:
                yield Name(part, Kind(name.kind.type, (SLOT,), form), (part,), name.gender)


def genders_by_word(context: str, mentions: Sequence[Mention]) -> dict[str, set[str]]:
    """For each word of a person's name, the genders of its title and of the next pronoun before another person."""
    people = sorted(mention for mention in mentions if mention.is_person)
    votes: dict[str, set[str]] = {}
    for (start, end, *_), next_start in zip(people, [*(p.start for p in people[1:]), len(context)], strict=False):
        words = context[start:end].split()
        pronoun = _PRONOUN.search(context, end, min(next_start, end + _PRONOUN_REACH))
        cues = [cue.lower() for cue in (word_before(context, start), *words[:1], pronoun.group() if pronoun else "")]
        genders = {gender for cue in cues for gender, own in (("male", MALE), ("female", FEMALE)) if cue in own}
        for word in words:
            votes.setdefault(word, set()).update(genders)
    return votes
