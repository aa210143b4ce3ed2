"""Fractions that a PDF stacks over and under a drawn bar."""

import ctypes
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from .pdf_drawings import Drawings

_WIDEST_BAR = 60  # points
_MOST_BARS = 100  # on a page, since each is sought among all its characters


class Fraction(NamedTuple):
    """The offsets of its two halves in the page's text."""

    start: int
    top_end: int
    bottom_start: int
    end: int


def fractions(page: Any, text: str, drawings: Drawings) -> Iterator[Fraction]:
    def origin(index: int) -> tuple[float, float]:
        pdfium.FPDFText_GetCharOrigin(page, index, x := ctypes.c_double(), y := ctypes.c_double())
        return x.value, -y.value

    def half(index: int, step: int, left: float, right: float, depth: int, side: int) -> int:
        """The last character in this direction that stands on one side of the bar."""
        while 0 <= index + step < len(text) and text[index + step] not in "\r\n":
            x, y = origin(index + step)
            if not left - 1 < x < right or not 0 < side * (y - depth) < 16 or (side > 0 and y - depth < 5):
                break
            index += step
        return index

    rules = ((depth, *rule) for depth, level in drawings.rules.items() for rule in level)
    for depth, left, right in islice((rule for rule in rules if rule[2] - rule[1] < _WIDEST_BAR), _MOST_BARS):
        top, bottom = (pdfium.FPDFText_GetCharIndexAtPos(page, (left + right) / 2, y - depth, 4, 4) for y in (5, -5))
        if not 0 <= top < bottom < min(len(text), top + 30) or not origin(top)[1] < depth < origin(bottom)[1] - 4:
            continue
        start, top_end = half(top, -1, left, right, depth, -1), half(top, 1, left, right, depth, -1) + 1
        bottom_start, end = half(bottom, -1, left, right, depth, 1), half(bottom, 1, left, right, depth, 1) + 1
        # A sum has a line between its numbers too, but no words at the height of the line.
        beside = (
            at for at in (*range(start - 3, start), *range(end, end + 4)) if text[at : at + 1].strip() and at >= 0
        )
        if not text[top_end:bottom_start].strip() and any(0 < origin(at)[1] - depth < 5 for at in beside):
            start += len(text[start:top_end]) - len(text[start:top_end].lstrip())
            yield Fraction(start, top_end, bottom_start, start + len(text[start:end].rstrip()))
