"""A table as one line a row, in which each value follows its column's name, so that a row can answer alone."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ...errors import InputError
from .blocks import Part

MAX_COLUMNS = 1000
LONGEST_LABEL = 100  # Text that is repeated row after row is cut to this.


class Cell(NamedTuple):
    text: str
    is_header: bool = False
    columns: int = 1
    rows: int = 1


def cell_text(parts: Iterable[Part]) -> str:
    """A cell's paragraphs and items on one line.

    >>> cell_text(map(Part, ["Bring:", "boots", "dry socks"]))
    'Bring: boots; dry socks'
    """
    texts = [part.text.replace("\n", " ") for part in parts if part.text]
    return " ".join([*(text if text[-1] in ".,:;!?" else f"{text};" for text in texts[:-1]), *texts[-1:]])


def cell_label(name: str, is_first: bool) -> str:
    if not name:
        return "" if is_first else "; "
    return f"{'' if is_first else ', '}{name[:LONGEST_LABEL].rstrip(':')}: "


def full_stop(row: str) -> str:
    """The reader, which learned on prose, finds more answers in a row that ends as a sentence does."""
    return "" if row.endswith((".", "!", "?")) else "."


def table_parts(rows: Iterable[list[Cell]]) -> Iterator[Part]:
    """
    >>> rows = [["Ticket", "Price"], ["Adult", "18"], ["Child", "9"]]
    >>> [part.text for part in table_parts([Cell(text) for text in row] for row in rows)]
    ['Ticket: Adult, Price: 18.', 'Ticket: Child, Price: 9.']
    """
    grid = _grid(rows)
    first = list(islice(grid, 20))
    if first and _looks_like_header(first):
        first[0] = {column: cell._replace(is_header=True) for column, cell in first[0].items()}
    names: dict[int, str] = {}
    unused: list[Part] = []  # Header rows with no row below are all that the table says.
    for row in chain(first, grid):
        is_header = len(row) > 1 and all(cell.is_header for cell in row.values())
        if is_header and (unused or not _is_total(row, names)):
            above, names = names if unused else {}, {}
            for column, cell in row.items():
                for spanned in range(column, column + cell.columns):
                    outer = above.get(spanned, "")
                    names[spanned] = (cell.text if outer == cell.text else f"{outer} {cell.text}").strip()
            names = above | names
            unused.append(_line(row, {}))
            if len(unused) > 3 or any(len(name) > LONGEST_LABEL for name in names.values()):
                yield from unused
                names, unused = {}, []
        elif len(row) == 1 and (cell := next(iter(row.values()))) and (cell.columns > 1 or not names):
            yield Part(cell.text)  # a title within the table, or a box around a paragraph
        else:
            unused = []
            yield _line(row, names)
    yield from unused


def _line(row: dict[int, Cell], names: dict[int, str]) -> Part:
    cells = list(row.items())
    if not names and len(cells) == 2:
        key, value = (cell.text for _, cell in cells)
        return Part(f"{key.rstrip(':')}: {value}", "row")
    labelled = (cell_label(names.get(column, ""), not place) + cell.text for place, (column, cell) in enumerate(cells))
    text = "".join(labelled)
    return Part(text + full_stop(text) * bool(names), "row")


def _grid(rows: Iterable[list[Cell]]) -> Iterator[dict[int, Cell]]:
    """Each row's filled cells by column. A cell that spans rows is in each of them."""
    hanging: dict[int, Cell] = {}
    for cells in rows:
        row, column = dict(hanging), 0
        for cell in cells:
            while column in hanging:
                column += hanging[column].columns
            row[column] = cell
            column += cell.columns
            if column > MAX_COLUMNS:
                raise InputError(f"a table has more than {MAX_COLUMNS:,} columns, which is the limit. Split it.")
        hanging = {
            column: cell._replace(text=cell.text[:LONGEST_LABEL], rows=cell.rows - 1)
            for column, cell in row.items()
            if cell.rows > 1
        }
        if filled := {column: row[column] for column in sorted(row) if row[column].text}:
            yield filled


def _looks_like_header(rows: list[dict[int, Cell]]) -> bool:
    """Most tables do not mark their header. Two columns may as well be keys and values, unless one holds numbers."""
    top, *body = rows
    if not body or any(cell.is_header for row in rows for cell in row.values()):
        return False
    if any(len(cell.text) > 40 or _is_figure(cell) for cell in top.values()):
        return False
    if len(top) > 2:
        return not any(map(_is_year, top.values())) or sum(map(_is_year, top.values())) > 1
    numeric = (all(column in row and _has_digit(row[column]) for row in body) for column in top)
    return len(body) > 1 and not any(map(_is_year, top.values())) and any(numeric)


def _is_total(row: dict[int, Cell], names: dict[int, str]) -> bool:
    """A row of totals is often marked as a header is, but it names no columns."""
    return bool(names) and any(_is_figure(cell) and cell.text != names.get(column) for column, cell in row.items())


def _is_figure(cell: Cell) -> bool:
    return _has_digit(cell) and not _is_year(cell)


def _has_digit(cell: Cell) -> bool:
    return any(word.lstrip("$€£(+-")[:1].isdigit() for word in cell.text.split()[:1])


def _is_year(cell: Cell) -> bool:
    return len(cell.text) == 4 and cell.text.isdigit() and cell.text.startswith(("19", "20"))
