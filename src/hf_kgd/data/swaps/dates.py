"""Months, days and weekdays. All of a kind move by one step, so their order and their distances stay."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import regex

from .english import FUNCTION_WORDS, MONTH_NAME, MONTHS, SEASONS, match_case
from .sample import Entity, Sample, Span, word_after, word_before

_MONTH_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

# Around a number that stands by itself, and is no part of a code, a decimal or a time.
START, END = r"(?<![\p{Latin}\d]|\d[.,:](?=\d{1,3}(?!\d))|\d[.:])", r"(?![\p{Latin}\d%]|[.:]\d|,\d{3}(?!\d))"
_MONTH_WORD = rf"(?<!\p{{L}})(?P<month>(?i:{MONTH_NAME})(?:(?<=\b\w{{3}}|Sept)\.(?= \d))?)(?!\p{{L}})"
_DAY = rf"{START}(?P<day>(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?){END}"
_DAYS = rf"{_DAY}(?:(?: ?[-\u2013/] ?|,? (?:and|to|or|through) ){_DAY})?"
_MONTH = regex.compile(rf"{_DAYS}(?:\s(?:of\s)?|-){_MONTH_WORD}|{_MONTH_WORD}(?:\s(?:the\s)?{_DAYS})?")
_YEAR_FOLLOWS = regex.compile(r",?\s(?:of\s)?\d{3,4}\b")
_IN_FIGURES = regex.compile(r"\b\d{1,4}([-/.])\d\d?\1\d{2,4}\b|\b\d\d?/\d\d?\b")
_DAY_IN_WORDS = regex.compile(rf"(?i)\b(?:first|second|third|[a-z]+th) (?:day )?of (?:{MONTH_NAME})\b")
_NUMBER = regex.compile(r"\b(\d\d?)(st|nd|rd|th)?\b")
_WEEKDAY = regex.compile(rf"(?i)\b(?:{'|'.join(_WEEKDAYS)})(?=s?\b)")
# What ties a date to its part of the year, or a weekday to its part of the week.
_SEASON = regex.compile(
    r"(?i)\b(?:\L<seasons>|monsoon|harvest|mid-?season|solstice|equinox|snow|rainfall|temperature|climate"
    r"|(?:the|in|that) fall\b(?! of \D)|quarter of \d|(?:warm|cold|hott|cool|wett|dri)est"
    r"|(?:end|start|beginning|half) of (?:the year|that year|\d{4})|(?:early|late|mid)[ -](?:in )?\d{4}\b)",
    seasons=SEASONS,
)
_FIXED_DAY = regex.compile(r"Christmas|Easter\b|Halloween|New Year|September 11|\p{Lu}\S+ (?:Day|Eve)\b")
_PART_OF_WEEK = regex.compile(r"(?i)\b(?:week-?(?:end|day)|sabbath|worship|church|easter\b|day of the week)")


def date_spans(text: str) -> list[Span]:
    """Where numbers are days or months, and so are no quantities."""
    return [match.span() for pattern in (_MONTH, _IN_FIGURES) for match in pattern.finditer(text)]


def has_leap_day(text: str) -> bool:
    return any(_month(match) == 1 and 29 in _day_numbers(match) for match in _MONTH.finditer(text) if match["day"])


def find_dates(sample: Sample) -> Iterator[Entity]:
    months = [match for match in _MONTH.finditer(sample.text) if _could_be_month(match)]
    # A date that we cannot read might be one that we can, spelled another way.
    if (
        months
        and all(map(_is_month, months))
        and not (_IN_FIGURES.search(sample.text) or _FIXED_DAY.search(sample.text))
    ):
        if not _SEASON.search(sample.text):
            yield from _months(months)
        yield from _days(sample, months)
    yield from _weekdays(sample)


def moving(kind: str, spans: Sequence[Span], steps: Sequence[int], spell: Callable[[int], list[str]]) -> list[Entity]:
    """The entity whose spans all move by one of the steps, if there is a step other than 0."""
    steps = [step for step in steps if step]
    return [Entity(kind, spans, lambda random, _: spell(random.choice(steps)))] if spans and steps else []


def _could_be_month(match: Any) -> bool:
    """Not the verbs "may" and "march", nor "Jan" the person."""
    word = match["month"].rstrip(".")
    if match["day"] or _YEAR_FOLLOWS.match(match.string, match.end("month")):
        return True
    if word.capitalize() not in MONTHS:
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
    return [name[:3] for name in MONTHS].index(match["month"][:3].casefold().capitalize())


def _day_numbers(match: Any) -> list[int]:
    return [int(day.rstrip("stndrh")) for day in match.captures("day")]


def _months(found: list[Any]) -> list[Entity]:
    def fits(match: Any, month: int) -> bool:
        return 0 <= month < 12 and max(_day_numbers(match), default=1) <= _MONTH_LENGTHS[month]

    def spell(old: str, month: int) -> str:
        name = MONTHS[month]
        if old.capitalize() not in MONTHS and name != "May":
            name = name[:3] + "." * old.endswith(".")
        return match_case(old, name)

    steps = [step for step in range(-11, 12) if all(fits(match, _month(match) + step) for match in found)]
    spans = [match.span("month") for match in found]
    return moving("month", spans, steps, lambda step: [spell(m["month"], _month(m) + step) for m in found])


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
    return moving("day", spans, steps, lambda step: [spell(o, day + step) for o, day in zip(olds, days, strict=True)])


def _weekdays(sample: Sample) -> list[Entity]:
    # Without case, `regex` takes a Turkish I for ours, whatever its flags.
    found = [match for match in _WEEKDAY.finditer(sample.text) if match.group().isascii()]
    if not found or _PART_OF_WEEK.search(sample.text):
        return []
    for match in found:
        neighbours = word_before(sample.text, match.start()), word_after(sample.text, match.end())
        if any(word.istitle() and word.lower() not in FUNCTION_WORDS and word not in MONTHS for word in neighbours):
            return []  # Good Friday, the Sunday Times

    def spell(old: str, step: int) -> str:
        return match_case(old, _WEEKDAYS[(_WEEKDAYS.index(old.casefold().capitalize()) + step) % 7])

    spans = [match.span() for match in found]
    return moving("weekday", spans, range(1, 7), lambda step: [spell(match.group(), step) for match in found])
