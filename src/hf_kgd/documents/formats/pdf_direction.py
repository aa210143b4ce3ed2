"""Right-to-left lines in reading order. PDFium's own order is often reversed, so this goes by the letters' places."""

import unicodedata
from collections.abc import Iterable, Sequence

import regex

from .pdf_lines import Word

Glyph = Word  # of one character

RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")
# A number or a Latin word with the signs inside it, in a word whose characters are listed from the right
_EMBEDDED = regex.compile(r"%?[\p{Bidi_Class=L}\d](?:[!-'*-~\u066b\u066c]*[\p{Bidi_Class=L}\d])?")
_BRACKET = regex.compile(r"[()](?=(\w)?)")
_SHAPED = regex.compile(r"[\ufb1d-\ufdff\ufe70-\ufefc]+")  # letters in the forms that they take beside others
_LAM, _ALEFS = "\u0644", ("\u0627", "\u0623", "\u0625", "\u0622")
_SAME_PLACE = 0.01  # points


def is_right_to_left(text: str, among_such: bool = False) -> bool:
    """By most of its letters. `among_such` text it is enough to have one such letter, or no letters at all.

    >>> is_right_to_left("PDF הוא קובץ"), is_right_to_left("It says שלום"), is_right_to_left("12 50", among_such=True)
    (True, False, True)
    """
    own = 0 if text.isascii() else len(RIGHT_TO_LEFT.findall(text))
    if among_such:
        return bool(own) or not _LEFT_TO_RIGHT.search(text)
    return own > 0 and own > len(_LEFT_TO_RIGHT.findall(text))


def in_reading_order(words: Iterable[Sequence[Glyph]], size: float) -> list[tuple[int, Word]]:
    """Each word with its number in `words`. Edges are mirrored, so that they grow along the line, as elsewhere."""
    placed = [
        (number, Word(_spelled(own), min(glyph.left for glyph in own), max(glyph.right for glyph in own)))
        for number, own in enumerate(words)
    ]
    runs: list[list[tuple[int, Word]]] = []  # A Latin phrase is one, and keeps its own order.
    for number, word in sorted(placed, key=lambda own: own[1].left):
        follows_latin = runs and not is_right_to_left(runs[-1][0][1].text, among_such=True)
        if follows_latin and not RIGHT_TO_LEFT.search(word.text) and word.left - runs[-1][-1][1].right < 0.6 * size:
            runs[-1].append((number, word))
        else:
            runs.append([(number, word)])
    ordered = []
    for run in reversed(runs):
        shift = run[0][1].left + run[-1][1].right
        ordered += [(number, Word(word.text, word.left - shift, word.right - shift)) for number, word in run]
    return ordered


def _spelled(glyphs: Sequence[Glyph]) -> str:
    clusters: list[Glyph] = []
    for glyph in glyphs:
        if clusters and (ligature := _ligature(clusters[-1], glyph)):
            clusters[-1] = ligature
        else:
            clusters.append(glyph)
    from_right = sorted(clusters, key=lambda glyph: -glyph.left - glyph.right)
    text = _EMBEDDED.sub(lambda run: run[0][::-1], "".join(glyph.text for glyph in from_right))
    # Some programs name a bracket by its shape, and others by its role.
    text = _BRACKET.sub(lambda bracket: "(" if bracket[1] else ")", text)
    return _SHAPED.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)


def _ligature(one: Glyph, two: Glyph) -> Glyph | None:
    """Lam and alef are one shape. Its two letters share its box, in either order, or each has an equal part."""
    lam, alef = (one, two) if one.text == _LAM else (two, one)
    if lam.text != _LAM or alef.text not in _ALEFS:
        return None
    shift = alef.left - lam.left
    is_as_wide = abs(alef.right - lam.right - shift) < _SAME_PLACE
    if is_as_wide and min(abs(shift), abs(alef.left - lam.right)) < _SAME_PLACE:
        return Glyph(lam.text + alef.text, lam.left, alef.right)
    return None
