"""Finding every mention of a name in a row. A name is not swapped if some mention might be missed."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from random import Random

import regex

from .english import FUNCTION_WORDS, GIVEN_NAMES, WORD, fold
from .names import Name, stands_alone
from .places import PLACES
from .replacements import Draw, Replacements
from .sample import Entity, Sample, Span
from .setting import Setting

_MISSPELLING_RATIO = 0.75  # difflib's ratio


def find_names(
    sample: Sample, names: Iterable[Name], setting: Setting, replacements: Replacements, everywhere: bool
) -> Iterator[Entity]:
    focus = "\n".join(sample.folded[start:end] for start, end in sample.focus)
    for name in names:
        is_wanted = everywhere or any(fold(part) in focus for part in name.parts)
        draw_name = replacements.fitting(name, setting) if is_wanted else None
        if draw_name and (found := _mentions(sample, name)) and not _goes_by_first_word(name, found):
            yield _entity(sample, name, found, draw_name)


def _goes_by_first_word(name: Name, found: dict[Span, int]) -> bool:
    """As "Mao Zedong" does, whose short form would become a given name."""
    parts = list(found.values())
    return name.is_person and name.parts[0] not in GIVEN_NAMES and parts.count(0) > parts.count(1) > 0


def _entity(sample: Sample, name: Name, found: dict[Span, int], draw_name: Draw) -> Entity:
    def draw(random: Random, used: set[str]) -> list[str] | None:
        new = draw_name(random)
        words = _own_words(new) | {fold(alias) for alias in _aliases(new)}
        if any(word in sample.words or word in used for word in words) or _alias_occurs(sample, new, ()):
            return None
        used.update(words)
        in_capitals = [
            sample.text[slice(*span)].isupper() and not name.parts[part].isupper() for span, part in found.items()
        ]
        parts = (new.parts[part] for part in found.values())
        return [part.upper() if shout else part for part, shout in zip(parts, in_capitals, strict=True)]

    return Entity(name.kind.type, list(found), draw)


def _mentions(sample: Sample, name: Name) -> dict[Span, int]:
    """Each span with the part that it spells. Empty if the text may also name the entity in another way."""
    found = {}
    for index, part in enumerate(name.parts):
        key, first_word = fold(part), WORD.match(fold(part))
        for start, _ in sample.words.get(first_word.group(), ()) if first_word else ():
            end = start + len(key)
            if not sample.folded.startswith(key, start) or WORD.match(sample.folded, end):
                continue
            # A question may write a name in lower case, but in a context "turkey" is the bird.
            if sample.text[start].islower() and (start < sample.question_start or key in FUNCTION_WORDS or key == "us"):
                return {}
            if not stands_alone(sample.text, start, end, WORD.findall(name.text), name.is_person):
                return {}
            found[start, end] = index
    covered = {offset for span in found for offset in range(*span)}
    if len(covered) < sum(end - start for start, end in found):
        return {}
    return {} if _alias_occurs(sample, name, covered) or _has_unmatched_variant(sample, name, covered) else found


def _own_words(name: Name) -> set[str]:
    return {word for part in name.parts for word in WORD.findall(fold(part))} - FUNCTION_WORDS


def _aliases(name: Name) -> list[str]:
    return [alias for part in name.parts if part in PLACES for alias in PLACES[part].aliases]


def _alias_occurs(sample: Sample, name: Name, covered: Iterable[int]) -> bool:
    """Whether the text says "Dutch" of the Netherlands, or "NYC" of New York City."""
    initials = [word[0] for word in name.text.split() if word[0].isupper()]
    patterns = [regex.escape(alias) if alias.isupper() else f"(?i:{regex.escape(alias)})" for alias in _aliases(name)]
    if len(initials) > 1:
        patterns.append(r"\.?[a-z]?".join(initials) + r"\b")
    if name.text.isupper() and name.text not in PLACES:
        patterns.append(r"[\p{Ll}'\u2019]+[ -](?:\p{Ll}{2,3} ){0,2}".join(map(regex.escape, name.text)))
        if regex.search(rf"\({regex.escape(name.text)}\)|{regex.escape(name.text)} \(", sample.text):
            return True
    matches = regex.finditer(rf"\b(?:{'|'.join(patterns)})", sample.text) if patterns else ()
    return any(match.start() not in covered for match in matches)


def _has_unmatched_variant(sample: Sample, name: Name, covered: set[int]) -> bool:
    """Whether a word of the name is left over, or one made from it ("Parisian"), or a misspelling in the question."""
    for own in _own_words(name):
        for word, spans in sample.words.items():
            only_asked = spans[0][0] >= sample.question_start
            if word[0] != own[0] and not only_asked:
                continue
            left = [start for start, _ in spans if start not in covered]
            if not left or word in FUNCTION_WORDS or len(word) < 2:
                continue
            is_derived = word.startswith(own[: max(4, min(len(word), len(own)) - 3)])
            if word == own or (is_derived and (only_asked or any(sample.text[start].isupper() for start in left))):
                return True
            if only_asked and SequenceMatcher(None, word, own).ratio() >= _MISSPELLING_RATIO:
                return True
    return False
