"""A PDF's lines, joined again into the headings, paragraphs and rows that they were set from."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from ..scripts import STOPS, is_caseless, join_without_space, rough_words, width
from .blocks import Part
from .inline import TICKS
from .pdf_lines import Line
from .pdf_tables import CLAUSE, table_at
from .plain import BULLET, LABEL, is_unfinished
from .titles import is_title

FULL_STOP = re.compile(rf"[{''.join(STOPS)}][\"'\u201d\u2019)\u300d]*\Z")
WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_PREFIXES = {"all", "half", "high", "long", "low", "non", "self", "short", "well", "twenty", "thirty", "forty", "fifty"}


def commonest_size(lines: list[Line]) -> float:
    characters = Counter[float]()
    for line in lines:
        characters[line.size] += len(line.text)
    return characters.most_common(1)[0][0]


def _is_same_size(one: Line, two: Line) -> bool:
    return abs(one.size - two.size) <= 0.06 * one.size


def _goes_on(line: Line) -> bool:
    return line.text[0].islower() and not LABEL.match(line.text)


def _first_word_width(line: Line) -> float:
    """A script without spaces may break inside what stands between two spaces."""
    first = line.words[0]
    return (first.right - line.left) / max(len(rough_words(first.text)), 1)


class Typesetting:
    """The document's habits, against which each line end is judged."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines, self._size = lines, commonest_size(lines)
        self._is_bold = 2 * sum(len(line.text) for line in lines if line.is_bold) > sum(len(x.text) for x in lines)
        steps = Counter(
            round((two.y - one.y) / one.size, 1)
            for one, two in pairwise(lines)
            if one.page == two.page and 0 < two.y - one.y < 3 * one.size and _goes_on(two)
        )
        self._leading = max(steps.most_common(1)[0][0] if steps else 1.5, 1.2)
        self._words = Counter(word for line in lines for word in WORD.findall(line.text.lower()))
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
                begun.extend(first)
            else:
                items.append(first)
            items += others
        indents: list[float] = []  # of the items that are open
        for item in items:
            part = item if isinstance(item, Part) else self._part(item)
            if isinstance(item, Part) or not part.marker or part.kind != "prose":
                indents = []
                yield part
                continue
            left, size = item[0].left, item[0].size
            indents = [*(indent for indent in indents if left - 12 * size < indent < left - 0.8 * size), left]
            yield part._replace(depth=len(indents) - 1)

    def _runs(self) -> Iterator[Part | list[Line]]:
        """Tables' rows, and runs of lines in one type that stand one under another with no extra space."""
        run, number = list[Line](), 0
        while number < len(self._lines):
            line = self._lines[number]
            rows, after = table_at(self._lines, number, run)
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
        longest = [width(line.text) for line in run if line.right >= margin]
        enough = 30 if len(longest) > 2 or is_caseless(run[0].text) else 65
        shows_margin = any(map(_goes_on, run[1:])) or max(longest, default=0) >= enough
        paragraph = run[:1]
        for one, two in pairwise(run):
            needed = _first_word_width(two) + one.size
            is_full = shows_margin and one.right + needed > margin
            ends_sentence = is_full and two.text[0].isdigit() and one.text[-1].isalpha()  # as "12." may
            is_item = BULLET.match(two.text) and (BULLET.match(paragraph[0].text) or not ends_sentence)
            is_item = is_item or (
                CLAUSE.match(two.text) and (not is_full or one.text[-1] in ".:;" or two.text[0] in TICKS)
            )
            is_labelled = LABEL.match(one.text) and LABEL.match(two.text)
            is_indented = two.left > one.left + 0.8 * one.size and FULL_STOP.search(one.text)
            is_large = one.size > 1.1 * self._size or (len(run) == 2 and self._is_heading(run))
            runs_on = is_full or is_large or _goes_on(two) or is_unfinished(one.text) or two.y - one.y < 0.6 * one.size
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
            if not _is_same_size(last, line) or FULL_STOP.search(last.text) or BULLET.match(line.text):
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
        if len(lines) > 3:
            return False
        if first.size <= 1.1 * self._size:
            return is_bold and is_title(" ".join(line.text for line in lines))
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
        sign = "" if not marker else marker[0].strip() if marker[0].strip()[0].isdigit() else "-"
        return Part("".join(pieces), "heading" if is_heading else "prose", level, tuple(pages), sign)

    def _ending(self, text: str, ahead: str) -> str:
        """`text` as it joins the next line. The document's other words tell "light-house" from "well-known"."""
        if text.endswith("\xad"):
            return text[:-1]
        if join_without_space(text, ahead):
            return text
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
