"""Whether a number is used as a year or as an amount, from the words around it."""

from enum import Enum, auto
from typing import Any, NamedTuple

import regex

from .dates import END, START
from .english import COUNTED, DATING_VERBS, FUNCTION_WORDS, LABELS, MONTH_NAME, SEASONS, UNITS
from .sample import Sample, Span, word_before

_SAME_ERA = 100  # years within which a number without a cue is taken to be one more year of the text

_NUMERAL = regex.compile(
    rf"{START}(?P<digits>[1-9][0-9]{{0,3}})(?:(?P<decade>(?<=\d\d0)['\u2019]?s\b)"
    rf"|(?<=\d{{3}})[-\u2013\u2014/](?P<until>[0-9][0-9]){END}(?![-/]\d)|{END})"
)
_ROUGHLY = r"(?:about|approximately|roughly|at least)"
_ABOUT = rf"(?:(?:{_ROUGHLY}|around) )?"
_REST_OF_RANGE = r"(?:(?: ?[-\u2013\u2014/] ?| (?:to|and|or) )(?:(?<!\d{4}\D+)|(?=[\d,]{4}))\d[\d,.]*(?<=\d))?+"
_MODIFIERS = r"(?:(?!(?i:\L<function_words>)\b)[\p{L}-]+ ){0,2}?"
_PLURAL = r"(?!\L<function_words>\b)(?:\L<counted>|\p{Ll}{2,}(?<![siu]|ward)s)\b"


def _pattern(source: str) -> Any:
    lists = {"function_words": FUNCTION_WORDS, "units": UNITS, "counted": COUNTED}
    return regex.compile(source, ignore_unused=True, dating_verbs=DATING_VERBS, seasons=SEASONS, **lists)


# These match where the number starts.
_CURRENCY = _pattern(r"(?<=\p{Sc} ?)")
_DATE_BEFORE = _pattern(rf"(?i)(?<=\b(?:{MONTH_NAME})\.?(?: \d\d?(?:st|nd|rd|th)?)?,? (?:of )?|\b\d\d?[-/]\d\d?[-/])")
_TIME_BEFORE = _pattern(
    r"(?i)(?<=\b(?:in|since|until|till|during|before|after|circa|(?:ca?|est|[bdr])\.|as of"
    r"|as (?:early|late) as|years?(?: of)?"
    rf"|born|died|dated|(?:\L<seasons>|fall|end|start|beginning)(?: of)?|fiscal|AD) {_ABOUT}"
    r"|\b(?:early|late|mid|pre|post)[ -])"
)
_EVENT_BEFORE = _pattern(r"(?<=\p{Lu}\p{Ll}+ of |\b\d{4}[-\u2013\u2014])")  # "the Act of 1882", "1569-1795"
_LIFETIME = _pattern(r"(?<=\p{Lu}\p{L}+ \()\d{3}[-\u2013]\d{3}\)")
_OPENS_SENTENCE = _pattern(r"(?<=\b(?:In|Since|Until|During) )")
_MAYBE_TIME_BEFORE = _pattern(rf"(?i)(?<=\b(?:by|from|between|around|through|throughout) {_ABOUT})")
_DATING_VERB = _pattern(r"(?i)(?<=\b\L<dating_verbs>:? )")
# Too weak to date a round number: "dates to 1887", "1887 saw", "the famous 1887 ruling", "(Voss, 1887)".
_HINT_OF_TIME = _pattern(
    r"(?<=\b(?:to|for) )|(?<=^|[.!?]\s+)|(?<=\b(?i:the|an?) \p{Ll}+ )\d+ (?!\L<function_words>\b)\p{L}|(?<=, )\d+\)"
)
_ESTIMATE = _pattern(rf"(?i)(?<=\b{_ROUGHLY} )")
_DETERMINER = _pattern(r"(?i)(?<=(?:\b(?:the|an?|its|his|her|their|this|that|which|what)|['\u2019]s) )")
_SIZE_BEFORE = _pattern(
    r"(?i)(?<=\b(?:nearly|almost|some|over|than|only|up to|at least|at most|estimated|another|further|as many as"
    r"|number(?:ed|ing|s)|total(?:l?ed|l?ing|s)|costs?|scored"
    r"|(?:rose|rising|fell|falling|grew|growing|dropp(?:ed|ing)|(?:\w+creas|reduc)(?:ed|ing)) (?:by|from|to)"
    r"|(?:population|total|capacity|crew|force|army|size|height|length|score|average|maximum|minimum|sum|price|number)"
    rf" (?:of|is|was)) {_ABOUT}(?:[\d,]+ (?:to|and) )?)"
)
# These match where it ends.
_UNIT = _pattern(rf"{_REST_OF_RANGE}(?: ?[%\xb0]|[ \xa0-]\L<units>\b|-(?:strong|man|year|foot|seat|page)\b)")
_COUNTED = _pattern(rf"{_REST_OF_RANGE}\+? (?:\L<counted>\b|of (?:them|whom)\b)")
_PLURAL_NEXT = _pattern(rf"{_REST_OF_RANGE}\+? {_PLURAL}")
_PLURAL_SOON = _pattern(rf"{_REST_OF_RANGE}\+? (?:{_MODIFIERS}{_PLURAL}|\p{{Lu}}\p{{Ll}}+s\b)")
_PLURAL_VERB = _pattern(r" (?:were|are|have|died)\b")
_ERA = _pattern(rf"{_REST_OF_RANGE} ?(?:(?P<bc>BCE?\b|B\.C\.)|AD\b|CE\b|A\.D\.)")
_DATE_AFTER = _pattern(r"-\d\d-\d\d\b|[-\u2013\u2014](?:\d{4}\b|present)")
_CLAUSE_GOES_ON = _pattern(rf"{_REST_OF_RANGE}(?:[,.;:)?]|\Z| (?!of\b)\L<function_words>\b)")

