"""A PDF's pages as lines of placed words, through PDFium. Only what handles a PDF imports this."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import groupby, pairwise

import pypdfium2
import pypdfium2.raw as pdfium
from tqdm import tqdm

from ...errors import InputError, first_line
from . import pdf_ocr
from .equations import fraction
from .inline import Lowered, Raised, in_font, joined, note_mark, without_private_codes
from .pdf_direction import Glyph, in_reading_order, is_right_to_left
from .pdf_drawings import Drawings
from .pdf_forms import read_annotations, with_fields
from .pdf_fractions import fractions
from .pdf_lines import Line, Page, Word
from .pdf_symbols import in_open_symbol

MAX_PAGES = 5000
MAX_CHARACTERS = 15_000_000

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe, even across documents.
_HYPHEN = "\ufffe"  # PDFium's mark for a hyphen that ends a line
_STACKED = "\ufffc"  # stands for the characters of a fraction
_LINE = re.compile(rf"[^\r\n{_HYPHEN}]+{_HYPHEN}?")
_WORD = re.compile(r"[^\s\0-\x1f]+")
_NOTE_NUMBER = re.compile(r"\d{1,3}(?=[^\W\d_])")
_RUN_END = re.compile(r"(?<=.)(?:\d(?!\w)|(?<=\d)[^\W\d](?!\w))")  # where a power or a note's mark would end
_NOTE_MARK = re.compile(r"\^(\d{1,3})(?:,\d{1,3})*")
_SYMBOL = re.compile(r"[\uf020-\uf0ff]|\A[\xa1-\xff]\Z")
_LETTER = re.compile(r"[A-Za-z]")
_GREEK_FONT = re.compile(r"(?:[A-Z]{6}\+)?(?:Open)?Symbol(?:MT)?")
_LONGEST_SIGN = 4  # letters, as in μmol. Looking up each letter's font in longer words would be slow.
_BOLD = re.compile(r"bold|black|heavy|cmbx|-medi\b", re.IGNORECASE)
_SPELLINGS = str.maketrans(
    {_HYPHEN: "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
    | dict.fromkeys("⮚❖", "•")  # Word's bullets
)


def read_pages(content: bytes) -> list[Page]:
    with open_pdf(content) as pdf:
        return list(_pages(pdf))


@contextmanager
def open_pdf(content: bytes) -> Iterator[pypdfium2.PdfDocument]:
    """Every use of PDFium goes through this, and closes what it opens before it leaves."""
    with _ONE_AT_A_TIME:
        try:
            with closing(pypdfium2.PdfDocument(content)) as pdf:
                if pdf.get_formtype() != pdfium.FORMTYPE_NONE:
                    pdf.init_forms()
                yield pdf
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
                raise InputError("it is locked with a password. Save a copy without one.") from None
            raise InputError(f"it is damaged, or is not a PDF ({first_line(error)}). Fetch or save it again.") from None


def _pages(pdf: pypdfium2.PdfDocument) -> Iterator[Page]:
    if len(pdf) > MAX_PAGES:
        raise InputError(f"it has {len(pdf):,} pages, and the limit is {MAX_PAGES:,}. Split it.")
    characters = 0
    for number in tqdm(range(1, len(pdf) + 1), "Reading", unit="page", delay=10, leave=False):
        with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as text:
            if (characters := characters + text.count_chars()) > MAX_CHARACTERS:
                raise InputError(f"it has more than {MAX_CHARACTERS:,} characters, which is the limit. Split it.")
            drawings = Drawings(page)
            fields = read_annotations(page, drawings)
            lines = _without_note_marks(_rejoined(_Characters(text, number, drawings).lines()))
            is_picture = sum(len(line.text) for line in lines) < 100 and _is_picture(page, bool(lines))
            seen = pdf_ocr.recognised_lines(page, number) if is_picture and pdf_ocr.is_installed() else []
            # A photograph with a caption shows no more than the page's own text says, which is exact.
            if sum(len(line.text) for line in seen) > sum(len(line.text) for line in lines) + 5 * bool(lines):
                yield Page(seen, is_picture=False, ocr=True)
            else:
                yield Page(with_fields(lines, fields, number) if fields else lines, is_picture)


def _rejoined(pieces: Iterator[Line]) -> list[Line]:
    """PDFium breaks a line after some raised or lowered letters."""
    lines: list[Line] = []
    for line in pieces:
        last = lines[-1] if lines else line
        gap = (line.left - last.right) / last.size
        if not lines or abs(line.y - last.y) > 0.1 * last.size or not -0.1 < gap < 0.5:
            lines.append(line)
        elif gap < 0.12:
            word = Word(last.words[-1].text + line.words[0].text, last.words[-1].left, line.words[0].right)
            lines[-1] = replace(last, words=[*last.words[:-1], word, *line.words[1:]])
        else:
            lines[-1] = replace(last, words=[*last.words, *line.words])
    return lines


def _without_note_marks(lines: list[Line]) -> list[Line]:
    """A raised number may be no power if a footnote lower on the page starts with it."""
    notes = {line.words[0].text.partition(" ")[0].rstrip("."): line for line in lines if line.text[0].isdigit()}

    def cleaned(line: Line) -> Line:
        def kept(mark: re.Match[str]) -> str:
            note = notes.get(mark[1])
            if not note or note.y <= line.y or (note.size >= line.size and " " not in note.words[0].text):
                return mark[0]
            read = note_mark(mark[0][1:], mark.string[: mark.start()], mark[0][1:].split(","))
            return mark[0] if read is None else read

        return replace(line, words=[word._replace(text=_NOTE_MARK.sub(kept, word.text)) for word in line.words])

    return [cleaned(line) if "^" in line.text else line for line in lines]


def _is_picture(page: pypdfium2.PdfPage, has_text: bool) -> bool:
    """A scanner may stamp a few words on its picture. Letters drawn as outlines are a picture too."""
    if not has_text:
        return pdfium.FPDFPage_CountObjects(page) > 10 or any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    boxes = (image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    return sum((right - left) * (top - bottom) for left, bottom, right, top in boxes) > 0.6 * math.prod(page.get_size())


class _Characters:
    def __init__(self, page: pypdfium2.PdfTextPage, number: int, drawings: Drawings) -> None:
        self._page, self._number, self._drawings = page.raw, number, drawings
        self._box, self._matrix, self._font = pdfium.FS_RECTF(), pdfium.FS_MATRIX(), ctypes.create_string_buffer(256)
        self._origin = ctypes.c_double(), ctypes.c_double(), ctypes.c_double()
        self._text, count = page.get_text_range(errors="replace"), page.count_chars()
        if len(self._text) != count:  # The text skips or joins characters, so its offsets are not theirs.
            self._text = "".join(
                _HYPHEN if code == 2 else chr(min(code, 0x10FFFF))
                for code in (pdfium.FPDFText_GetUnicode(self._page, index) for index in range(count))
            )
        self._fractions: dict[int, tuple[str, int]] = {}  # how each is spelled and where it ends, by its start
        for start, top_end, bottom_start, end in list(fractions(self._page, self._text, drawings)):
            text = self._text
            self._fractions[start] = fraction(text[start:top_end], text[bottom_start:end]), end
            # It becomes one word, and PDFium's line ends around it go.
            before, after = text[:start].removesuffix("\r\n"), text[end:].removeprefix("\r\n")
            self._text = before.ljust(start) + _STACKED * (end - start) + after.rjust(len(text) - end)

    def lines(self) -> Iterator[Line]:
        is_mirrored = is_right_to_left(self._text)
        for line in _LINE.finditer(self._text):
            if not (spans := [word.span() for word in _WORD.finditer(self._text, *line.span())]):
                continue
            size, (y, along) = self._size(spans[0][0]), self._baseline(spans[0][0])
            words = self._words(spans, along)
            if along == (1, 0) and (strikes := self._drawings.strikes(y, size, words[0].left, words[-1].right)):
                words, spans = self._unstruck(words, spans, strikes, y, size)
                if not words:
                    continue
            if along == (1, 0) and is_right_to_left(line[0], among_such=is_mirrored):
                ordered = in_reading_order(map(self._glyphs, spans), size)
                words, spans = [word for _, word in ordered], [spans[number] for number, _ in ordered]
            # PDFium makes one line of cells that stand half a line apart.
            cuts = [
                at
                for at in range(1, len(words))
                if words[at].left - words[at - 1].right > 0.6 * size
                and abs(self._baseline(spans[at][0])[0] - self._baseline(spans[at - 1][0])[0]) > 0.4 * size
            ]
            for first, stop in pairwise([0, *cuts, len(words)]):
                yield self._line(words[first:stop], [start for start, _ in spans[first:stop]])

    def _words(self, spans: list[tuple[int, int]], along: tuple[int, int]) -> list[Word]:
        if along != (1, 0):
            return [
                Word(self._spelling(a, b), self._edges(a, along)[0], self._edges(b - 1, along)[1]) for a, b in spans
            ]
        # Most of a PDF's time is spent here.
        words, page, box, measure, text = [], self._page, self._box, pdfium.FPDFText_GetLooseCharBox, self._text
        longest_sign = _LONGEST_SIGN if self._drawings.has_symbol_font else 0
        for start, end in spans:
            measure(page, start, box)
            left, word = box.left, text[start:end]
            measure(page, end - 1, box)
            is_plain = word.isascii() and word.isalpha() and len(word) > longest_sign
            words.append(Word(word if is_plain else self._spelling(start, end), left, box.right))
        return words

    def _glyphs(self, span: tuple[int, int]) -> list[Glyph]:
        return [Glyph(self._spelling(index, index + 1), *self._edges(index, (1, 0))) for index in range(*span)]

    def _unstruck(
        self, words: list[Word], spans: list[tuple[int, int]], strikes: list[tuple[float, float]], y: float, size: float
    ) -> tuple[list[Word], list[tuple[int, int]]]:
        """What is left of the words. They close up, so that the hole is not taken for a table's gutter."""

        def is_kept(index: int) -> bool:
            middle = sum(self._edges(index, (1, 0))) / 2
            # A fraction's bar is at the same height, and its numbers are above and below the line.
            return not any(a < middle < b for a, b in strikes) or abs(self._baseline(index)[0] - y) > 0.15 * size

        kept: list[Word] = []
        kept_spans: list[tuple[int, int]] = []
        for (start, end), word, before in zip(spans, words, [None, *words], strict=False):
            runs = [list(run) for keep, run in groupby(range(start, end), is_kept) if keep]
            if runs:
                text = "".join(self._spelling(run[0], run[-1] + 1) for run in runs)
                if kept and runs[0][0] > start and not any(map(str.isalnum, text)):  # the stop after a struck word
                    kept[-1] = Word(kept[-1].text + text, kept[-1].left, word.right)
                else:
                    kept.append(Word(text, word.left if kept else min(word.left, words[0].left), word.right))
                    kept_spans.append((runs[0][0], runs[-1][-1] + 1))
            elif kept and before and word.left - before.right < 0.6 * size:
                kept[-1] = kept[-1]._replace(right=word.right)
        return kept, kept_spans

    def _line(self, words: list[Word], starts: list[int]) -> Line:
        probes = {starts[0], starts[len(starts) // 2], starts[-1]}
        size, middle = sorted((self._size(index), index) for index in probes)[len(probes) // 2]
        y, _ = self._baseline(middle)
        parted = (at for at, word in enumerate(words) if not at or word.left - words[at - 1].right > 0.6 * size)
        bold_starts = tuple(words[at].left for at in parted if self._is_bold(starts[at]))
        dots = self._drawings.dots
        level = range(round(y - 0.6 * size), round(y)) if dots and size < 30 else ()
        if any(0 < words[0].left - dots.get(depth, math.inf) < 2 * size for depth in level):
            words.insert(0, Word("•", words[0].left - size, words[0].left - size / 2))
        is_bold = bool(bold_starts) and all(map(self._is_bold, probes))
        return Line(words, y, max(round(size, 1), 1), is_bold, self._number, bold_starts=bold_starts)

    def _spelling(self, start: int, end: int) -> str:
        word = self._text[start:end]
        if (stacked := start + word.find(_STACKED)) >= start and stacked in self._fractions:
            spelled, stop = self._fractions[stacked]
            before = self._text[start:stacked]
            return before + " " * before[-1:].isalnum() + spelled + self._spelling(min(stop, end), end)
        if self._drawings.has_symbol_font:
            word = _LETTER.sub(lambda letter: self._in_symbol_font(letter[0], start + letter.start()), word)
        if not word.isascii():
            word = _SYMBOL.sub(lambda sign: self._sign(sign[0], start + sign.start()), word)
            word = without_private_codes(word)
        if (number := _NOTE_NUMBER.match(word)) and self._script(start, start + number.end()) is Raised:
            word = f"{number[0]} {word[number.end() :]}"  # It opens a footnote, and is not part of the first word.
        elif any(self._script(start + last.start(), start) is not str for last in _RUN_END.finditer(word)):
            word = joined(self._script(at, start)(character) for at, character in enumerate(word, start))
        if word.isascii():
            return word
        return word.translate(_SPELLINGS).encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _sign(self, code: str, index: int) -> str:
        if not (font := self._font_name(index)).endswith("OpenSymbol") or not (size := self._size(index)):
            return in_font(code, font)
        left, right, bottom, top = box = [ctypes.c_double() for _ in range(4)]
        pdfium.FPDFText_GetCharBox(self._page, index, *box)
        return in_open_symbol(code, (right.value - left.value) / size, (top.value - bottom.value) / size)

    def _in_symbol_font(self, letter: str, index: int) -> str:
        """LibreOffice draws Symbol's μ with OpenSymbol, and still calls it m."""
        return in_font(letter, "Symbol") if _GREEK_FONT.fullmatch(self._font_name(index)) else letter

    def _script(self, index: int, neighbour: int) -> type[str]:
        """Whether a character is raised or lowered beside another."""
        x, y, other_y = self._origin
        pdfium.FPDFText_GetCharOrigin(self._page, index, x, y)
        pdfium.FPDFText_GetCharOrigin(self._page, neighbour, x, other_y)
        if not (rise := y.value - other_y.value) or self._baseline(neighbour)[1] != (1, 0):
            return str
        size = self._size(neighbour)
        return Raised if rise > 0.2 * size else Lowered if rise < -0.07 * size and self._size(index) < size else str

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
        return bool(_BOLD.search(self._font_name(index)))

    def _font_name(self, index: int) -> str:
        self._font.value = b""
        pdfium.FPDFText_GetFontInfo(self._page, index, self._font, len(self._font), None)
        return self._font.value.decode("latin-1")
