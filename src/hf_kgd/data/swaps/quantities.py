"""Quantities. A replacement is of a similar size and as round, and keeps its order among nearby numbers."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from random import Random
from typing import Any

import regex

from .arithmetic import is_derived
from .dates import date_spans
from .english import match_case
from .numerals import Numeral, Use, counts_something, has_unit, is_label
from .sample import Entity, Sample

_NEAR = 400  # characters within which two numbers may be compared, or form a range
_MAX_CHARACTERS = 18
_BREAKDOWN = 4  # So many percentages in one sentence are the parts of a whole.
_MAX_RATIO, _MAX_RATIO_OF_AGES = Decimal("1.5"), Decimal("1.1")
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NUMBER = regex.compile(
    rf"(?<![0-9])(?:[0-9]{{1,3}}(?:,[0-9]{{3}})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?|\b(?i:{'|'.join(_WORDS)})\b"
)
_CODE_BEFORE = regex.compile(
    r"(?<=[\p{Latin}#:/\[^]|\p{L}-|\d[.,]|\d{4}[-\u2013](?=\d\d?\b)|(?<!\p{L})\.|\w \W?\p{Lu}\p{Ll}+ of )"
)
_CODE_AFTER = regex.compile(r"[\p{Latin}/\]\xb0\u2032\u2044]|[.,:]\d|\s?(?:[ap]\.?m\b|[AP]M\b|o'clock)|\s\d")
_PERCENT = regex.compile(r"(?:(?:[-\u2013]| to | and )[\d.]+)? ?(?:%|per ?cent)")
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9}
_SCALE = regex.compile(rf" ({'|'.join(_SCALES)})")
_AGE = regex.compile(r"(?i)(?<=\bage[ds]? (?:of )?)|\w+[ -]years?[ -](?:old|of age)")
# "5 miles (8 km)", "one in four (25%)": the same amount twice, which two independent draws would make inconsistent.
_RESTATED = regex.compile(
    rf"(?:{_NUMBER.pattern})(?:(?: ?[-\u2013] ?| (?:to|and|in|by) )(?:{_NUMBER.pattern}))?"
    r"(?:[^\s\d()]{0,12}(?:\s[^\s\d(),.;]{1,15}[23]?){0,3}"
    r"\s\((?:[a-z]+\.? ){0,2}[^\s\d()]{0,5}(?!(?:1\d|20)\d\d\b)\d[^()]{0,80}"
    r"|[^\s\d()]{0,12}(?:\s[^\s\d(),.;]{1,15}){1,2},? or (?:about |roughly )?\W?\d[\d,.]*)"
)
# The number is fixed by definition, or is a score, or the size of a computer's word.
_CONSTANT = regex.compile(
    r"(?i)\b(?:24[ -]hour|(?:365|366|7|seven)[ -]day|(?:12|twelve)[ -]month|52[ -]week|60[ -](?:minute|second)"
    r"|(?:90|180|360)[ -]degree|50 states|\d+[ -](?:bit|byte|[KMG]i?B\b)"
    r"|\d\d?[-\u2013]\d\d? (?:win|victory|defeat|loss|draw|lead|vote|record|decision))"
)
# In the number's sentence, these tie it to another amount.
_PROPORTION = regex.compile(
    r"(?i)\b(?:twice|doubl|tripl|half\b|halv|thirds?\b(?= of)|quarters?\b(?= of)|times (?:as|the|more|that)|\w+fold\b"
    r"|remaining|remainder|the rest\b|equivalent|equal(?:s|l?ing| to)|the same (?:number|amount))"
)
_RANGE = regex.compile(r"\b\d\d?(?:[-\u2013]| to )\d\d?\b")
_LONG_AGO = regex.compile(r"years ago|\b(?:BCE?|BP|[Mm]ya)\b")
_LIST = regex.compile(r"[:;(\u2013\u2014]| -|,.*\b(?:and|or)\b|\band\b|\. (?:The first|One|They are|These)\b")


def find_quantities(sample: Sample, numerals: Sequence[Numeral], everywhere: bool) -> Iterator[Entity]:
    years = [numeral for numeral in numerals if numeral.use is Use.YEAR]
    dated = [*date_spans(sample.text), *(span for year in years for span in (year.span, year.until) if span)]
    in_dates = {offset for span in dated for offset in range(*span)}
    numbers = [
        match
        for match in _NUMBER.finditer(sample.text)
        if len(match.group()) <= _MAX_CHARACTERS and match.group().isascii() and match.start() not in in_dates
    ]
    by_value: dict[Decimal, list[Any]] = {}
    for match in numbers:
        by_value.setdefault(_value(match), []).append(match)
    # Swapping 0 or 1 would change the noun's plural, and 100 often means 100%.
    wanted = {
        value: found
        for value, found in by_value.items()
        if value not in (0, 1, 100) and (everywhere or sample.in_question_or_answer(match.span() for match in found))
    }
    if not wanted:
        return
    fixed = {
        at for rule in (_RESTATED, _CONSTANT) for match in rule.finditer(sample.text) for at in range(*match.span())
    }
    fixed |= {numeral.span[0] for numeral in numerals if numeral.use is Use.UNCLEAR}
    stated = [match for match in numbers if match.start() < sample.question_start and _value(match) > 1]
    amounts = [_size(match) for match in stated if not _is_percentage(match)]
    percentages = [_size(match) for match in numbers if match.start() < sample.question_start and _is_percentage(match)]
    for found in wanted.values():
        if any(match.start() in fixed for match in found) or not _is_quantity(sample, found):
            continue
        if _is_tied(sample, found, years) or is_derived(_size(found[0]), amounts, percentages):
            continue
        if steps := _steps(sample, found, numbers):
            yield _entity(found, steps, by_value)


def _value(match: Any) -> Decimal:
    text = match.group()
    return Decimal(_WORDS.index(text.lower()) if text.isalpha() else text.replace(",", ""))


def _size(match: Any) -> float:
    """With its "million"."""
    scale = _SCALE.match(match.string, match.end())
    return float(_value(match)) * (_SCALES[scale[1]] if scale else 1)


def _is_percentage(match: Any) -> bool:
    return bool(_PERCENT.match(match.string, match.end()))


def _is_quantity(sample: Sample, found: Sequence[Any]) -> bool:
    """Whether some mention is clearly an amount, and none is a time, a code, or a name such as "the Group of 77"."""
    text = sample.text
    for match in found:
        start, end = match.span()
        if _CODE_BEFORE.match(text, start) or _CODE_AFTER.match(text, end) or is_label(text, start):
            return False
        if match.group().isalpha() and not (has_unit(text, start, end) and _value(match) < 10):
            return False
        if regex.match(r"0\d", match.group()):
            return False
    return any(
        not match.group().isalnum() or _AGE.match(text, match.start()) or counts_something(sample, *match.span())
        for match in found
    )


def _is_tied(sample: Sample, found: Sequence[Any], years: Sequence[Numeral]) -> bool:
    """Whether the words around it, or the years, say what the number must be."""
    text, value = sample.text, _value(found[0])
    dates = {year.value for year in years}
    ranges = list(_RANGE.finditer(text, endpos=sample.question_start))
    is_timeline = len(_LONG_AGO.findall(text, endpos=sample.question_start)) > 1
    for match in found:
        start, end = sample.sentence(match.start())
        if _PROPORTION.search(text, start, end):
            return True
        is_small_count = value <= len(_WORDS) and match.group().isdigit() and not has_unit(text, *match.span())
        if is_small_count and _LIST.search(text, match.end(), min(end + len("The first "), len(text))):
            return True
        is_duration = _AGE.match(text, match.start()) or regex.match(r"[ -]year", text, pos=match.end())
        if is_duration and any(year + int(value) + error in dates for year in dates for error in (-1, 0, 1)):
            return True
        if _is_percentage(match) and len(_PERCENT.findall(text, start, end)) >= _BREAKDOWN:
            return True
        if len(ranges) > 1 and any(other.start() <= match.start() < other.end() for other in ranges):  # 0-19, 20-64
            return True
        if is_timeline and "ago" in text[match.end() : match.end() + len(" million years ago")]:
            return True
    return False


def _steps(sample: Sample, found: Sequence[Any], numbers: Sequence[Any]) -> tuple[range, Decimal] | None:
    """The replacements, as multiples of a unit."""
    value = _value(found[0])
    unit = Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))  # 100 for 2,500, and 0.1 for 3.5
    if value < 100:
        unit = min(unit, Decimal(1))
    elif value < 4 * unit:  # From 10,000, the next number that is as round is twice as much.
        unit /= 10
    magnitude = Decimal(1).scaleb(value.adjusted())
    ratio = _MAX_RATIO_OF_AGES if any(_AGE.match(sample.text, match.start()) for match in found) else _MAX_RATIO
    # All these limits are exclusive.
    lows = [min(value / ratio, value - 2 * unit), magnitude - unit]
    highs = [max(value * ratio, value + 2 * unit), magnitude * 10]
    nearby = [
        other
        for other in numbers
        if other.start() >= sample.question_start or any(abs(other.start() - own.start()) <= _NEAR for own in found)
    ]
    for other in {_value(match) for match in nearby} - {value}:  # Halfway, as it may be swapped towards us.
        (lows if other < value else highs).append((value + other) / 2)
    if any(map(_is_percentage, found)):
        (lows if value > 50 else highs).append(Decimal(50) + (value == 50))  # A majority stays one.
        shares = {_value(match) for match in nearby if _is_percentage(match)} | {value}
        spare = 100 - sum(shares, Decimal(0))
        highs.append(value + spare / len(shares) if spare >= 0 else max(value + unit, Decimal(100)))
    steps = range(int(max(lows) // unit) + 1, int((min(highs) / unit).to_integral_value("ROUND_CEILING")))
    return (steps, unit) if steps else None


def _entity(found: Sequence[Any], choices: tuple[range, Decimal], in_text: dict[Decimal, Any]) -> Entity:
    steps, unit = choices

    def draw(random: Random, used: set[str]) -> list[str] | None:
        new = random.choice(steps) * unit
        if new == 1 or new in in_text or (key := str(new.normalize())) in used:
            return None
        used.add(key)
        return [_spell(match.group(), new) for match in found]

    return Entity("quantity", [match.span() for match in found], draw)


def _spell(old: str, value: Decimal) -> str:
    """
    >>> _spell("1,200.50", Decimal("980.5")), _spell("2500", Decimal("3.1E+3")), _spell("Two", Decimal(3))
    ('980.50', '3100', 'Three')
    """
    if old.isalpha():
        return match_case(old, _WORDS[int(value)])
    return f"{value:{',' * (',' in old)}.{len(old.partition('.')[2])}f}"
