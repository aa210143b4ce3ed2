"""The names of a paragraph, and which of them can replace which."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import regex

from .english import CITIES, FEMALE, FUNCTION_WORDS, HEADS, MALE, REGIONS, STATES, TITLES, UNSWAPPABLE_NAMES
from .sample import word_after, word_before

PERSON, PLACE, ORGANISATION, OTHER = "person", "place", "organisation", "other name"
BEFORE_A_PERSON = TITLES | MALE | FEMALE

_SLOT = "*"
_MAX_WORDS = 7
_PRONOUN_REACH = 300  # characters
_PERSON_WORD = regex.compile(r"\p{Lu}(?:['\u2019]\p{Lu})?\p{Ll}[\p{L}\p{M}-]*(?<!-)")
_STAYS_WITH_PERSON = regex.compile(r"(?:\p{Lu}\.)+|[IVX]+|[JS]r\.?")
_NAME_WORD = regex.compile(r"\p{Lu}[\p{L}\p{M}'\u2019&-]*\p{L}\p{M}*|St\.|&|of|the|and|for|de")
_PRONOUN = regex.compile(r"(?i)\b(?:he|him|his|himself|she|her|hers|herself)\b")
_REGION = regex.compile(r"\b\L<regions>\b", regions=REGIONS)
_PHRASE_END = regex.compile(r"\s?[,.;:)]|['\u2019]s|\Z")


class Mention(NamedTuple):
    """A name's span and type, from the NER model or the knowledge base."""

    start: int
    end: int
    type: str
    is_person: bool


class Kind(NamedTuple):
    """Names of one kind fit the same sentences."""

    type: str
    frame: tuple[str, ...]  # the words that stay, with a "*" for each part that is swapped
    form: str = ""  # what else the grammar around it depends on


class Name(NamedTuple):
    text: str
    kind: Kind
    parts: tuple[str, ...]  # Each is also a short form, as "Lovelace" is of "Ada Lovelace".
    gender: str | None = None  # of a person: "male", "female" or ""

    @property
    def shape(self) -> str:
        """What a replacement should share with it if one can, besides its kind.

        >>> [Name(text, Kind("place", ("*",)), (text,)).shape for text in ("Lima", "Peru", "Tarn", "Tarn Hills")]
        ['city', 'region', 'one word', 'with a head']
        """
        part = self.parts[0]
        if part in CITIES or part in REGIONS:
            return "city" if part in CITIES else "region"
        if not HEADS.isdisjoint(part.lower().split()):
            return "with a head"
        if part.isupper():
            return "acronym"
        return ("several words" if " " in part else "one word") + " in -s" * part.endswith("s")


def swappable_names(context: str, mentions: Sequence[Mention]) -> list[Name]:
    """The names that are safe to swap, the longest first."""
    by_text: dict[str, list[Mention]] = {}
    for mention in mentions:
        by_text.setdefault(context[mention.start : mention.end], []).append(mention)
    pronouns = _pronouns_after_people(context, mentions)
    names: list[Name] = []
    short_forms: set[str] = set()
    for text, own in sorted(by_text.items(), key=lambda item: -len(item[0])):
        first = own[0]
        is_whole = any(stands_alone(context, start, end, (), first.is_person) for start, end, *_ in own)
        if not is_whole or len({mention.type for mention in own}) > 1 or text in short_forms:
            continue
        if text.lower() in UNSWAPPABLE_NAMES:
            continue
        if first.is_person:
            name = person(text, first.type)
            if name and not short_forms.issuperset(name.parts):
                votes = sum((pronouns.get(part, Counter()) for part in name.parts), Counter[str]())
                names.append(name._replace(gender=next(iter(votes)) if len(votes) == 1 else ""))
                short_forms.update(name.parts)
        else:
            names += non_person_names(text, first.type, _takes_article(context, own))
    return names


def stands_alone(text: str, start: int, end: int, own_words: Iterable[str], is_person: bool) -> bool:
    """Whether the span is a whole name, and not part of a longer one, as "York" is of "New York Times"."""
    before, after = word_before(text, start), word_after(text, end)
    if text[start - 1 : start].isalpha() and text[start - 1].isascii():
        return False
    if text[start - 1 : start] == "-" or (text[end : end + 1] == "-" and after[:1].isupper()):
        return False
    own = {word.strip(".").lower() for word in own_words}
    may_precede = before.lower() in FUNCTION_WORDS or (is_person and before.lower() in BEFORE_A_PERSON)
    return all(not word[:1].isupper() or word.lower() in own for word in ("" if may_precede else before, after))


