"""Quantities. A replacement keeps the number of digits, the roundness, and its order among nearby numbers."""

from collections.abc import Iterator
from decimal import Decimal
from random import Random
from typing import Any

import regex

from .dates import date_spans
from .english import FUNCTION_WORDS, UNITS, match_case
from .sample import Entity, Sample, word_after, word_before

_NEAR = 200  # characters within which two numbers may be compared, or form a range
_MAX_CHARACTERS = 18
_MAX_EARLY_SHIFT = 8  # years. The text's other years stay, so this one must not go far.
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NUMBER = regex.compile(
    rf"(?<![0-9])(?:[0-9]{{1,3}}(?:,[0-9]{{3}})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?|\b(?i:{'|'.join(_WORDS)})\b"
)
_CODE_BEFORE = regex.compile(r"(?<=[\p{Latin}#:/\[^]|\p{L}-|\d[.,]|(?<!\p{L})\.)")
_CODE_AFTER = regex.compile(r"[\p{Latin}/\]\xb0\u2032\u2044]|[.,:]\d|\s?(?:[ap]\.?m\b|[AP]M\b|o'clock)|\s\d")
# "5 miles (8 km)", "one in four (25%)": the same amount twice, which two independent draws would make inconsistent.
_RESTATED = regex.compile(
    rf"(?:{_NUMBER.pattern})(?:(?: ?[-\u2013] ?| (?:to|and|in) )(?:{_NUMBER.pattern}))?"
    r"[^\s\d()]{0,12}(?:\s[^\s\d(),.;]{1,15}){0,3}"
    r"\s\((?:[a-z]+\.? )?[^\s\d()]{0,3}(?!(?:1\d|20)\d\d\b)\d[^()]{0,30}\)"
)
# A year before 1000 has the look of a quantity: "301 BC", "AD 150", "(577-579)", "in 311, when".
_EARLY_YEAR = regex.compile(
    r"\d{1,3}(?: ?[-\u2013] ?\d+)? ?(?:BCE?|AD|CE)\b|(?<=\bAD )\d{1,3}\b"
    r"|(?<=\(|\(\d{3}[-\u2013])\d{3}(?:[-\u2013]\d{3})?\)"
    r"|(?<=\b(?i:in|since|until) )\d{3}(?:[,.;)](?!\d)| the\b)"
)
_END_OF_NAME = regex.compile(r"(?<=\w \W?\p{Lu}\p{Ll}+ of )")


def find_quantities(sample: Sample, everywhere: bool) -> Iterator[Entity]:
    in_dates = {offset for span in date_spans(sample.text) for offset in range(*span)}
    restated = {offset for match in _RESTATED.finditer(sample.text) for offset in range(*match.span())}
    by_value: dict[Decimal, list[Any]] = {}
    nearby: dict[int, set[Decimal]] = {}
    for match in _NUMBER.finditer(sample.text):
        if len(match.group()) <= _MAX_CHARACTERS and match.group().isascii() and match.start() not in in_dates:
            by_value.setdefault(value := _value(match.group()), []).append(match)
            nearby.setdefault(match.start() // _NEAR, set()).add(value)
    for value, found in by_value.items():
        spans = [match.span() for match in found]
        # Swapping 0 or 1 would change the noun's plural, and 100 often means 100%.
        if (
            value in (0, 1, 100)
            or not (everywhere or sample.in_question_or_answer(spans))
            or not all(map(_is_quantity, found))
        ):
            continue
        if any(start in restated for start, _ in spans):
            continue
        around = {near for start, _ in spans for side in (-1, 0, 1) for near in nearby.get(start // _NEAR + side, ())}
        yield _entity(value, found, around - {value}, by_value)


def _value(text: str) -> Decimal:
    return Decimal(_WORDS.index(text.lower()) if text.isalpha() else text.replace(",", ""))


def _is_quantity(match: Any) -> bool:
    """Not a time, a code, or a name such as "Apollo 11" and "the Group of 77"."""
    text, before = match.string, word_before(match.string, match.start())
    if _CODE_BEFORE.match(text, match.start()) or _CODE_AFTER.match(text, match.end()):
        return False
    if _END_OF_NAME.match(text, match.start()):
        return False
    if before == "No" or (before[:1].isupper() and before != "AD" and before.lower() not in FUNCTION_WORDS):
        return False
    if match.group().isalpha():
        return word_after(text, match.end()) in UNITS and _value(match.group()) < 10
    return not regex.match(r"0\d", match.group())


def _entity(value: Decimal, found: list[Any], around: set[Decimal], in_text: dict[Decimal, Any]) -> Entity:
    unit = Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))  # 100 for 2,500, and 0.1 for 3.5
    is_year = any(_EARLY_YEAR.match(match.string, match.start()) for match in found)
    if value < 100 or is_year:
        unit = min(unit, Decimal(1))
    magnitude = Decimal(1).scaleb(value.adjusted())
    # Halfway to a neighbour, which may be swapped towards us. Both limits are exclusive.
    low = max([value / 3, magnitude - unit, *((value + other) / 2 for other in around if other < value)])
    high = min([value * 2, magnitude * 10, *((value + other) / 2 for other in around if other > value)])
    if is_year:
        low, high = max(low, value - _MAX_EARLY_SHIFT - 1), min(high, value + _MAX_EARLY_SHIFT + 1)
    steps = range(int(low // unit) + 1, int((high / unit).to_integral_value("ROUND_CEILING")))

    def draw(random: Random, used: set[str]) -> list[str] | None:
        new = random.choice(steps) * unit
        spelled = [_spell(match.group(), new) for match in found]
        looks_like_year = any(text.isdigit() for text in spelled) and 1000 <= new < 2100
        if new == 1 or new in in_text or looks_like_year or (key := str(new.normalize())) in used:
            return None
        used.add(key)
        return spelled

    return Entity("year" if is_year else "quantity", [match.span() for match in found], draw)


def _spell(old: str, value: Decimal) -> str:
    """
    >>> _spell("1,200.50", Decimal("980.5")), _spell("2500", Decimal("3.1E+3")), _spell("Two", Decimal(3))
    ('980.50', '3100', 'Three')
    """
    if old.isalpha():
        return match_case(old, _WORDS[int(value)])
    return f"{value:{',' * (',' in old)}.{len(old.partition('.')[2])}f}"
