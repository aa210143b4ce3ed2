"""A PDF has no tables, only lines whose wide gaps stand one under another."""

from bisect import bisect_right
from itertools import pairwise

from .blocks import Part
from .pdf_pages import Line
from .plain import BULLET
from .tables import Cell, table_parts

_Gap = tuple[float, float]


def table_at(lines: list[Line], first: int) -> tuple[list[Part], int]:
    """The rows of the table that starts at `lines[first]`, if one does, and the number of the line after it."""
    if not (gutters := _gaps(lines[first])):
        return [], first
    rows, size = [[lines[first]]], lines[first].size
    for number in range(first + 1, len(lines)):
        line, last = lines[number], rows[-1][-1]
        if abs(line.size - size) > 0.2 * size or (line.page == last.page and abs(line.y - last.y) > 4 * size):
            break
        if line.left > gutters[0][0] and line.page == last.page and line.y - last.y < 1.6 * size:
            rows[-1].append(line)  # The rest of a wrapped cell.
        elif _gaps(line) and (shared := _narrowed(gutters, line)):
            gutters = shared
            rows.append([line])
        else:
            break
    # Two loose lines of prose may share a narrow gap by chance.
    if len(rows) < 2 or (len(rows) == 2 and max(right - left for left, right in gutters) < 1.2 * size):
        return [], first
    cuts = [(left + right) / 2 for left, right in gutters]
    is_headed = rows[0][0].is_bold and not rows[1][0].is_bold
    cells = (_cells(row, cuts, is_headed and row[0].is_bold and row[0].text == rows[0][0].text) for row in rows)
    parts = list(table_parts(cells))
    # Header rows give no line. The others keep their order, and so their pages.
    body = [row for row in rows if row[0].text != rows[0][0].text] if len(parts) < len(rows) else rows
    pages = [row[0].page for row in body] + [rows[-1][0].page] * len(parts)
    paged = [part._replace(pages=((0, page),)) for part, page in zip(parts, pages, strict=False)]
    return paged, first + sum(map(len, rows))


def _gaps(line: Line) -> list[_Gap]:
    """Those too wide for a space, unless the line is justified, which makes them all alike."""
    words = line.words[1:] if BULLET.match(line.text) else line.words
    gaps = [(one.right, two.left) for one, two in pairwise(words)]
    widths = [right - left for left, right in gaps]
    if len(gaps) > 1 and max(widths) < min(1.4 * min(widths), 2 * line.size):
        return []
    return [gap for gap, width in zip(gaps, widths, strict=True) if width > 0.6 * line.size]


def _narrowed(gutters: list[_Gap], line: Line) -> list[_Gap]:
    """The widest stretch of each gutter that the line leaves free. None of them if most are closed."""
    kept, rights = [], [word.right for word in line.words]
    for left, right in gutters:
        free, start = [], left
        for number in range(bisect_right(rights, left), len(rights)):
            if (word := line.words[number]).left >= right:
                break
            free.append((start, word.left))
            start = word.right
        widest = max([*free, (start, right)], key=lambda gap: gap[1] - gap[0])
        if widest[1] - widest[0] > 0.5 * line.size:
            kept.append(widest)
    return kept if 2 * len(kept) > len(gutters) else []


def _cells(row: list[Line], cuts: list[float], is_header: bool) -> list[Cell]:
    columns: list[list[str]] = [[] for _ in range(len(cuts) + 1)]
    for line in row:
        for word in line.words:
            columns[bisect_right(cuts, word.left)].append(word.text)
    return [Cell(" ".join(words), is_header) for words in columns]
