"""A PDF has no tables, only lines whose wide gaps stand one under another."""

import math
import re
from bisect import bisect_right
from itertools import pairwise

from .blocks import Kind, Part
from .pdf_lines import Line, Word
from .plain import BULLET
from .table_headers import Cell, is_figure
from .tables import table_parts

CLAUSE = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.? [A-Z]|\(?(?:[a-z]|[ivx]+|\d{1,2})\) |[✓✗☐☑☒] ")  # how an item starts

_MOST_LINES_A_CELL = 8
_MOST_LINES_A_ROW = 40
_LEADER = re.compile(r"(?:\. ?){6,}")

_Gap = tuple[float, float]


def dotted_row(line: Line) -> tuple[str, str] | None:
    """The two ends of a line such as "Soup ........ 5"."""
    if ".." not in line.text and ". ." not in line.text:
        return None
    ends = [end.strip() for end in _LEADER.split(line.text)]
    return (ends[0], ends[1]) if len(ends) == 2 and all(ends) and len(ends[1]) <= 30 else None


def table_at(lines: list[Line], first: int, above: list[Line]) -> tuple[list[Part], int]:
    """The rows of the table that starts at `lines[first]`, if one does, and the number of the line after it.

    The last line of `above` is taken from it if that is the table's header.
    """
    if lines[first].is_field:
        kind: Kind = "row" if len(lines[first].text) < 100 else "prose"
        return [Part(lines[first].text, kind, pages=((0, lines[first].page),))], first + 1
    if ends := dotted_row(lines[first]):
        [part] = table_parts([list(map(Cell, ends))])
        return [part._replace(pages=((0, lines[first].page),))], first + 1
    rows, size = [_row_at(lines, first)], lines[first].size
    if not (gutters := _gaps(rows[0])):
        return [], first
    after = first + len(rows[0])
    while after < len(lines):
        row, line, last = _row_at(lines, after), lines[after], max(rows[-1], key=lambda line: line.y)
        if abs(line.size - size) > 0.2 * size or (line.page == last.page and abs(line.y - last.y) > 6 * size):
            break
        if line.is_field or not _gaps(row) or not (shared := _narrowed(gutters, row)):
            break
        gutters, after = shared, after + len(row)
        rows.append(row)
    # Two loose lines of prose may share a narrow gap by chance.
    if len(rows) < 2 or (after == first + 2 and max(right - left for left, right in gutters) < 1.2 * size):
        return [], first
    cuts = [(left + right) / 2 for left, right in gutters]
    is_headed = all(line.is_bold for line in rows[0]) and not all(line.is_bold for line in rows[1])
    cells = [_cells(row, cuts, is_headed and row[0].is_bold and row[0].text == rows[0][0].text) for row in rows]
    if above and any(map(is_figure, cells[0])) and (header := _tight_header(above[-1], rows[0][0], gutters)):
        cells.insert(0, header)
        above.pop()
    # A cell's `line` has carried its page.
    return [part._replace(pages=((0, part.row or rows[0][0].page),), row=None) for part in table_parts(cells)], after


def _tight_header(line: Line, top: Line, gutters: list[_Gap]) -> list[Cell]:
    """Names that are wider than their columns leave no wide gaps, but one falls in each gutter."""
    if line.page != top.page or not 0 < top.y - line.y < 2 * top.size or line.text[-1] in ".:" or len(gutters) < 2:
        return []
    gaps = [(two.left - one.right, (one.right + two.left) / 2) for one, two in pairwise(line.words)]
    widest = [max((gap for gap in gaps if left < gap[1] < right), default=(0, 0)) for left, right in gutters]
    space = min((width for width, _ in gaps), default=0)
    if any(width <= 1.15 * space for width, _ in widest) and len(gaps) > len(gutters):
        return []
    cells = _cells([line], [middle for _, middle in widest], True)
    return cells if all(cell.text and not is_figure(cell) for cell in cells) else []


def _row_at(lines: list[Line], first: int) -> list[Line]:
    """A row is written cell by cell: down the lines of one, then back up and to the right for the next."""
    top, end, is_row = lines[first], first + 1, bool(_gaps([lines[first]]))
    bottom = top.y
    for number in range(first + 1, min(len(lines), first + _MOST_LINES_A_ROW)):
        last, line = lines[number - 1], lines[number]
        step = (line.y - last.y) / top.size
        if line.is_field or line.page != top.page or step > 1.6 or (not is_row and number > first + _MOST_LINES_A_CELL):
            break
        if step < 0.8:  # Lines that overlap in height are side by side.
            is_level = top.y - _MOST_LINES_A_CELL * top.size < line.y < (top.y + bottom) / 2 + 0.5 * top.size
            if line.left < last.right + 0.5 * top.size or not is_level:
                break
            is_row = True
        elif is_row and line.left < top.left + 2 * top.size:
            break
        end, bottom = number + 1 if is_row else end, max(bottom, line.y)
    return lines[first:end]


def _free(row: list[Line]) -> list[_Gap]:
    """The stretches that no word of the row covers, from the left margin to the right."""
    free, start = [], -math.inf
    for word in sorted((word for line in row for word in line.words), key=lambda word: word.left):
        if word.left > start:
            free.append((start, word.left))
        start = max(start, word.right)
    return [*free, (start, math.inf)]


def _gaps(row: list[Line]) -> list[_Gap]:
    """Those too wide for a space, unless the line is justified, which makes them all alike."""
    if len(row) == 1 and all(two.left - one.right <= 0.6 * row[0].size for one, two in pairwise(row[0].words)):
        return []
    gaps, size = _free(row)[2 if BULLET.match(row[0].text) or CLAUSE.match(row[0].text) else 1 : -1], row[0].size
    widths = [right - left for left, right in gaps]
    if len(row) == 1 and len(gaps) > 1 and max(widths) < min(1.4 * min(widths), 2 * size):
        return []
    return [gap for gap, width in zip(gaps, widths, strict=True) if width > 0.6 * size]


def _narrowed(gutters: list[_Gap], row: list[Line]) -> list[_Gap]:
    """The widest stretch of each gutter that the row leaves free. None of them if most are closed."""
    kept, free = [], _free(row)
    for left, right in gutters:
        near = free[
            bisect_right(free, left, key=lambda gap: gap[1]) : bisect_right(free, right, key=lambda gap: gap[0])
        ]
        shared = [(max(left, start), min(right, end)) for start, end in near]
        widest = max(shared, key=lambda gap: gap[1] - gap[0], default=(0, 0))
        if widest[1] - widest[0] > 0.5 * row[0].size:
            kept.append(widest)
    return kept if 2 * len(kept) > len(gutters) else []


def _cells(row: list[Line], cuts: list[float], is_header: bool) -> list[Cell]:
    """Bold marks a label, unless the whole row is bold."""
    columns: list[list[Word]] = [[] for _ in range(len(cuts) + 1)]
    for line in row:
        for word in line.words:
            columns[bisect_right(cuts, word.left)].append(word)
    bold = {left for line in row for left in line.bold_starts}
    if all(words[0].left in bold for words in columns if words):
        bold = set()
    return [
        Cell(
            " ".join(word.text for word in words),
            is_header or any(one.left in bold for one in words[:1]),
            line=row[0].page,
        )
        for words in columns
    ]