_ASKS_TIME = regex.compile(r"(?i)\b(?:what|which) (?:year|date)|^\W*when\b|\bwhen\W*$")
_ASKS_AMOUNT = regex.compile(r"(?i)\bhow (?:many|much|large|big|tall|high|far|old)\b|\bwhat (?:number|percent)")


class Use(Enum):
    YEAR = auto()
    AMOUNT = auto()
    UNCLEAR = auto()  # or a name, as in "Windows 2000". It is never swapped.


class Numeral(NamedTuple):
    """A whole number of up to four digits, which is how a year is written."""

    span: Span
    value: int
    use: Use
    is_bc: bool
    is_decade: bool
    until: Span | None  # the "18" of "1914-18"


def read_numerals(sample: Sample) -> list[Numeral]:
    """The numbers that could be years: 100 to 2099, and any beside "BC" or "AD".

    >>> row = {"question": "Who?", "answers": {"text": [], "answer_start": []}}
    >>> sample = Sample({**row, "context": "In 1812, 1500 soldiers took Hill 1066."})
    >>> [numeral.use.name for numeral in read_numerals(sample)]
    ['YEAR', 'AMOUNT', 'UNCLEAR']
    """
    text = sample.text
    found = [match for match in _NUMERAL.finditer(text) if 100 <= int(match["digits"]) < 2100 or _has_era(match)]
    uses = [_use(sample, match) for match in found]
    years = {int(match["digits"]) for match, use in zip(found, uses, strict=True) if use is Use.YEAR}
    stated: dict[int, set[Use]] = {}  # how the context uses each number
    numerals = []
    for match, use in zip(found, uses, strict=True):
        value, era = int(match["digits"]), _ERA.match(text, match.end())
        if use is None:
            is_among_years = any(abs(value - year) <= _SAME_ERA for year in years)
            use = Use.YEAR if is_among_years and not _may_be_count(match) else Use.UNCLEAR
        if match.start() < sample.question_start:
            stated.setdefault(value, set()).add(use)
        elif stated.get(value) == {Use.YEAR}:  # A question is terse: "How were 1994 sales?"
            use = Use.YEAR
        until = match.span("until") if match["until"] else None
        numerals.append(
            Numeral(match.span("digits"), value, use, bool(era and era["bc"]), bool(match["decade"]), until)
        )
    return numerals


def has_unit(text: str, start: int, end: int) -> bool:
    return bool(_CURRENCY.match(text, start) or _UNIT.match(text, end))


def counts_something(sample: Sample, start: int, end: int) -> bool:
    """Whether a unit, a plural noun or the question shows the number to be an amount."""
    text = sample.text
    return has_unit(text, start, end) or bool(_PLURAL_SOON.match(text, end)) or _answers(sample, start, _ASKS_AMOUNT)


def is_label(text: str, start: int) -> bool:
    """Whether the number is part of a name: "Apollo 11", "room 1204"."""
    before = word_before(text, start)
    if before.lower() in LABELS or text[start - 1 : start] == "#":
        return True
    return before[:1].isupper() and before.lower() not in FUNCTION_WORDS and not _SIZE_BEFORE.match(text, start)


def _answers(sample: Sample, start: int, asks: Any) -> bool:
    return sample.in_answer(start) and bool(asks.search(sample.question))


def _has_era(match: Any) -> bool:
    return bool(_ERA.match(match.string, match.end())) or word_before(match.string, match.start()) == "AD"


def _is_round(match: Any) -> bool:
    return int(match["digits"]) % 50 == 0


