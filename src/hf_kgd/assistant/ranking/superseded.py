"""Outdated values, as in "it was 8, but now it is 9". The reader takes whichever is nearer the question's words."""

import re

_CLAUSE_END = re.compile(r"[;()]|,\s|\s(?=but\s|and\s(?:is|are|now)\b)")
_FORMER = re.compile(
    r"\b(?:(?<!is )(?<!are )(?<!be )used to|formerly|previously|originally|no longer|instead of"
    r"|(?:up|down) from|at first)\b",
    re.IGNORECASE,
)
_CHANGED_FROM = re.compile(
    r"\b(?:chang|rais|ris|rose|increas|reduc|lower|cut|fell|fall|drop|mov|went|gone|extend|shorten)\w* (?:\w+ ){0,3}"
    r"from\W*$"
)
_NOW = re.compile(r"\b(?:now|nowadays|currently|today|from now on|these days)\b", re.IGNORECASE)
_PAST = re.compile(r"\b(?:was|were|did|had|old|former\w*|previous\w*|original\w*|use to)\b", re.IGNORECASE)


def is_superseded(question: str, sentence: str, start: int, end: int) -> bool:
    """Whether a question about the present would get a value of the past.

    >>> sentence = "The gate was locked at 8, but now it is locked at 9."
    >>> [is_superseded("When is it locked?", sentence, start, start + 1) for start in (23, 50)]
    [True, False]
    """
    if _PAST.search(question):
        return False
    before, after = _CLAUSE_END.split(sentence[:start])[-1], _CLAUSE_END.split(sentence[end:])[0]
    if _FORMER.search(before) or _CHANGED_FROM.search(before):
        return True
    clause = before + sentence[start:end] + after
    return bool(_PAST.search(clause) and _NOW.search(sentence) and not _NOW.search(clause))
