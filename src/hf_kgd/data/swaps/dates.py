"""Years, months, days and weekdays. All of a kind move by one step, so their order and their distances stay."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import regex

from .english import FUNCTION_WORDS, match_case
from .sample import Entity, Sample, Span, word_after, word_before

MAX_YEAR_SHIFT = 40
_PRESENT = 2025  # A text in the past tense must not move into the future.

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_MONTH_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_START, _END = r"(?<![\p{Latin}\d]|\d[.,:](?=\d{1,3}(?!\d))|\d[.:])", r"(?![\p{Latin}\d%]|[.:]\d|,\d{3}(?!\d))"
_YEAR = regex.compile(
    rf"{_START}(?<![$\xa3\u20ac])(?P<year>1\d{{3}}|20\d\d)"
    rf"(?:(?P<decade>(?<=0)['\u2019]?s\b)|[-\u2013\u2014/](?P<until>\d\d){_END}(?![-/]\d)|{_END})"
)
_SHORT_YEAR = regex.compile(
    r"(?i)(?<!\w)['\u2019]\d\d\b|\b\d0['\u2019]?s\b|\b(?:twen|thir|for|fif|six|seven|eigh|nine)ties\b"
)
_CENTURY = regex.compile(r"(?i)\bcentur|\bmillenni|\b1\d00['\u2019]?s\b")
_MONTH_NAME = "|".join([*_MONTHS, "Sept", *(name[:3] for name in _MONTHS)])
_MONTH_WORD = rf"(?<!\p{{L}})(?P<month>(?i:{_MONTH_NAME})(?:(?<=\b\w{{3}}|Sept)\.(?= \d))?)(?!\p{{L}})"
_DAY = rf"{_START}(?P<day>(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?){_END}"
_DAYS = rf"{_DAY}(?:(?: ?[-\u2013/] ?|,? (?:and|to|or|through) ){_DAY})?"
_MONTH = regex.compile(rf"{_DAYS}(?:\s(?:of\s)?|-){_MONTH_WORD}|{_MONTH_WORD}(?:\s(?:the\s)?{_DAYS})?")
_YEAR_FOLLOWS = regex.compile(r",?\s(?:of\s)?\d{3,4}\b")
_IN_FIGURES = regex.compile(r"\b\d{1,4}([-/.])\d\d?\1\d{2,4}\b|\b\d\d?/\d\d?\b")
_DAY_IN_WORDS = regex.compile(rf"(?i)\b(?:first|second|third|[a-z]+th) (?:day )?of (?:{_MONTH_NAME})\b")
_NUMBER = regex.compile(r"\b(\d\d?)(st|nd|rd|th)?\b")
_WEEKDAY = regex.compile(rf"(?i)\b(?:{'|'.join(_WEEKDAYS)})(?=s?\b)")


def date_spans(text: str) -> list[Span]:
    """Where numbers belong to dates, and so are no quantities."""
    return [match.span() for pattern in (_YEAR, _MONTH, _IN_FIGURES) for match in pattern.finditer(text)]


def find_dates(sample: Sample) -> Iterator[Entity]:
    months = [match for match in _MONTH.finditer(sample.text) if _could_be_month(match)]
    yield from _years(sample, months)
    # A date that we cannot read might be one that we can, spelled another way.
    if all(map(_is_month, months)) and not _IN_FIGURES.search(sample.text):
        yield from _months(months)
        yield from _days(sample, months)
    yield from _weekdays(sample)


def _moving(kind: str, spans: Sequence[Span], steps: Sequence[int], spell: Callable[[int], list[str]]) -> list[Entity]:
    steps = [step for step in steps if step]
    return [Entity(kind, spans, lambda random, _: spell(random.choice(steps)))] if spans and steps else []


def _years(sample: Sample, months: list[Any]) -> list[Entity]:
    found = [match for match in _YEAR.finditer(sample.text) if not _CENTURY.match(match.group())]
    is_leap_day = any(_month(match) == 1 and 29 in _day_numbers(match) for match in months)
    if not found or is_leap_day or _SHORT_YEAR.search(sample.text):
        return []
    years = [(match.span("year"), int(match["year"])) for match in found]
    for match in found:
        first, until = int(match["year"]), int(match["until"] or 0)
        last = first + (until - first) % 100
        if match["until"] and (until > 12 or last - first <= 12):  # or else a month, as in 1990-04
            years.append((match.span("until"), last))
    values = {year for _, year in years}
    stride = 10 if any(match["decade"] for match in found) else 1
    steps = range(-MAX_YEAR_SHIFT, MAX_YEAR_SHIFT + 1, stride)
    allowed = [step for step in steps if min(values) + step >= 1000 and max(values) + step <= max(*values, _PRESENT)]
    if _CENTURY.search(sample.text):
        allowed = [step for step in allowed if all((year + step) // 100 == year // 100 for year in values)]
    return _moving(
        "year",
        [span for span, _ in years],
        allowed,
        lambda step: [str(year + step)[start - end :] for (start, end), year in years],
    )


def _could_be_month(match: Any) -> bool:
    """Not the verbs "may" and "march", nor "Jan" the person."""
    word = match["month"].rstrip(".")
    if match["day"] or _YEAR_FOLLOWS.match(match.string, match.end("month")):
        return True
    if word.capitalize() not in _MONTHS:
        return False
    return not word.islower() or word not in ("may", "march", "august") or _before(match) == "in"


def _is_month(match: Any) -> bool:
    """Not part of a name, as in "Theresa May" and "October Revolution"."""
    if match["day"] or _YEAR_FOLLOWS.match(match.string, match.end("month")):
        return True
    before, after = _before(match), word_after(match.string, match.end("month"))
    return (before.islower() or before.lower() in FUNCTION_WORDS) and not after.istitle()


def _before(match: Any) -> str:
    return word_before(match.string, match.start("month"))


def _month(match: Any) -> int:
    return [name[:3] for name in _MONTHS].index(match["month"][:3].casefold().capitalize())


def _day_numbers(match: Any) -> list[int]:
    return [int(day.rstrip("stndrh")) for day in match.captures("day")]


def _months(found: list[Any]) -> list[Entity]:
    def fits(match: Any, month: int) -> bool:
        return 0 <= month < 12 and max(_day_numbers(match), default=1) <= _MONTH_LENGTHS[month]

    def spell(old: str, month: int) -> str:
        name = _MONTHS[month]
        if old.capitalize() not in _MONTHS and name != "May":
            name = name[:3] + "." * old.endswith(".")
        return match_case(old, name)

    steps = [step for step in range(-11, 12) if all(fits(match, _month(match) + step) for match in found)]
    spans = [match.span("month") for match in found]
    return _moving("month", spans, steps, lambda step: [spell(m["month"], _month(m) + step) for m in found])


def _days(sample: Sample, found: list[Any]) -> list[Entity]:
    spans = [span for match in found for span in match.spans("day")]
    days = [day for match in found for day in _day_numbers(match)]
    known = set(spans)
    # "on the 12th", or a bare 12 in the question, may be one of these days.
    others = (match for match in _NUMBER.finditer(sample.text) if match.span() not in known)
    if not days or _DAY_IN_WORDS.search(sample.text):
        return []
    if any(int(match[1]) in days and (match[2] or match.start() >= sample.question_start) for match in others):
        return []

    def spell(old: str, day: int) -> str:
        suffix = {1: "st", 2: "nd", 3: "rd"}.get(day % 20, "th")
        return f"{day:02}" if old[0] == "0" and old.isdigit() else f"{day}{'' if old.isdigit() else suffix}"

    olds = [sample.text[slice(*span)] for span in spans]
    steps = range(1 - min(days), min(_MONTH_LENGTHS) - max(days) + 1)
    return _moving("day", spans, steps, lambda step: [spell(o, day + step) for o, day in zip(olds, days, strict=True)])


def _weekdays(sample: Sample) -> list[Entity]:
    # Without case, `regex` takes a Turkish I for ours, whatever its flags.
    found = [match for match in _WEEKDAY.finditer(sample.text) if match.group().isascii()]
    for match in found:
        neighbours = word_before(sample.text, match.start()), word_after(sample.text, match.end())
        if any(word.istitle() and word.lower() not in FUNCTION_WORDS and word not in _MONTHS for word in neighbours):
            return []  # Good Friday, the Sunday Times

    def spell(old: str, step: int) -> str:
        return match_case(old, _WEEKDAYS[(_WEEKDAYS.index(old.casefold().capitalize()) + step) % 7])

    spans = [match.span() for match in found]
    return _moving("weekday", spans, range(1, 7), lambda step: [spell(match.group(), step) for match in found])
