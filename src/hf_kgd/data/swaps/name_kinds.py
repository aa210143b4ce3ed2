"""The names of a paragraph whose kind is known well enough to replace them.

"Organisation" and "place" are too coarse: a club would become a film studio, and a mountain range a city.
"""

from collections.abc import Container, Iterator, Sequence
from itertools import groupby

import regex

from .english import CATEGORIES, FUNCTION_WORDS, HEADS, LOCAL_HEADS, UNSWAPPABLE_NAMES
from .names import ORGANISATION, OTHER, PLACE, SLOT, Kind, Mention, Name, stands_alone
from .people import genders_by_word, person
from .places import CITY, KNOWN_PLACE, PLACES, STATE
from .sample import word_after, word_before

_MAX_WORDS = 7
_NAME_WORD = regex.compile(r"\p{Lu}[\p{L}\p{M}'\u2019&-]*\p{L}\p{M}*|St\.|&|of|the|and|for|de")
_PHRASE_END = regex.compile(r"\s?[,.;:)]|['\u2019]s|\Z")
_CATEGORY_BEFORE = regex.compile(
    r"(?<=\b(\L<categories>) (?:(?<=(?:city|island|province|suburb|town|village) )of )?)", categories=CATEGORIES
)
# The endings of ordinary words, as in "National Museum" and "Education Act".
_DESCRIPTIVE = regex.compile(r"..(?:al|ic|ive|ern|[st]ion|ity|ment|[aeo]ry|ing|ed|[ae]nce|ure|ian|ist|ogy|[^s]s)$")


def swappable_names(context: str, mentions: Sequence[Mention], common_words: Container[str] = ()) -> list[Name]:
    """The longest first. `common_words` are those that the source also writes in lower case."""
    by_text: dict[str, list[Mention]] = {}
    for mention in mentions:
        by_text.setdefault(context[mention.start : mention.end], []).append(mention)
    genders = genders_by_word(context, mentions)
    names: list[Name] = []
    short_forms: set[str] = set()
    for text, uses in sorted(by_text.items(), key=lambda item: -len(item[0])):
        first = uses[0]
        is_whole = any(stands_alone(context, start, end, (), first.is_person) for start, end, *_ in uses)
        if not is_whole or len({mention.type for mention in uses}) > 1 or text in short_forms:
            continue
        if text.lower() in UNSWAPPABLE_NAMES or (text.lower() in common_words and text not in PLACES):
            continue
        if not first.is_person:
            article = _takes_article(context, uses)
            if first.is_own:
                found = own_names(text, first.type, article)
            else:
                found = non_person_names(text, first.type, article, common_words, _category(context, uses))
            names += [name if _has_head(name) else name._replace(is_local=first.is_local) for name in found]
        elif (name := person(text, first.type)) and not short_forms.issuperset(name.parts):
            votes = {gender for part in name.parts for gender in genders.get(part, ())}
            if all(word_before(context, mention.start).lower() != "the" for mention in uses):  # "the Hongwu Emperor"
                names.append(name._replace(gender=name.gender or (votes.pop() if len(votes) == 1 else "")))
            short_forms.update(name.parts)
    return names


def known_place(text: str) -> Name:
    place = PLACES[text]
    return Name(text, Kind(place.type, (SLOT,), place.form), (text,))


def own_names(text: str, type_: str, article: bool | None) -> Iterator[Name]:
    """The ways to swap a user's own entity that is not a person. Any other name of its class can replace it."""
    place = PLACES.get(text)
    if place and place.is_adjective:
        yield known_place(text)
        return
    if place:
        article = place.form == "the"
    else:
        yield from (name._replace(is_own=True) for name in non_person_names(text, type_, article) if _has_head(name))
    if article is not None and (place or _is_one_name(text)):
        yield Name(text, Kind(type_, (SLOT,), _grammar(text, article)), (text,), is_own=True)


def non_person_names(
    text: str, type_: str, article: bool | None, common_words: Container[str] = (), category: str = ""
) -> Iterator[Name]:
    """The ways to swap a name that is not a person's, the best first. `article` is None if unknown.

    >>> [name[1:3] for name in non_person_names("University of Tarn", "organisation", True)]
    [(Kind(type='organisation', frame=('University', 'of', '*'), form='the'), ('Tarn',))]
    """
    is_coarse = type_ in (PLACE, ORGANISATION, OTHER)  # as a NER model's types are, and a knowledge base's are not
    if text in PLACES:
        if not (type_ in (ORGANISATION, OTHER) and PLACES[text].level in (CITY, STATE)):  # Barcelona, the club
            yield known_place(text)
        return
    words = text.split(" ")
    if not _is_one_name(text) or ("and" in words and is_coarse):  # A NER model often joins two names.
        return
    runs = [(stays, list(run)) for stays, run in groupby(words, lambda word: word.lower() in HEADS or word.islower())]
    parts = tuple(" ".join(run) for stays, run in runs if not stays)
    heads = HEADS.intersection(text.lower().split())
    if heads and len(parts) == 1 and _is_proper(parts[0], common_words):
        frame = tuple(word for stays, run in runs for word in (run if stays else [SLOT]))
        is_local = "of" in words or not heads.isdisjoint(LOCAL_HEADS)
        yield Name(text, Kind(type_, frame, "the" if article and is_coarse else ""), parts, None, is_local)
    elif parts and not heads and article is not None and (category or not is_coarse):
        form = _grammar(text, article) + (f" {category}" if is_coarse else "")
        yield Name(text, Kind(type_, (SLOT,), form.strip()), (text,))


def _is_one_name(text: str) -> bool:
    words = text.split(" ")
    if len(words) > _MAX_WORDS or not all(map(_NAME_WORD.fullmatch, words)) or words[0].lower() in FUNCTION_WORDS:
        return False
    return not KNOWN_PLACE.search(text)  # In "Bank of England", "England" is another entity.


def _grammar(text: str, article: bool) -> str:
    forms = {"the": article, "plural": article and text.endswith("s"), "acronym": text.isupper()}
    return " ".join(form for form, holds in forms.items() if holds)


def _has_head(name: Name) -> bool:
    return len(name.kind.frame) > 1


def _is_proper(part: str, common_words: Container[str]) -> bool:
    """Whether it only names, as in "Yale University", and does not describe, as in "Naval Academy"."""
    words = part.lower().split()
    is_ordinary = (word in common_words or word in UNSWAPPABLE_NAMES or _DESCRIPTIVE.search(word) for word in words)
    return len(words) <= 2 and not part.isupper() and not any(is_ordinary)


def _category(context: str, mentions: Sequence[Mention]) -> str:
    return next((match[1] for mention in mentions if (match := _CATEGORY_BEFORE.match(context, mention.start))), "")


def _takes_article(context: str, mentions: Sequence[Mention]) -> bool | None:
    """From the mentions that end their phrase: "the Paris region" says nothing about "Paris"."""
    votes = set()
    for start, end, *_ in mentions:
        before = word_before(context, start).lower()
        ends_phrase = _PHRASE_END.match(context, end) or word_after(context, end) in FUNCTION_WORDS
        if before == "the" and ends_phrase:
            votes.add(True)
        elif before in CATEGORIES or (
            before not in ("the", "a", "an") and (not before or before in FUNCTION_WORDS or ends_phrase)
        ):
            votes.add(False)
    return votes.pop() if len(votes) == 1 else None
