"""What is read of a PDF: its text, without the table of contents, running headers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from ...errors import InputError
from . import pdf_ocr
from .blocks import Part, Unread
from .pdf_lines import Line, Page
from .pdf_pages import read_pages
from .pdf_paragraphs import FULL_STOP, WORD, Typesetting, commonest_size
from .pdf_tables import dotted_row

_NUMBER = re.compile(r"\d{1,5}")
_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?(\d{1,5}|[ivx]{1,5})(?: ?(?:/|of) ?\d+)?\W*", re.IGNORECASE)


def pdf_parts(content: bytes) -> Iterator[Part | Unread]:
    pages = read_pages(content)
    yield from _unread_pages(pages)
    scanned = {number for number, page in enumerate(pages, 1) if page.ocr}
    for part in _parts(pages):
        yield part._replace(ocr=True) if scanned and any(page in scanned for _, page in part.pages) else part


def _unread_pages(pages: list[Page]) -> Iterator[Unread]:
    if not (pictures := [number for number, page in enumerate(pages, 1) if page.is_picture]):
        return
    mend = "For OCR, run in hf-kgd's folder: pip install '.[ocr]'"
    if pdf_ocr.is_installed():
        mend = "OCR finds no text there. If there is some, scan it again, upright."
    if not any(page.lines for page in pages if not page.is_picture):
        raise InputError(f"it is scanned, and holds pictures instead of text. {mend}")
    which = f"page {pictures[0]} is" if len(pictures) == 1 else f"pages {_ranges(pictures)} are"
    yield Unread(f"{which} scanned or only a picture, and cannot be read. {mend}")


def _parts(pages: list[Page]) -> Iterator[Part]:
    lines = _without_contents([line for page in pages for line in page.lines])
    running = _running_lines(pages, commonest_size(lines)) if lines else set()
    if body := [line for line in lines if line not in running]:
        yield from Typesetting(body).parts()
    # A sentence on every page may be one that matters, so it is kept once.
    kept = {line.text: line.page for line in reversed(lines) if line in running and (_is_sentence(line) or not body)}
    yield from (Part(text, pages=((0, page),)) for text, page in reversed(kept.items()))


def _ranges(numbers: list[int]) -> str:
    """
    >>> _ranges([2, 3, 4, 9])
    '2-4, 9'
    """
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _without_contents(lines: list[Line]) -> list[Line]:
    """A menu or a phone list is dotted too. Only an entry of the contents repeats another line, and adds a page."""

    def title(text: str) -> str:
        return " ".join(WORD.findall(text.lower()))

    entries = {line: title(ends[0]) for line in lines if (ends := dotted_row(line)) and _PAGE_NUMBER.fullmatch(ends[1])}
    titles = {title(line.text) for line in lines if line not in entries} - {""} if entries else set()
    return [line for line in lines if entries.get(line) not in titles]


def _running_lines(pages: list[Page], body_size: float) -> set[Line]:
    """A running header or footer stands apart, and recurs in one place with no change but its page number."""
    largest = 1.1 * body_size
    outer = {line: _forms(line) for page in pages for line in _outer_lines(page.lines) if line.size <= largest}
    outer = {line: forms for line, forms in outer.items() if not line.is_field}
    counts = Counter(form for form, _ in {(form, line.page) for line, forms in outer.items() for form in forms})
    running = {
        line
        for line, forms in outer.items()
        if any(counts[form] >= max(2, min(3, len(pages) - 1)) for form in forms) or _is_page_number(line)
    }
    # A short chapter has a header of its own, but in the place of the others and with its page number.
    places = {form[1:] for line in running for form in outer[line] if form[2] is not None and counts[form] > 2}
    return running | {line for line, forms in outer.items() if any(form[1:] in places for form in forms)}


def _outer_lines(lines: list[Line]) -> Iterator[Line]:
    """Up to three lines at the top and at the bottom, if a gap parts them from the rest."""
    down = sorted(lines, key=lambda line: line.y)
    for side in down, down[::-1]:
        for count, (line, inner) in enumerate(pairwise(side[:4]), 1):
            if abs(inner.y - line.y) > 1.7 * line.size:
                yield from side[:count]
                break
    if len(down) == 1:
        yield down[0]


def _forms(line: Line) -> list[tuple[str, int, int | None]]:
    """Its text and place, as they are and with each number that may count the pages taken out."""
    place, text = round(line.y / 4), line.text
    if _is_sentence(line):  # It may say "room 2" on page 2.
        return [(text, place, None)]
    numbers = list(_NUMBER.finditer(text))[-8:]
    numbered = [(text[: found.start()] + text[found.end() :], place, int(found[0]) - line.page) for found in numbers]
    return [(text, place, None), *numbered]


def _is_sentence(line: Line) -> bool:
    return len(line.words) > 3 and bool(FULL_STOP.search(line.text))


def _is_page_number(line: Line) -> bool:
    found = _PAGE_NUMBER.fullmatch(line.text)
    return bool(found and (not found[1].isdigit() or int(found[1]) <= line.page))
