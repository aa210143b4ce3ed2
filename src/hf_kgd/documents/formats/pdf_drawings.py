"""What a PDF draws instead of writing it: a list's bullets, lines through struck text, and symbols."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

_THICKEST_RULE = 3.5  # points, with the room that PDFium leaves around a stroke
_MOST_SEGMENTS = 200  # A longer path is a picture.
_DEEPEST_FORM = 8


class Drawings:
    """Each is kept by its depth, as `Line.y` counts it."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.dots: dict[int, float] = {}  # the right edge of each small shape
        self.rules: dict[int, list[tuple[float, float]]] = {}  # the ends of each level line
        self.has_symbol_font = False
        self._fonts = set[bytes]()  # their addresses
        self._box = tuple(ctypes.c_float() for _ in range(4))
        raw = page.raw
        self._read([pdfium.FPDFPage_GetObject(raw, n) for n in range(pdfium.FPDFPage_CountObjects(raw))], None, 0)

    def add_rule(self, left: float, right: float, height: float) -> None:
        self.rules.setdefault(-round(height), []).append((left, right))

    def strikes(self, y: float, size: float, left: float, right: float) -> list[tuple[float, float]]:
        """The rules through a line of text. An underline is lower, and a table's border runs on past the text."""
        if not self.rules or size > 100:
            return []
        depths = range(round(y - 0.45 * size), round(y - 0.17 * size) + 1)
        rules = (rule for depth in depths for rule in self.rules.get(depth, ())[:_MOST_SEGMENTS])
        return [(start, end) for start, end in rules if start > left - 2 * size and end < right + 2 * size]

    def _read(self, shapes: list[Any], outer: pypdfium2.PdfMatrix | None, depth: int) -> None:
        for shape in shapes:
            kind = pdfium.FPDFPageObj_GetType(shape)
            if kind == pdfium.FPDF_PAGEOBJ_PATH:
                self._read_path(shape, outer)
            elif kind == pdfium.FPDF_PAGEOBJ_TEXT:
                self._read_font(pdfium.FPDFTextObj_GetFont(shape))
            elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                inner = [pdfium.FPDFFormObj_GetObject(shape, n) for n in range(pdfium.FPDFFormObj_CountObjects(shape))]
                self._read(inner, _matrix(shape, outer), depth + 1)

    def _read_font(self, font: Any) -> None:
        if font and (address := bytes(font)) not in self._fonts:
            self._fonts.add(address)
            pdfium.FPDFFont_GetBaseFontName(font, name := ctypes.create_string_buffer(256), len(name))
            self.has_symbol_font |= b"symbol" in name.value.lower()

    def _read_path(self, path: Any, outer: pypdfium2.PdfMatrix | None) -> None:
        pdfium.FPDFPageObj_GetBounds(path, *self._box)
        box = [side.value for side in self._box]
        left, bottom, right, top = outer.on_rect(*box) if outer else box
        if 2 < right - left < 8 and 2 < top - bottom < 8:
            self.dots[-round((top + bottom) / 2)] = right
        if (
            top - bottom < _THICKEST_RULE
            and right - left > 2 * (top - bottom)
            and pdfium.FPDFPath_CountSegments(path) < 6
        ):
            self.add_rule(left, right, (top + bottom) / 2)
        elif right - left > 8:
            for points in _subpaths(path, outer):
                across, up = zip(*points, strict=True)
                if max(up) - min(up) < 2 < max(across) - min(across):
                    self.add_rule(min(across), max(across), (max(up) + min(up)) / 2)


def _matrix(shape: Any, outer: pypdfium2.PdfMatrix | None) -> pypdfium2.PdfMatrix:
    pdfium.FPDFPageObj_GetMatrix(shape, raw := pdfium.FS_MATRIX())
    return pypdfium2.PdfMatrix.from_raw(raw).multiply(outer) if outer else pypdfium2.PdfMatrix.from_raw(raw)


def _subpaths(path: Any, outer: pypdfium2.PdfMatrix | None) -> Iterator[list[tuple[float, float]]]:
    """The points of each stroke, if one path holds several."""
    if not 3 < (count := pdfium.FPDFPath_CountSegments(path)) <= _MOST_SEGMENTS or count == 5:  # 5 make a rectangle.
        return
    segments = [pdfium.FPDFPath_GetPathSegment(path, number) for number in range(count)]
    starts = [
        at for at, one in enumerate(segments) if pdfium.FPDFPathSegment_GetType(one) == pdfium.FPDF_SEGMENT_MOVETO
    ]
    matrix, x, y = _matrix(path, outer), ctypes.c_float(), ctypes.c_float()
    for start, stop in pairwise([*starts, count]):
        points = []
        for segment in segments[start:stop]:
            pdfium.FPDFPathSegment_GetPoint(segment, x, y)
            points.append(matrix.on_point(x.value, y.value))
        yield points
