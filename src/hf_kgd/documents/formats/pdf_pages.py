"""A PDF's pages as lines of placed words, through PDFium. Only a PDF's reader imports this."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from ...errors import InputError, first_line

MAX_PAGES = 5000
MAX_CHARACTERS = 15_000_000

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe, even across documents.
_HYPHEN = "\ufffe"  # PDFium's mark for a hyphen that ends a line
_LINE = re.compile(rf"[^\r\n{_HYPHEN}]+{_HYPHEN}?")
_WORD = re.compile(r"[^\s\0-\x1f]+")
_NOTE_NUMBER = re.compile(r"\d{1,3}(?=[^\W\d_])")
_LAST_DIGITS = re.compile(r"(?<=.)\d{1,3}(?=\W{0,2}\Z)")
_BOLD = re.compile(rb"bold|black|heavy|cmbx|-medi\b", re.IGNORECASE)
_SPELLINGS = str.maketrans(
    {_HYPHEN: "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
    | dict.fromkeys("\uf0b7\uf0a7\uf0d8\uf0fc", "•")  # Word's bullets, from symbol fonts
)


class Word(NamedTuple):
    text: str
    left: float
    right: float


@dataclass(eq=False, slots=True)
class Line:
    """In points, along the line's own direction of writing. `y` grows down the page."""

    words: list[Word]
    y: float
    size: float
    is_bold: bool
    page: int
    text: str = field(init=False)
    left: float = field(init=False)
    right: float = field(init=False)

    def __post_init__(self) -> None:
        self.text = " ".join(word.text for word in self.words)
        self.left, self.right = self.words[0].left, self.words[-1].right


class Page(NamedTuple):
    lines: list[Line]
    is_picture: bool


def read_pages(content: bytes) -> list[Page]:
    with _ONE_AT_A_TIME:
        try:
            with closing(pypdfium2.PdfDocument(content)) as pdf:
                return list(_pages(pdf))
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
                raise InputError("it is locked with a password. Save a copy without one.") from None
            raise InputError(f"it is damaged, or is not a PDF ({first_line(error)}). Fetch or save it again.") from None


def _pages(pdf: pypdfium2.PdfDocument) -> Iterator[Page]:
    if len(pdf) > MAX_PAGES:
        raise InputError(f"it has {len(pdf):,} pages, and the limit is {MAX_PAGES:,}. Split it.")
    characters = 0
    for number in range(1, len(pdf) + 1):
        with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as text:
            if (characters := characters + text.count_chars()) > MAX_CHARACTERS:
                raise InputError(f"it has more than {MAX_CHARACTERS:,} characters, which is the limit. Split it.")
            lines = list(_Characters(text, number).lines(_dots(page)))
            yield Page(lines, sum(len(line.text) for line in lines) < 100 and _is_picture(page, bool(lines)))


