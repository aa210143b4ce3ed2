"""The numbers and bullets that a program puts before the items of a list."""

import re

from .blocks import Part
from .inline import TICKS

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v"}
_ROMAN |= {4: "iv", 1: "i"}
_TYPED = re.compile(r"[•◦▪‣●○■·*-]\s+(?=[^\W\d])|[•◦▪‣●○■]\s*")


def numeral(count: int, style: str) -> str:
    """`style` is how the first item is numbered.

    >>> [numeral(14, style) for style in ("1", "a", "I")], numeral(28, "a"), numeral(3, "01")
    (['14', 'n', 'XIV'], 'bb', '03')
    """
    if style not in ("a", "A", "i", "I") or not 0 < count < 4000:
        return str(count).zfill(2 * (style == "01"))
    if style in "aA":
        return chr(ord(style) + (count - 1) % 26) * ((count + 25) // 26)
    letters = ""
    for value, sign in _ROMAN.items():
        times, count = divmod(count, value)
        letters += sign * times
    return letters.upper() if style == "I" else letters


def bullet(sign: str) -> str:
    """The marker for a bullet. A tick or a cross says something, and so it stays."""
    return sign if sign in TICKS else "-"


def paragraph(text: str, marker: str = "", depth: int = 0) -> Part:
    """A paragraph, which is also an item if its author has typed a bullet."""
    if not marker and "\n" not in text and (typed := _TYPED.match(text)):
        return Part(text[typed.end() :], marker="-", depth=depth)
    return Part(text, marker=marker, depth=depth)
