"""Scanned pages, through RapidOCR, which the `ocr` extra installs with its models."""

import os
from functools import cache
from importlib.util import find_spec
from statistics import median
from typing import Any, NamedTuple

import pypdfium2

from .pdf_lines import Line, Word

_PIXELS = 2000  # along the page's longer side
_BOX_TO_SIZE = 0.75  # A box leaves room around its letters.


class _Box(NamedTuple):
    words: list[Word]
    middle: float
    height: float


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def recognised_lines(page: pypdfium2.PdfPage, number: int) -> list[Line]:
    scale = _PIXELS / max(*page.get_size(), 1)
    result = _engine()(page.render(scale).to_numpy(), return_word_box=True)
    if not getattr(result, "txts", None):
        return []
    found = zip(result.boxes, result.txts, result.word_results, strict=False)
    boxes = [_box(corners / scale, text, words, scale) for corners, text, words in found if text.strip()]
    height = median(box.height for box in boxes)
    lines = []
    for column in _columns(boxes):
        for row in _rows(column):
            # Boxes vary with the letters in them, so only a far taller one shows larger type.
            own = median(box.height for box in row)
            size = round(_BOX_TO_SIZE * (own if own > 1.4 * height else height), 1)
            lines.append(Line(_words(row), median(box.middle for box in row) + size / 3, max(size, 1), False, number))
    return lines


@cache
def _engine() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime would report to Microsoft.
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False})


def _box(corners: Any, text: str, placed: Any, scale: float) -> _Box:
    left, right, texts = float(corners[:, 0].min()), float(corners[:, 0].max()), text.split()
    height = float(corners[3, 1] - corners[0, 1] + corners[2, 1] - corners[1, 1]) / 2
    words = [Word(" ".join(texts), left, right)]
    if [word for word, _, _ in placed] == texts:
        words = [Word(word, box[0][0] / scale, box[1][0] / scale) for word, _, box in placed]
    # The words of one box are no cells, however loosely their places were estimated.
    ends = [*(word.left - 0.1 * height for word in words[1:]), right - 0.2 * height]
    starts = [left + 0.2 * height, *(word.left for word in words[1:])]
    return _Box(list(map(Word, (word.text for word in words), starts, ends)), float(corners[:, 1].mean()), height)


def _columns(boxes: list[_Box]) -> list[list[_Box]]:
    """Two columns of prose are read one after the other. What spans both parts the page into bands."""
    centre = (min(box.words[0].left for box in boxes) + max(box.words[-1].right for box in boxes)) / 2
    bands: list[tuple[list[_Box], list[_Box]]] = [([], [])]
    for box in sorted(boxes, key=lambda box: box.middle):
        left, right = box.words[0].left, box.words[-1].right
        if left + 2 * box.height < centre < right - 2 * box.height:
            bands += [([box], []), ([], [])]
        else:
            bands[-1][left + right > 2 * centre].append(box)
    columns: list[list[_Box]] = [[]]
    for band in bands:
        if all(len(side) > 2 and median(len(box.words) for box in side) > 4 for side in band):
            columns += [*band, []]
        else:
            columns[-1] += [*band[0], *band[1]]
    return columns


def _rows(boxes: list[_Box]) -> list[list[_Box]]:
    rows: list[list[_Box]] = []
    for box in sorted(boxes, key=lambda box: box.middle):
        if rows and box.middle - rows[-1][0].middle < 0.45 * min(box.height, rows[-1][0].height):
            rows[-1].append(box)
        else:
            rows.append([box])
    return rows


def _words(row: list[_Box]) -> list[Word]:
    words: list[Word] = []
    for box in sorted(row, key=lambda box: box.words[0].left):
        first = box.words[0]
        # Where two boxes overlap, both hold the letters that they share.
        is_repeated = words and first.left < words[-1].right and words[-1].text.endswith(first.text)
        words += box.words[bool(is_repeated) :]
    return words
