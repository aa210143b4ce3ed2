"""Misspelt words, corrected to words of the documents."""

import re
from collections.abc import Callable

from rapidfuzz.distance import OSA

from ..indexing.shelf import Shelf
from ..indexing.terms import WORD, terms

_SHORTEST, _TWO_EDITS_FROM = 4, 8  # letters
_MOST_CORRECTIONS = 8


def corrected(text: str, shelf: Shelf, is_common: Callable[[str], bool]) -> str:
    """A real word that the documents lack must stay, since it shows that they do not say. So must a name."""
    tried = 0

    def correct(match: re.Match[str]) -> str:
        nonlocal tried
        word = match.group().casefold()
        is_name = match.start() > 0 and match.group().istitle()
        if len(word) < _SHORTEST or not word.isalpha() or is_name or all(map(shelf.frequency, terms(word))):
            return match.group()
        if is_common(word) or (tried := tried + 1) > _MOST_CORRECTIONS:
            return match.group()
        return _nearest(word, shelf) or match.group()

    return WORD.sub(correct, text)


def _nearest(word: str, shelf: Shelf) -> str | None:
    """The commonest of the nearest words. A slip seldom hits the first letter, unless it swaps the first two."""
    edits = 2 if len(word) >= _TWO_EDITS_FROM else 1
    counts: dict[str, int] = {}
    for letter in {*word[:2]}:
        counts |= shelf.store.words_starting(letter, len(word) - edits, len(word) + edits)
    ranked = ((OSA.distance(word, other, score_cutoff=edits), -count, other) for other, count in counts.items())
    distance, _, nearest = min(ranked, default=(edits + 1, 0, ""))
    return nearest if distance <= edits else None
