"""Years. They move by one step, so their order and their distances stay, and pass nothing that stays in the text."""

from collections.abc import Iterator, Sequence
from math import lcm

import regex

from .dates import has_leap_day, moving
from .english import FUNCTION_WORDS, PERIOD_NOUNS, PERIODS
from .numerals import Numeral, Use
from .sample import Entity, Sample, Span

_MIN_REACH, _MAX_REACH = 10, 40  # years. Between these, a year moves by up to a third of its age.
_EARLY_REACH = 8  # years, before 1000
_NEAR_REACH = 3  # years, beside a period that they may belong to
_PRESENT = 2025  # A text in the past tense must not move into the future.

_SHORT_YEAR = regex.compile(
    r"(?i)(?<!\w)['\u2019]\d\d\b|\b\d0['\u2019]?s\b|\b(?:twen|thir|for|fif|six|seven|eigh|nine)ties\b|\d{4}[-\u2013]\d\b"
)
_CENTURY_IN_WORDS = regex.compile(r"(?i)\bcentur|\bmillenni")
_CENTURY = regex.compile(rf"{_CENTURY_IN_WORDS.pattern}|\b\d?\d00['\u2019]?s\b(?<!2000['\u2019]?s)")
_DATED_CENTURY = regex.compile(r"(?i)centur(?:y|ies) \(\d{3,4}\b")  # "the 20th century (1901-2000)"
_PART_OF_CENTURY = regex.compile(r"(?i)\b(?:(?:half|quarter|decades?|turn) of the|early|mid|late)[ -]\w+[ -]centur")
_NAMED_PERIOD = regex.compile(
    r"\b(?:(?<=\b(?!(?i:\L<function_words>) )\p{Lu}\S+ )(?i:\L<nouns>)\b|(?i:\L<nouns>) of (?:the )?\p{Lu})",
    function_words=FUNCTION_WORDS,
    nouns=PERIOD_NOUNS,
)
_COMMON_ERA = regex.compile(r"\b(?:AD|CE)\b|A\.D\.")
_EVERY_FOUR_YEARS = regex.compile(r"Olympic|World Cup|(?i:presidential (?:election|campaign)|leap year)")


def find_years(sample: Sample, numerals: Sequence[Numeral]) -> Iterator[Entity]:
    years = [numeral for numeral in numerals if numeral.use is Use.YEAR]
    if not years or has_leap_day(sample.text) or _SHORT_YEAR.search(sample.text) or _DATED_CENTURY.search(sample.text):
        return
    unclear = {numeral.value for numeral in numerals if numeral.use is Use.UNCLEAR}
    fixed = [(value, value) for value in unclear]
    periods = [(first, last) for name, first, last in PERIODS if name.search(sample.text)]
    if all(_is_century(year) or _is_estimate(year) for year in years):
        yield from [] if unclear or periods else _moving_by_a_century(sample, years)
        return
    years = [year for year in years if not _is_century(year)]
    if not any(year.is_bc for year in years):
        yield from _moving_together(sample, years, fixed + periods)
        return
    # Years BC count backwards, and most of them do not say "BC".
    ancient = [year for year in years if year.is_bc or year.value < 1000]
    yield from _moving_together(sample, [year for year in years if year not in ancient], fixed)
    is_round = any(year.value % 100 == 0 for year in ancient)
    if not is_round and not _COMMON_ERA.search(sample.text) and not _has_bare_short_year(sample, ancient):
        yield from _moving_together(sample, ancient, fixed)


def _is_century(numeral: Numeral) -> bool:
    return numeral.is_decade and numeral.value % 100 == 0 and numeral.value != 2000


def _is_estimate(numeral: Numeral) -> bool:
    return numeral.is_bc and numeral.value % 100 == 0


def _names_period(text: str) -> bool:
    return bool(_NAMED_PERIOD.search(text) or _PART_OF_CENTURY.search(text))


def _moving_by_a_century(sample: Sample, years: Sequence[Numeral]) -> list[Entity]:
    """So that "the 1500s" and "1200 BC" stay as round as they are."""
    if _CENTURY_IN_WORDS.search(sample.text) or _names_period(sample.text) or any(year.until for year in years):
        return []

    def fits(year: Numeral, new: int) -> bool:
        return len(str(new)) == len(str(year.value)) and (year.is_bc or new + 100 <= _PRESENT)

    steps = [step for step in (-100, 100) if all(fits(year, year.value + step) for year in years)]
    return moving("year", [year.span for year in years], steps, lambda step: [str(y.value + step) for y in years])


def _has_bare_short_year(sample: Sample, years: Sequence[Numeral]) -> bool:
    """Whether "in 44" may be one of the years, which would stay while "44 BC" moves."""
    starts = {year.span[0] for year in years}
    bare = regex.finditer(r"\b\d\d\b", sample.text)
    return min(year.value for year in years) < 120 and any(match.start() not in starts for match in bare)


def _moving_together(sample: Sample, numerals: Sequence[Numeral], fixed: Sequence[tuple[int, int]]) -> list[Entity]:
    """`fixed` holds the first and last year of each period that no year may enter, leave or pass."""
    years = [year for numeral in numerals for year in _written_years(sample, numeral)]
    if not years:
        return []
    values = {value for _, value in years}
    is_early = min(values) < 1000 or any(numeral.is_bc for numeral in numerals)
    reach = _EARLY_REACH if is_early else min(max((_PRESENT - max(values)) // 3, _MIN_REACH), _MAX_REACH)
    reach = _NEAR_REACH if _names_period(sample.text) else reach
    stride = 10 if any(numeral.is_decade for numeral in numerals) else 1
    stride = lcm(stride, 4) if _EVERY_FOUR_YEARS.search(sample.text) else stride
    names_century = _CENTURY.search(sample.text)

    def fits(old: int, new: int) -> bool:
        if new < 1 or new > max(*values, _PRESENT) or len(str(new)) != len(str(old)):
            return False
        if names_century and new // 100 != old // 100:
            return False
        return all((old < first, old > last) == (new < first, new > last) for first, last in fixed)

    steps = [step for step in range(-reach, reach + 1) if step % stride == 0 and all(fits(v, v + step) for v in values)]
    spans = [span for span, _ in years]
    return moving("year", spans, steps, lambda step: [str(year + step)[start - end :] for (start, end), year in years])


def _written_years(sample: Sample, numeral: Numeral) -> Iterator[tuple[Span, int]]:
    yield numeral.span, numeral.value
    if numeral.until:
        until = int(sample.text[slice(*numeral.until)])
        last = numeral.value + (until - numeral.value) % 100
        if until > 12 or last - numeral.value <= 12:  # or else a month, as in 1990-04
            yield numeral.until, last