def _may_be_count(match: Any) -> bool:
    """Whether it may count what the text leaves unsaid: "they lost 1537", "about 1500 died"."""
    text, (start, end) = match.string, match.span()
    before = word_before(text, start)
    may_follow_verb = before.islower() and before not in FUNCTION_WORDS
    if _is_round(match):
        return may_follow_verb or bool(_ESTIMATE.match(text, start) or _PLURAL_VERB.match(text, end))
    return may_follow_verb and bool(_CLAUSE_GOES_ON.match(text, end))


def _use(sample: Sample, match: Any) -> Use | None:
    """None if the words around it do not say."""
    text, (start, end), value = sample.text, match.span(), int(match["digits"])
    if match["decade"] or _has_era(match):
        return Use.YEAR
    if (start, end) in sample.answers and _ASKS_TIME.search(sample.question) and not has_unit(text, start, end):
        return Use.YEAR
    follows_month = _DATE_BEFORE.match(text, start)
    follows_time = follows_month or _TIME_BEFORE.match(text, start)
    if has_unit(text, start, end):
        return Use.UNCLEAR if follows_time and value >= 1000 else Use.AMOUNT  # "in 2010 dollars"
    if _COUNTED.match(text, end):  # "In 1914 soldiers left", but "it ended in 1500 deaths"
        if value >= 1000 and (_OPENS_SENTENCE.match(text, start) or (follows_month and not _is_round(match))):
            return Use.YEAR
        weak_cue = _MAYBE_TIME_BEFORE.match(text, start) or _DETERMINER.match(text, start)  # "the 1887 workers' strike"
        may_be_year = follows_time or (weak_cue and value % 10)
        return Use.UNCLEAR if may_be_year and value >= 1000 else Use.AMOUNT
    if _answers(sample, start, _ASKS_AMOUNT) and not (follows_time or _DETERMINER.match(text, start)):
        return Use.UNCLEAR if is_label(text, start) else Use.AMOUNT
    if value < 1000:
        return _use_of_three_digits(sample, start, end, bool(follows_time))
    return _use_of_four_digits(sample, start, end, _is_round(match), bool(follows_time))


def _use_of_three_digits(sample: Sample, start: int, end: int, follows_time: bool) -> Use | None:
    text = sample.text
    if _PLURAL_NEXT.match(text, end):
        return Use.AMOUNT
    is_one_in_so_many = regex.search(r"(?i)(?:\d|\bone) in $", text[max(0, start - 8) : start])
    if follows_time and _CLAUSE_GOES_ON.match(text, end) and not is_one_in_so_many:
        return Use.YEAR
    if _LIFETIME.match(text, start) or (_answers(sample, start, _ASKS_TIME) and not is_label(text, start)):
        return Use.YEAR
    if follows_time or _MAYBE_TIME_BEFORE.match(text, start):
        return None
    if _PLURAL_SOON.match(text, end) or _SIZE_BEFORE.match(text, start):
        return Use.AMOUNT
    return Use.UNCLEAR if is_label(text, start) else None


def _use_of_four_digits(sample: Sample, start: int, end: int, is_round: bool, follows_time: bool) -> Use | None:
    text = sample.text
    plural_next, determiner = _PLURAL_NEXT.match(text, end), _DETERMINER.match(text, start)
    if follows_time:
        return None if is_round and plural_next and not _OPENS_SENTENCE.match(text, start) else Use.YEAR
    if _DATING_VERB.match(text, start) and _CLAUSE_GOES_ON.match(text, end):
        return Use.YEAR
    if is_label(text, start):
        return Use.UNCLEAR
    maybe_time, plural_soon = _MAYBE_TIME_BEFORE.match(text, start), _PLURAL_SOON.match(text, end)
    if _SIZE_BEFORE.match(text, start):
        return Use.AMOUNT if plural_soon else Use.UNCLEAR
    is_dated = _EVENT_BEFORE.match(text, start) or _DATE_AFTER.match(text, end)
    if _answers(sample, start, _ASKS_TIME) or (is_dated and not (is_round and plural_soon)):
        return Use.YEAR
    if plural_soon and is_round:  # "the 2000 elections" need another year to be dated.
        return None if determiner or (maybe_time and not plural_next) else Use.AMOUNT
    if plural_next and not determiner:
        return None if maybe_time else Use.AMOUNT
    in_brackets = text[start - 1 : start] == "(" and text[end : end + 1] == ")"
    is_hinted = _HINT_OF_TIME.match(text, start) and not (is_round or plural_soon or _PLURAL_VERB.match(text, end))
    return Use.YEAR if maybe_time or determiner or in_brackets or is_hinted else None
