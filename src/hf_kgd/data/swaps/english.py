"""The word lists of english.yaml, and the little grammar that a swap must respect."""

import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

import regex
import yaml

_LISTS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
_VOWEL_SOUND = regex.compile(
    r"(?!Eu|U[bkgnrst][aeiour]|U\p{Lu}|U\.)[AEIOU]|[aeio]|[FHLMNRSX][\p{Lu}.]|8|1[18](?:\d\d)?(?!\d)"
)

FUNCTION_WORDS, TITLES, MALE, FEMALE, HEADS, UNSWAPPABLE_NAMES, UNITS, STATES, CITIES = (
    frozenset(_LISTS[name].split(", "))
    for name in ("function_words", "titles", "male", "female", "heads", "one_of_a_kind", "units", "states", "cities")
)
WORD = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{M}]+")


class Region(NamedTuple):
    """A name or an adjective of a country or continent."""

    type: str
    article: bool
    aliases: tuple[str, ...]  # all its region's names and adjectives


def _regions() -> dict[str, Region]:
    regions = {}
    for level, lines in _LISTS["regions"].items():
        for line in lines.splitlines():
            names, adjectives = ([*filter(None, side.strip().split(", "))] for side in line.split(":"))
            aliases = tuple(alias.removeprefix("the ").rstrip("*") for alias in names + adjectives)
            for name in names:
                regions[name.removeprefix("the ")] = Region(level, name.startswith("the "), aliases)
            for adjective in adjectives:
                kind = "language or nationality" if adjective.endswith("*") else "nationality"
                regions[adjective.rstrip("*")] = Region(kind if level == "country" else f"of a {level}", False, aliases)
    return regions


REGIONS = _regions()


def fold(text: str) -> str:
    """In lower case and without accents, at the same length, so that offsets hold.

    >>> fold("Beyonc\xe9's")
    "beyonce's"
    """
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


@cache
def _fold_character(character: str) -> str:
    return "'" if character == "\u2019" else unicodedata.normalize("NFD", character.lower())[0]


def takes_an(text: str) -> bool:
    """
    >>> [takes_an(text) for text in ("April", "Ukrainian", "NBC", "1850s", "180")]
    [True, False, True, True, False]
    """
    return bool(_VOWEL_SOUND.match(fold(text[0]).upper() + text[1:] if text[0].isupper() else text))


def match_case(model: str, word: str) -> str:
    """
    >>> match_case("MAY", "June"), match_case("may", "June"), match_case("Two", "six")
    ('JUNE', 'june', 'Six')
    """
    return word.upper() if model.isupper() else word.lower() if model.islower() else word.capitalize()
