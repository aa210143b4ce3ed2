"""A PDF's lines, joined again into the headings, paragraphs and rows that they were set from."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from ...errors import InputError
from .blocks import STATEMENT, Part
from .pdf_pages import Line, Page
from .pdf_tables import dotted_row, table_at
from .plain import BULLET, LABEL, is_unfinished

_NUMBER = re.compile(r"\d{1,5}")
_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?(\d{1,5}|[ivx]{1,5})(?: ?(?:/|of) ?\d+)?\W*", re.IGNORECASE)
_FULL_STOP = re.compile(r"[.!?][\"'\u201d\u2019)]*\Z")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_PREFIXES = {"all", "half", "high", "long", "low", "non", "self", "short", "well", "twenty", "thirty", "forty", "fifty"}


def unread_pages(pages: list[Page]) -> str:
    """A warning that names the pages which are pictures, if any are."""
    pictures = [number for number, page in enumerate(pages, 1) if page.is_picture]
    if not pictures:
        return ""
    if not any(page.lines for page in pages if not page.is_picture):
        raise InputError("it is scanned, and holds pictures instead of text. Run OCR on it, as with OCRmyPDF.")
    which = f"page {pictures[0]} is" if len(pictures) == 1 else f"pages {_ranges(pictures)} are"
    return f"{which} scanned or only a picture, and cannot be read. Run OCR on the file."


def pdf_parts(pages: list[Page]) -> Iterator[Part]:
    lines = _without_contents([line for page in pages for line in page.lines])
    running = _running_lines(pages, _body_size(lines)) if lines else set()
    if body := [line for line in lines if line not in running]:
        yield from _Typesetting(body).parts()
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
        return " ".join(_WORD.findall(text.lower()))

    entries = {line: title(ends[0]) for line in lines if (ends := dotted_row(line)) and _PAGE_NUMBER.fullmatch(ends[1])}
    titles = {title(line.text) for line in lines if line not in entries} - {""} if entries else set()
    return [line for line in lines if entries.get(line) not in titles]


def _running_lines(pages: list[Page], body_size: float) -> set[Line]:
    """A running header or footer stands apart, and recurs in one place with no change but its page number."""
    largest = 1.1 * body_size
    outer = {line: _forms(line) for page in pages for line in _outer_lines(page.lines) if line.size <= largest}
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
    return len(line.words) > 3 and bool(_FULL_STOP.search(line.text))


def _is_page_number(line: Line) -> bool:
    found = _PAGE_NUMBER.fullmatch(line.text)
    return bool(found and (not found[1].isdigit() or int(found[1]) <= line.page))


def _body_size(lines: list[Line]) -> float:
    characters = Counter[float]()
    for line in lines:
        characters[line.size] += len(line.text)
    return characters.most_common(1)[0][0]


def _is_same_size(one: Line, two: Line) -> bool:
    return abs(one.size - two.size) <= 0.06 * one.size


def _goes_on(line: Line) -> bool:
    return line.text[0].islower() and not LABEL.match(line.text)


class _Typesetting:
    """The document's habits, against which each line end is judged."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines, self._size = lines, _body_size(lines)
        self._is_bold = 2 * sum(len(line.text) for line in lines if line.is_bold) > sum(len(x.text) for x in lines)
        steps = Counter(
            round((two.y - one.y) / one.size, 1)
            for one, two in pairwise(lines)
            if one.page == two.page and 0 < two.y - one.y < 3 * one.size and _goes_on(two)
        )
        self._leading = max(steps.most_common(1)[0][0] if steps else 1.5, 1.2)
        self._words = Counter(word for line in lines for word in _WORD.findall(line.text.lower()))
        broken = [self._halves(one.text, two.text) for one, two in pairwise(lines) if one.text[-1] == "-"]
        self._words -= Counter(half for halves in broken for half in halves)
        self._hyphenates = any(left + right in self._words for left, right in broken if left and right)

    def parts(self) -> Iterator[Part]:
        items: list[Part | list[Line]] = []
        for run in self._runs():
            if isinstance(run, Part):
                items.append(run)
                continue
            first, *others = self._paragraphs(run)
            if (begun := self._begun(items, first[0])) is not None:
                begun += first
            else:
                items.append(first)
            items += others
        return (item if isinstance(item, Part) else self._part(item) for item in items)

    def _runs(self) -> Iterator[Part | list[Line]]:
        """Tables' rows, and runs of lines in one type that stand one under another with no extra space."""
        run, number = list[Line](), 0
        while number < len(self._lines):
            line = self._lines[number]
            rows, after = table_at(self._lines, number)
            if run and (rows or not self._is_under(run[-1], line)):
                yield run
                run = []
            if rows:
                yield from rows
            else:
                run.append(line)
            number = max(after, number + 1)
        if run:
            yield run

    def _is_under(self, one: Line, two: Line) -> bool:
        if one.page != two.page:
            return False
        if abs(two.y - one.y) < 0.6 * one.size:  # PDFium breaks a line at some raised or lowered letters.
            return -one.size < two.left - one.right < one.size
        is_close = 0 < two.y - one.y < (self._leading + 0.2) * one.size
        return is_close and _is_same_size(one, two) and (one.is_bold == two.is_bold or _goes_on(two))

    def _paragraphs(self, run: list[Line]) -> Iterator[list[Line]]:
        """A line was wrapped if the next word would not have fitted on it."""
        left, right = min(line.left for line in run), max(line.right for line in run)
        # A few short lines, as in an address or a list, do not show where the margin is.
        margin = right - 0.08 * (right - left)
        longest = [len(line.text) for line in run if line.right >= margin]
        shows_margin = any(map(_goes_on, run[1:])) or max(longest, default=0) >= (30 if len(longest) > 2 else 65)
        paragraph = run[:1]
        for one, two in pairwise(run):
            needed = two.words[0].right - two.left + one.size
            is_full = shows_margin and one.right + needed > margin
            ends_sentence = is_full and two.text[0].isdigit() and one.text[-1].isalpha()  # as "12." may
            is_item = BULLET.match(two.text) and (BULLET.match(paragraph[0].text) or not ends_sentence)
            is_labelled = LABEL.match(one.text) and LABEL.match(two.text)
            is_indented = two.left > one.left + 0.8 * one.size and _FULL_STOP.search(one.text)
            is_title = one.size > 1.1 * self._size
            runs_on = is_full or is_title or _goes_on(two) or is_unfinished(one.text) or two.y - one.y < 0.6 * one.size
            if is_item or is_labelled or (is_indented and not BULLET.match(one.text)) or not runs_on:
                yield paragraph
                paragraph = []
            paragraph.append(two)
        yield paragraph

    def _begun(self, items: list[Part | list[Line]], line: Line) -> list[Line] | None:
        """The paragraph that this line goes on with, from the last column or page, and perhaps past its footnotes."""
        for item in reversed(items[-12:]):
            if isinstance(item, Part):
                return None
            last = item[-1]
            if last.size < 0.94 * line.size:
                continue
            if not _is_same_size(last, line) or _FULL_STOP.search(last.text) or BULLET.match(line.text):
                return None
            if self._is_heading(item) or self._is_heading([line]) or line.page > last.page + 1:
                return None
            if _goes_on(line) or is_unfinished(last.text):
                return item if item is items[-1] or line.page > last.page or line.y < last.y else None
            widest = max(one.right - one.left for one in [*item[-5:], line])
            is_full = len(last.text) > 25 and last.right - last.left + line.words[0].right - line.left > 0.85 * widest
            return item if is_full and (line.page > last.page or line.y < last.y) else None
        return None

    def _is_heading(self, lines: list[Line]) -> bool:
        first = lines[0]
        is_bold = first.is_bold and lines[-1].is_bold and not self._is_bold and first.size > 0.94 * self._size
        if len(lines) > 3 or not ((is_bold and not STATEMENT.match(first.text)) or first.size > 1.1 * self._size):
            return False
        return sum(len(line.text) for line in lines) <= 150 and lines[-1].text[-1] not in ".,;"

    def _part(self, lines: list[Line]) -> Part:
        is_heading = self._is_heading(lines)
        marker = None if is_heading else BULLET.match(lines[0].text)
        pieces = [lines[0].text[marker.end() :] if marker else lines[0].text]
        pages, length = [(0, lines[0].page)], 0
        for line in lines[1:]:
            pieces[-1] = self._ending(pieces[-1], line.text)
            length += len(pieces[-1])
            if line.page != pages[-1][1]:
                pages.append((length, line.page))
            pieces.append(line.text)
        level = -round(2 * lines[0].size)
        return Part("".join(pieces), "heading" if is_heading else "prose", level, tuple(pages), is_item=bool(marker))

    def _ending(self, text: str, ahead: str) -> str:
        """`text` as it joins the next line. The document's other words tell "light-house" from "well-known"."""
        if text.endswith("\xad"):
            return text[:-1]
        if not text.endswith(("-", "\u2010", "\u2013", "\u2014", "/")) or text[-2:-1] in " ":
            return text if ahead[0] == "\u2014" and ahead[1:2].isalpha() else text + " "
        left, right = self._halves(text, ahead)
        if text[-1] not in "-\u2010" or not left or not right or not ahead[0].islower():
            return text
        if re.search(r"://|www\.|@", text.rpartition(" ")[2]):  # An address is never hyphenated.
            return text
        if left + right in self._words:
            return text[:-1]
        if right in ("and", "or", "to"):  # as in "ten- and twelve-year"
            return text + " "
        are_words = min(len(left), len(right)) > 2 and left in self._words and right in self._words
        # Browsers and word processors break only at real hyphens, and a long text would have shown otherwise.
        is_real = not self._hyphenates and len(self._words) > 300
        return text if is_real or are_words or left in _PREFIXES or f"{left}-{right}" in self._words else text[:-1]

    @staticmethod
    def _halves(text: str, ahead: str) -> tuple[str, str]:
        left, right = re.search(r"[^\W\d_]*\Z", text[-40:-1]), re.match(r"[^\W\d_]*", ahead)
        return (left[0].lower(), right[0].lower()) if left and right else ("", "")
