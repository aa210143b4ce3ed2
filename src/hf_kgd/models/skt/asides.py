"""The asides of a reference book that nobody reads aloud: pronunciations, dates of birth, other names.

A bracket may hold a condition, as in "(members only)". So only these few forms go, and every other one stays.
"""

import re

from .words import ASKS_HOW_MANY, ASKS_WHEN, stems

_MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_DATE = rf"(?:{_MONTH} \d\d?, |\d\d? {_MONTH} )?\d{{4}}"
_NAME = r"""["\u201c]?[^\W\d][\w'-]*(?: [^\W\d][\w'-]*){0,2}["\u201d]?"""
_OTHER_NAMES = rf"(?:also|commonly|often|sometimes) (?:known as|called|spelled|referred to as) {_NAME}(?: or {_NAME})?"
_ASIDE = re.compile(
    r" \((?:[ ;,]|or)+\)(?=,? (?:is|are|was|were|also|or)\b)"  # what is left where a pronunciation was stripped
    r"| \(/[^()/]*[\u0250-\u02ff][^()/]*/\)"  # a pronunciation
    rf"| \([ ;]*born {_DATE}\)(?=,? is an? )"
    rf"| \([ ;]*{_DATE} ?[\u2013-] ?{_DATE}\)(?=,? was an? )"
    rf"| \([ ;]*{_OTHER_NAMES}\)"
    rf"|, {_OTHER_NAMES},(?= (?:is|are|was|were) )"
    r"| \(see (?:above|below)\)"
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
    return _ASIDE.sub(lambda aside: "" if asked.isdisjoint(stems(aside[0])) else aside[0], source)