def person(text: str, type_: str) -> Name | None:
    """
    >>> person("Sir Ludwig J. van Voss", "person")[1:3]
    (Kind(type='person', frame=('*', 'van', '*'), form=''), ('Ludwig', 'Voss'))
    """
    words = text.split()
    while words and words[0].lower().rstrip(".") in BEFORE_A_PERSON:
        words.pop(0)
    named = [word for word in words if not _STAYS_WITH_PERSON.fullmatch(word)]
    parts = tuple(filter(_PERSON_WORD.fullmatch, named))
    frame = tuple(_SLOT if word in parts else word for word in named)
    if not 0 < len(parts) == len(set(parts)) <= 3 or not all(word == _SLOT or word.islower() for word in frame):
        return None
    if any(part.lower() in FUNCTION_WORDS or part.lower() in HEADS or part in REGIONS for part in parts):
        return None
    is_monarch = words[-1].strip("IVX") == ""
    return Name(" ".join(words), Kind(type_, frame, "monarch" * is_monarch), parts, "")


def non_person_names(text: str, type_: str, article: bool | None) -> Iterator[Name]:
    """The ways to swap a name that is not a person's, the best first. `article` is None if unknown.

    >>> [name[1:3] for name in non_person_names("University of San Marcos", "organisation", True)]
    [(Kind(type='organisation', frame=('University', 'of', '*'), form='the'), ('San Marcos',))]
    """
    is_coarse = type_ in (PLACE, ORGANISATION, OTHER)  # as a NER model's types are, and a knowledge base's are not
    if region := REGIONS.get(text):
        if region.type in ("country", "continent"):
            yield Name(text, Kind(region.type if is_coarse else type_, (_SLOT,), "the" * region.article), (text,))
        elif ending := regex.search(r"(an|i)$|(?:sh|ch|ese)$", text):  # "a German", but "the French"
            yield Name(text, Kind(region.type, (_SLOT,), "noun" if ending[1] else "plural"), (text,))
        return
    if text in STATES and is_coarse:
        yield Name(text, Kind("state", (_SLOT,)), (text,))
        return
    words = text.split(" ")
    if len(words) > _MAX_WORDS or not all(map(_NAME_WORD.fullmatch, words)) or words[0].lower() in FUNCTION_WORDS:
        return
    runs = [(stays, list(run)) for stays, run in groupby(words, lambda word: word.lower() in HEADS or word.islower())]
    parts = tuple(" ".join(run) for stays, run in runs if not stays)
    has_head = any(word.lower() in HEADS for word in words)
    if _REGION.search(text):  # In "Bank of England", "England" is another entity.
        return
    if "and" in words and is_coarse:  # A NER model often joins two names.
        return
    if has_head and len(parts) == 1 and parts[0].lower() not in UNSWAPPABLE_NAMES:
        frame = tuple(word for stays, run in runs for word in (run if stays else [_SLOT]))
        yield Name(text, Kind(type_, frame, "the" if article and is_coarse else ""), parts)
    if parts and article is not None and not (is_coarse and (has_head or type_ == OTHER)):
        forms = {"the": article, "plural": article and text.endswith("s"), "acronym": text.isupper()}
        yield Name(text, Kind(type_, (_SLOT,), " ".join(form for form, holds in forms.items() if holds)), (text,))


def gender_of_pronouns(text: str) -> str | None:
    """
    >>> gender_of_pronouns("She lost her way."), gender_of_pronouns("She met him.")
    ('female', None)
    """
    genders = {"male" if pronoun.lower() in MALE else "female" for pronoun in _PRONOUN.findall(text)}
    return genders.pop() if len(genders) == 1 else None


def _takes_article(context: str, mentions: Sequence[Mention]) -> bool | None:
    """From the mentions that end their phrase: "the Paris region" says nothing about "Paris"."""
    votes = set()
    for start, end, *_ in mentions:
        before = word_before(context, start).lower()
        ends_phrase = _PHRASE_END.match(context, end) or word_after(context, end) in FUNCTION_WORDS
        if before == "the" and ends_phrase:
            votes.add(True)
        elif before not in ("the", "a", "an") and (not before or before in FUNCTION_WORDS or ends_phrase):
            votes.add(False)
    return votes.pop() if len(votes) == 1 else None


def _pronouns_after_people(context: str, mentions: Sequence[Mention]) -> dict[str, Counter[str]]:
    """For each word of a person's name, the genders of its title and of the next pronoun before another person."""
    people = sorted(mention for mention in mentions if mention.is_person)
    votes: dict[str, Counter[str]] = {}
    for (start, end, *_), next_start in zip(people, [*(p.start for p in people[1:]), len(context)], strict=False):
        words = context[start:end].split()
        pronoun = _PRONOUN.search(context, end, min(next_start, end + _PRONOUN_REACH))
        cues = [cue.lower() for cue in (word_before(context, start), *words[:1], pronoun.group() if pronoun else "")]
        genders = [gender for cue in cues for gender, own in (("male", MALE), ("female", FEMALE)) if cue in own]
        for word in words:
            votes.setdefault(word, Counter()).update(genders)
    return votes
