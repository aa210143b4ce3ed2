"""The asides of a reference book that nobody reads aloud: pronunciations, dates of birth, other names.

A bracket may hold a condition, as in "(members only)". So only these few forms go, and every other one stays.
"""

import re

from .words import ASKS, ASKS_HOW_MANY, ASKS_WHEN, stems

_MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_DATE = rf"(?:{_MONTH} \d\d?, |\d\d? {_MONTH} )?\d{{4}}"
_NAME = r"""["\u201c]?[^\W\d][\w'-]*(?: [^\W\d][\w'-]*){0,2}["\u201d]?"""
_OTHER_NAMES = rf"(?:also|commonly|often|sometimes) (?:known as|called|spelled|referred to as) {_NAME}(?: or {_NAME})?"
_ASIDE = re.compile(
    r" \((?:[ ;,]|or)+\)(?=,? (?:is|are|was|were|also|or)\b)"  # what is left where a pronunciation was stripped
    r"| \(/[^()/]*[\u0250-\u02ff][^()/]*/\)"  # a pronunciation
    rf"|(?P<dates> \([ ;]*born {_DATE}\)(?=,? is an? )| \([ ;]*{_DATE} ?[\u2013-] ?{_DATE}\)(?=,? was an? ))"
    rf"| \([ ;]*{_OTHER_NAMES}\)"
    rf"|, {_OTHER_NAMES},(?= (?:is|are|was|were) )"
)
_ASKS_YES_OR_NO = re.compile(r"\W*(?:is|are|was|were|does|did|has|had|could)\b", re.IGNORECASE)
_ASKS_WHO = re.compile(
    r"\bwho(?:['\u2019]s| is| was)\b(?!.*\b(?:or|than)\b)|\bheard of\b|\btell me about\b", re.IGNORECASE
)
_ASKS_FOR_ASIDE = re.compile(
    r"\b(?:born|birth\w*|di(?:e|ed)|death|a?live[ds]?|age|names?|terms?|words?|call(?:ed)?|known|same|spel\w+|pronoun\w+)\b",
    re.IGNORECASE,
)


def without_asides(source: str, line: str) -> str:
    """The source without those asides, unless the user's line may be about them.

    >>> source = "Ada Voss (born May 2, 1950) is a builder (of towers only)."
    >>> without_asides(source, "Who is she?"), without_asides(source, "How old is she?") == source
    ('Ada Voss is a builder (of towers only).', True)
    """
    if "`" in source or "\n" in source or any(cue.search(line) for cue in (_ASKS_FOR_ASIDE, ASKS_WHEN, ASKS_HOW_MANY)):
        return source
    asked = set(stems(line))
    # Dates answer more questions than any list of words foresees: "Is she young?", "Did she see the war?"
    may_need_dates = (ASKS.search(line) or _ASKS_YES_OR_NO.match(line)) and not _ASKS_WHO.search(line)

    def kept(aside: re.Match[str]) -> str:
        return aside[0] if asked.intersection(stems(aside[0])) or (aside["dates"] and may_need_dates) else ""

    return _ASIDE.sub(kept, source)