def _is_picture(page: pypdfium2.PdfPage, has_text: bool) -> bool:
    """A scanner may stamp a few words on its picture. Letters drawn as outlines are a picture too."""
    if not has_text:
        return pdfium.FPDFPage_CountObjects(page) > 10 or any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    boxes = (image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    return sum((right - left) * (top - bottom) for left, bottom, right, top in boxes) > 0.6 * math.prod(page.get_size())


def _dots(page: pypdfium2.PdfPage) -> dict[int, float]:
    """The right edge of each small shape, by its depth. Browsers draw a list's bullets instead of writing them."""
    dots, (left, bottom, right, top) = {}, (ctypes.c_float() for _ in range(4))
    for number in range(pdfium.FPDFPage_CountObjects(page.raw)):
        shape = pdfium.FPDFPage_GetObject(page.raw, number)
        if pdfium.FPDFPageObj_GetType(shape) == pdfium.FPDF_PAGEOBJ_PATH:
            pdfium.FPDFPageObj_GetBounds(shape, left, bottom, right, top)
            if 2 < right.value - left.value < 8 and 2 < top.value - bottom.value < 8:
                dots[-round((top.value + bottom.value) / 2)] = right.value
    return dots


class _Characters:
    def __init__(self, page: pypdfium2.PdfTextPage, number: int) -> None:
        self._page, self._number = page.raw, number
        self._box, self._matrix, self._font = pdfium.FS_RECTF(), pdfium.FS_MATRIX(), ctypes.create_string_buffer(256)
        self._text, count = page.get_text_range(errors="replace"), page.count_chars()
        if len(self._text) != count:  # The text skips or joins characters, so its offsets are not theirs.
            self._text = "".join(
                _HYPHEN if code == 2 else chr(min(code, 0x10FFFF))
                for code in (pdfium.FPDFText_GetUnicode(self._page, index) for index in range(count))
            )

    def lines(self, dots: dict[int, float]) -> Iterator[Line]:
        for line in _LINE.finditer(self._text):
            if not (spans := [word.span() for word in _WORD.finditer(self._text, *line.span())]):
                continue
            size, (_, along) = self._size(spans[0][0]), self._baseline(spans[0][0])
            words = [
                Word(self._spelling(start, end), self._edges(start, along)[0], self._edges(end - 1, along)[1])
                for start, end in spans
            ]
            # PDFium makes one line of cells that stand half a line apart.
            cuts = [
                at
                for at in range(1, len(words))
                if words[at].left - words[at - 1].right > 0.6 * size
                and abs(self._baseline(spans[at][0])[0] - self._baseline(spans[at - 1][0])[0]) > 0.4 * size
            ]
            for first, stop in pairwise([0, *cuts, len(words)]):
                probes = spans[first][0], spans[(first + stop) // 2][0], spans[stop - 1][0]
                yield self._line(words[first:stop], probes, dots)

    def _line(self, words: list[Word], probes: tuple[int, int, int], dots: dict[int, float]) -> Line:
        size, middle = sorted((self._size(index), index) for index in probes)[1]
        y, _ = self._baseline(middle)
        level = range(round(y - 0.6 * size), round(y)) if size < 30 else ()
        if any(0 < words[0].left - dots.get(depth, math.inf) < 2 * size for depth in level):
            words.insert(0, Word("•", words[0].left - size, words[0].left - size / 2))
        return Line(words, y, max(round(size, 1), 1), all(map(self._is_bold, probes)), self._number)

    def _spelling(self, start: int, end: int) -> str:
        word = self._text[start:end]
        if (number := _NOTE_NUMBER.match(word)) and self._is_raised(start, start + number.end()):
            word = f"{number[0]} {word[number.end() :]}"  # It opens a footnote, and is not part of the first word.
        elif not word.isalpha() and (digits := _LAST_DIGITS.search(word)):
            last = digits.end() - 1
            if self._is_raised(start + last, start):
                raised = next(at for at in range(*digits.span()) if self._is_raised(start + at, start))
                # After punctuation it can only mark a footnote. Elsewhere, 10^6 is not 106.
                is_note = word[raised - 1] in '.,;:!?"\u201d'
                word = word[:raised] + (word[digits.end() :] if is_note else f"^{word[raised:]}")
        if word.isascii():
            return word
        return word.translate(_SPELLINGS).encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _is_raised(self, index: int, above: int) -> bool:
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        pdfium.FPDFText_GetCharBox(self._page, index, left, right, bottom, top)
        y, along = self._baseline(above)
        return along == (1, 0) and bottom.value + y > 0.2 * self._size(above)

    def _size(self, index: int) -> float:
        pdfium.FPDFText_GetMatrix(self._page, index, self._matrix)
        return abs(pdfium.FPDFText_GetFontSize(self._page, index)) * math.hypot(self._matrix.c, self._matrix.d)

    def _baseline(self, index: int) -> tuple[float, tuple[int, int]]:
        """Its depth, and the axis along which the text runs."""
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self._page, index, x, y)
        pdfium.FPDFText_GetMatrix(self._page, index, self._matrix)
        a, b = self._matrix.a, self._matrix.b
        east, north = (1 if a >= 0 else -1, 0) if abs(a) >= abs(b) else (0, 1 if b > 0 else -1)
        return north * x.value - east * y.value, (east, north)

    def _edges(self, index: int, along: tuple[int, int]) -> tuple[float, float]:
        box = self._box
        pdfium.FPDFText_GetLooseCharBox(self._page, index, box)
        low, high = (box.left, box.right) if along[0] else (box.bottom, box.top)
        return (low, high) if sum(along) > 0 else (-high, -low)

    def _is_bold(self, index: int) -> bool:
        self._font.value = b""
        pdfium.FPDFText_GetFontInfo(self._page, index, self._font, len(self._font), None)
        return bool(_BOLD.search(self._font.value))
