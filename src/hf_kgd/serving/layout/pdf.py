"""A PDF's page as a picture, and where a stretch of its extracted text stands on it."""

import ctypes
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from difflib import SequenceMatcher
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from ...documents.formats.pdf_direction import is_right_to_left
from ...documents.formats.pdf_pages import open_pdf
from ...documents.reading import Document
from ...documents.sentences import Sentence, page_at
from ..errors import NotFoundError

PICTURE_SIDE = 2000  # pixels along the longer side
_SIGNS = "$€£¥%°"  # They belong to a value.
_GRID = 100_000  # PDFium places a point on a device in whole pixels.
_SHORTEST_MATCH = 4  # letters. Fewer agree by chance.

Box = tuple[float, float, float, float]  # left, top, right and bottom, as fractions of the picture


class _Letters(NamedTuple):
    """A text's letters and digits alone, since the reader respells spaces, hyphens and ligatures."""

    text: str
    places: list[int]

    @classmethod
    def of(cls, characters: Iterable[tuple[int, str]]) -> "_Letters":
        spelled = ((at, unicodedata.normalize("NFKD", character)) for at, character in characters)
        letters = [(at, letter) for at, own in spelled for letter in own if letter.isalnum() or letter in _SIGNS]
        return cls("".join(letter for _, letter in letters), [at for at, _ in letters])


def picture(content: bytes, number: int) -> bytes:
    """The page as a PNG."""
    with _page(content, number) as (_, page), closing(page.render(PICTURE_SIDE / max(page.get_size()))) as bitmap:
        image = bitmap.to_pil().copy()  # The bitmap's memory is PDFium's.
    image.save(png := io.BytesIO(), "PNG", compress_level=1)
    return png.getvalue()


def boxes(content: bytes, document: Document, number: int, start: int, end: int) -> tuple[int, list[Box]]:
    """The number of pages, and a box for each line of the stretch on this page. A scanned page has none."""
    with _page(content, number) as (pages, page), closing(page.get_textpage()) as text:
        printed = _Letters.of(_characters(text))
        found = _find(document, number, start, end, printed)
        placed = (_on_picture(page, text.get_charbox(index, loose=True)) for index in found)
        return pages, _by_line(box for box in placed if box[0] < box[2] and box[1] < box[3])


@contextmanager
def _page(content: bytes, number: int) -> Iterator[tuple[int, pypdfium2.PdfPage]]:
    with open_pdf(content) as pdf:
        if number > len(pdf):
            raise NotFoundError(f"There is no page {number:,}. The last is page {len(pdf):,}.")
        with closing(pdf[number - 1]) as page:
            yield len(pdf), page


def _characters(page: pypdfium2.PdfTextPage) -> Iterator[tuple[int, str]]:
    """With their indexes. A right-to-left line is listed from the right, as the document's reader does."""
    text = "".join(chr(min(pdfium.FPDFText_GetUnicode(page, index), 0x10FFFF)) for index in range(page.count_chars()))
    for line in re.finditer(r".+", text):
        indexes = list(range(*line.span()))
        if is_right_to_left(line[0]):
            indexes.sort(key=lambda index: -sum(page.get_charbox(index, loose=True)[::2]))
        yield from ((index, text[index]) for index in indexes)


def _find(document: Document, number: int, start: int, end: int, printed: _Letters) -> Iterator[int]:
    """PDFium's indexes of the stretch's characters. Whole sentences are sought, since a word may stand anywhere."""
    earlier: list[str] = []
    for sentence in document.in_order():
        if sentence.start >= end:
            return
        if number not in (sentence.page, page_at(sentence, sentence.end - 1)):
            continue
        wordings = _wordings(document.text, sentence, number)
        if sentence.end > start:
            found = [(_match(own, printed, "\n".join(earlier).count(own.text)), own) for own in wordings]
            pairs, _ = max(found, key=lambda match: (len(match[0]) / max(len(match[1].text), 1), len(match[0])))
            yield from (index for offset, index in pairs if start <= offset < end)
        earlier.append(wordings[0].text)


def _wordings(text: str, sentence: Sentence, number: int) -> list[_Letters]:
    """Its part on this page. A table prints a row's values alone, and a form prints their names too."""
    whole = [at for at in range(sentence.start, sentence.end) if page_at(sentence, at) == number]
    values = [at for at in whole if any(left <= at - sentence.start < right for *_, left, right in sentence.cells)]
    wordings = [_Letters.of((at, text[at]) for at in offsets) for offsets in (values, whole) if offsets]
    return wordings or [_Letters("", [])]


def _match(sought: _Letters, printed: _Letters, repeats: int) -> list[tuple[int, int]]:
    """Pairs of an offset and an index. `repeats` is how often the same words stand earlier on the page."""
    size, at = len(sought.text), printed.text.find(sought.text)
    if at >= 0:
        for _ in range(repeats):
            at = max(at, printed.text.find(sought.text, at + size))
        return list(zip(sought.places, printed.places[at : at + size], strict=True))
    anchor = SequenceMatcher(None, sought.text, printed.text, False).find_longest_match()
    left = max(anchor.b - anchor.a - size, 0)
    nearby = SequenceMatcher(None, sought.text, printed.text[left : left + 3 * size], False)
    pairs = [
        (sought.places[ours + step], printed.places[left + theirs + step])
        for ours, theirs, length in nearby.get_matching_blocks()
        for step in range(length if length >= _SHORTEST_MATCH else 0)
    ]
    return pairs if 2 * len(pairs) >= size else []


def _on_picture(page: pypdfium2.PdfPage, box: Box) -> Box:
    """The page may be cropped or turned."""
    x, y, corners = ctypes.c_int(), ctypes.c_int(), []
    for corner in (box[:2], box[2:]):
        pdfium.FPDF_PageToDevice(page, 0, 0, _GRID, _GRID, 0, *corner, x, y)
        corners.append([min(max(own.value / _GRID, 0.0), 1.0) for own in (x, y)])
    (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
    return left, top, right, bottom


def _by_line(characters: Iterable[Box]) -> list[Box]:
    lines: list[Box] = []
    for box in characters:
        if lines and _is_same_line(last := lines[-1], box):
            lines[-1] = min(last[0], box[0]), min(last[1], box[1]), max(last[2], box[2]), max(last[3], box[3])
        else:
            lines.append(box)
    return lines


def _is_same_line(line: Box, box: Box) -> bool:
    shared_height = min(line[3], box[3]) - max(line[1], box[1])
    gap, height = max(line[0], box[0]) - min(line[2], box[2]), min(line[3] - line[1], box[3] - box[1])
    return shared_height > height / 2 and gap < 4 * height
