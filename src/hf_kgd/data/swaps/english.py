"""The word lists of english.yaml, and the little grammar that a swap must respect."""

import unicodedata
from functools import cache
from pathlib import Path

import regex
import yaml

_LISTS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
_VOWEL_SOUND = regex.compile(
    r"(?!Eu|U[bkgnrst][aeiour]|U\p{Lu}|U\.)[AEIOU]|[aeio]|[FHLMNRSX][\p{Lu}.]|8|1[18](?:\d\d)?(?!\d)"
)


def _words(name: str) -> frozenset[str]:
    return frozenset(_LISTS[name].split(", "))


FUNCTION_WORDS, PARTICLES, UNSWAPPABLE_NAMES = map(_words, ("function_words", "particles", "one_of_a_kind"))
TITLES, MALE, FEMALE = map(_words, ("titles", "male", "female"))
PORTABLE_HEADS, LOCAL_HEADS, CATEGORIES = map(_words, ("portable_heads", "local_heads", "categories"))
UNITS, COUNTED, LABELS = map(_words, ("units", "counted", "labels"))
DATING_VERBS, SEASONS, PERIOD_NOUNS = map(_words, ("dating_verbs", "seasons", "period_nouns"))
HEADS = PORTABLE_HEADS | LOCAL_HEADS
GIVEN_NAMES = {name: gender for gender in ("male", "female") for name in _words(f"{gender}_names")}
PERIODS = [(regex.compile(rf"\b(?:{names})\b"), first, last) for names, (first, last) in _LISTS["periods"].items()]
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
MONTH_NAME = "|".join([*MONTHS, "Sept", *(name[:3] for name in MONTHS)])
WORD = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{M}]+")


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
