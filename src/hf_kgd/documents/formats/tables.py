"""A table as one line a row, in which each value follows its column's name, so that a row can answer alone."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ...errors import InputError
from ..scripts import STOPS
from .blocks import Cells, Part, check_length, one_line
from .inline import TICKS
from .lists import bullet
from .table_headers import (
    Cell,
    Row,
    column_names,
    count_header_rows,
    count_titles,
    is_figure,
    is_form,
    is_marked,
    is_sideways,
)

MAX_COLUMNS = 1000
MAX_CELLS = 2_000_000
LONGEST_LABEL = 100  # Text that is repeated row after row is cut to this.

_CURRENCY = re.compile(r"\(?[$€£¥]\(?")
_CAPTION = re.compile(r"\([^\W\d_][^()]*\)")
_CLOSING = re.compile(r"\)?%\)?|\)")


def cell_text(parts: Iterable[Part]) -> str:
    """A cell's paragraphs and items on one line.

    >>> cell_text(map(Part, ["Bring:", "boots", "dry socks"]))
    'Bring: boots; dry socks'
    """
    texts = [text for part in parts if (text := one_line(f"{part.marker.removeprefix('-')} {part.text}"))]
    return " ".join([*(text if text[-1] in ".,:;!?" else f"{text};" for text in texts[:-1]), *texts[-1:]])


def check_size(columns: int, cells: int) -> None:
    for count, limit, what in (columns, MAX_COLUMNS, "columns"), (cells, MAX_CELLS, "cells"):
        if count > limit:
            raise InputError(f"a table has more than {limit:,} {what}, which is the limit. Split it.")


def labelled(values: Sequence[tuple[str, str]]) -> tuple[list[str], Cells]:
    """The text to put before each value of a row, and where the names and values then stand.

    >>> labelled([("Ticket", "Child"), ("Price", "9")])
    (['Ticket: ', ', Price: '], ((0, 6, 8, 13), (15, 20, 22, 23)))
    """
    labels, cells, length = list[str](), [], 0
    for name, value in values:
        name = name.rstrip(":, ")
        if len(name) > LONGEST_LABEL:  # Its end tells it from its neighbours.
            name = f"{name[: LONGEST_LABEL // 2]}…{name[1 - LONGEST_LABEL // 2 :]}"
        gap = (", " if name else "; ") * bool(labels)
        labels.append(f"{gap}{name}: " if name else gap)
        start, length = length + len(gap), length + len(labels[-1]) + len(value)
        cells.append((start, start + len(name), length - len(value), length))
    return labels, tuple(cells)


def full_stop(row: str) -> str:
    """The reader, which learned on prose, finds more answers in a row that ends as a sentence does."""
    return "" if row.endswith(STOPS) else "."


def bold_as_header(rows: Iterable[list[Cell]]) -> Iterator[list[Cell]]:
    """Takes cells whose `is_header` says that they are bold. Below the top, a whole row in bold is only stressed."""
    is_top = True
    for cells in rows:
        is_bold = all(cell.is_header for cell in cells if cell.text)
        yield [cell._replace(is_header=False) for cell in cells] if is_bold and not is_top else cells
        is_top = is_top and (is_bold or len(cells) == 1)


def is_layout(rows: list[list[str | None]]) -> bool:
    """Whether a table that holds another lays out the page. Each cell is its text, or None if it holds a table.

    One that opens with a row of short names holds data, and the inner table is part of a value.
    """
    if all(text is not None for row in rows for text in row):
        return False
    return len(rows) < 2 or len(rows[0]) < 2 or not all(text and len(text) <= 40 for text in rows[0])


def table_parts(rows: Iterable[list[Cell]]) -> Iterator[Part]:
    """
    >>> rows = [["Ticket", "Price"], ["Adult", "18"], ["Child", "9"]]
    >>> [part.text for part in table_parts([Cell(text) for text in row] for row in rows)]
    ['Ticket: Adult, Price: 18.', 'Ticket: Child, Price: 9.']
    """
    return grid_parts([_with_signs(row) for row in grid(rows)])


def grid_parts(rows: list[Row], expects_header: bool = False) -> Iterator[Part]:
    titles = count_titles(rows)
    yield from (unlabelled(row) for row in rows[:titles])
    rows = rows[titles:]
    if _has_captions(rows):
        for values, captions in zip(rows[::2], rows[1::2], strict=True):
            for column, caption in captions.items():
                yield unlabelled({0: caption._replace(text=caption.text[1:-1]), 1: values[column]})
        return
    if is_form(rows):
        yield from _fields(rows)
        return
    if is_sideways(rows):
        used = sorted({column for row in rows for column in row})
        rows = [{place: row[column] for place, row in enumerate(rows) if column in row} for column in used]
    names: dict[int, str] = {}
    header: list[Row] = []
    number = 0
    while number < len(rows):
        row = rows[number]
        if not number or (len(row) > 1 and is_marked(row) and not _is_total(row, header)):
            ahead = rows[number : number + 40]
            count = count_header_rows(ahead, expects_header) if len(ahead) > 1 else 0
            if count and (len(row) > 1 or count > 1 or expects_header or max(map(len, ahead)) > 1):
                header, names = ahead[:count], column_names(ahead[:count], ahead[count:])
                # A name that the rows cut short, or that none of them uses, must speak for itself.
                if _is_lost(header, names, rows, number + count):
                    yield from map(unlabelled, header)
                number += count
                continue
        if not any(_texts(row) == _texts(above) for above in header):  # A header may recur on each page.
            yield _line(row, names)
        number += 1


def unlabelled(row: Row) -> Part:
    return _line(row, {})


def _has_captions(rows: list[Row]) -> bool:
    """A printed form says in brackets, under each value, what it is."""
    if len(rows) % 2 or any(one.keys() != two.keys() for one, two in zip(rows[::2], rows[1::2], strict=True)):
        return False
    return all(_CAPTION.fullmatch(cell.text) for row in rows[1::2] for cell in row.values())


def _is_lost(header: list[Row], names: dict[int, str], rows: list[Row], start: int) -> bool:
    below = rows[start]
    is_replaced = len(below) > 1 and is_marked(below) and not _is_total(below, header)
    return is_replaced or any(len(name) > LONGEST_LABEL for name in names.values())


def _texts(row: Row) -> list[str]:
    return [cell.text for cell in row.values()]


def _line(row: Row, names: dict[int, str]) -> Part:
    (_, first), *others = row.items()
    line = max((cell.line for cell in row.values() if cell.line is not None), default=None)
    if not others and (first.columns > 1 or not names):
        return Part(first.text, row=line)  # a title within the table, or a box around a paragraph
    if not names and len(others) == 1 and (first.text in TICKS or first.text in "•·"):  # a list that is set as a table
        return Part(others[0][1].text, marker=bullet(first.text), row=line)
    if not names and len(others) == 1 and len(first.text) <= LONGEST_LABEL:
        values = [(first.text, others[0][1].text)]
    else:
        values = [(names.get(min(row), ""), first.text), *((_name(*one, names), one[1].text) for one in others)]
    labels, cells = labelled(values)
    text = "".join(label + value for label, (_, value) in zip(labels, values, strict=True))
    return Part(text + full_stop(text) * bool(names), "row", row=line, cells=cells)


def _name(column: int, cell: Cell, names: dict[int, str]) -> str:
    if cell.columns == 1:
        return names.get(column, "")
    return " and ".join(dict.fromkeys(names[one] for one in range(column, column + cell.columns) if one in names))


def _fields(rows: list[Row]) -> Iterator[Part]:
    used = sorted({column for row in rows if len(row) > 1 for column in row})
    pairs = {column: place // 2 for place, column in enumerate(used)}
    for row in rows:
        fields: dict[int, Row] = {}
        for column, cell in row.items():
            fields.setdefault(pairs.get(column, -1), {})[column] = cell
        yield from map(unlabelled, fields.values())


def grid(rows: Iterable[list[Cell]]) -> Iterator[Row]:
    """A cell that spans rows is in each of them that holds anything else."""
    hanging: Row = {}
    count = characters = 0
    for cells in rows:
        row, column = dict(hanging), 0
        for cell in cells:
            while column in hanging:
                column += hanging[column].columns
            row[column] = cell
            column += cell.columns
            characters += len(cell.text)
        count += len(row) or 1
        check_size(column, count)
        check_length(characters)
        hanging = {
            column: cell._replace(text=cell.text[:LONGEST_LABEL].rstrip(), rows=cell.rows - 1)
            for column, cell in row.items()
            if cell.rows > 1
        }
        if any(cell.text for cell in cells):
            yield {column: row[column] for column in sorted(row) if row[column].text}


def _with_signs(row: Row) -> Row:
    """Accounts line their figures up by giving $, % and ) cells of their own."""
    merged: Row = {}
    last = -1
    for column, cell in row.items():
        before = merged.get(last)
        if before and (
            (_CURRENCY.fullmatch(before.text) and (is_figure(cell) or cell.text in "-\u2013\u2014"))
            or (_CLOSING.fullmatch(cell.text) and is_figure(before) and not before.text.endswith("%"))
        ):
            merged[last] = before._replace(text=before.text + cell.text, columns=column + cell.columns - last)
        else:
            merged[last := column] = cell
    return merged


def _is_total(row: Row, header: list[Row]) -> bool:
    """A row of totals is often marked as a header is, but it names no columns."""
    return bool(header) and any(map(is_figure, row.values())) and _texts(row) != _texts(header[0])
