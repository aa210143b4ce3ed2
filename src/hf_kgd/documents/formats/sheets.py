"""A sheet as the tables, titles and notes that stand on it. An empty row alone does not end a table."""

from collections.abc import Iterator
from itertools import pairwise

from .blocks import Part
from .table_headers import (
    MOST_HEADER_ROWS,
    Row,
    count_header_rows,
    figure_columns,
    is_figure,
    is_form,
    is_marked,
    is_placeholder,
)
from .tables import grid_parts, unlabelled


def sheet_parts(rows: list[Row]) -> Iterator[Part]:
    """Each cell must know its `line`."""
    for stacked in _stacked(rows):
        tables, margin = _without_margin(stacked)
        for table in _side_by_side(tables):
            start, end = _body(table)
            yield from map(unlabelled, table[:start])
            yield from grid_parts(_marked_at_top(table[start:end]), expects_header=True)
            yield from map(unlabelled, table[end:])
        yield from map(unlabelled, margin)


def _line(row: Row) -> int:
    return next(iter(row.values())).line or 0


def _is_parted(one: Row, two: Row) -> bool:
    return _line(two) > _line(one) + 1


def _is_field(row: Row) -> bool:
    """Whether it is a label and its value, such as "Exported: today"."""
    cells = list(row.values())
    return len(cells) == 2 and (cells[0].text.endswith(":") or cells[1].text[0].isdigit())


def _stacked(rows: list[Row]) -> Iterator[list[Row]]:
    """A new table starts after an empty row, with titles or without, if its first row is a header."""
    start, wide = 0, list[Row]()  # the table's first rows that have several cells
    is_grouped = False  # whether lone cells name groups of its rows
    headers = set[tuple[str, ...]]()  # the first row of each table so far
    gap = None  # the first row after an empty one, since the last row of several cells
    for number, row in enumerate(rows):
        if number and gap is None and _is_parted(rows[number - 1], row):
            gap = number
        if len(row) == 1:
            continue
        has_title = len(rows[number - 1]) == 1
        is_after_table = len(wide) > 1 or any(map(_is_field, wide))
        is_titled = has_title and not is_grouped
        texts = tuple(cell.text for cell in row.values())
        if gap is not None and (
            texts in headers or (is_after_table and _is_new_header(wide, rows[number : number + 10], is_titled))
        ):
            yield rows[start:gap]
            start, wide, is_grouped = gap, [], False
        is_grouped |= has_title and len(wide) == 1
        if not wide and not any(map(is_figure, row.values())) and not _is_field(row):
            headers.add(texts)
        if len(wide) < 20:
            wide.append(row)
        gap = None
    yield rows[start:]


def _is_new_header(above: list[Row], rows: list[Row], has_title: bool) -> bool:
    top, *body = rows
    if not body or any(map(is_figure, top.values())) or not count_header_rows(rows, is_expected=True):
        return False
    if is_marked(top) and not is_marked(above[-1]):
        return True
    values = {(column, cell.text) for row in [*above[1:], *body[:1]] for column, cell in row.items()}
    if any(is_placeholder(cell) or (column, cell.text) in values for column, cell in top.items()):
        return False
    names = {column for column, cell in top.items() if cell.text[0].isupper()}
    repeats = any(above[0][column].text == top[column].text for column in top.keys() & above[0].keys())
    is_wider = bool(top.keys() - {column for row in above for column in row})
    return has_title or repeats or is_wider or bool(names & (figure_columns(above[1:]) | figure_columns(body)))


def _without_margin(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """The table, and the notes beside it: they stand past an empty column, have no name, and run past its end."""
    used = sorted({column for row in rows for column in row})
    if len(used) < 3 or (last := used[-1]) == used[-2] + 1 or rows[-1].keys() != {last}:
        return rows, []
    if last in next((row for row in rows if len(row) > 1), {last}):
        return rows, []
    table = ({column: cell for column, cell in row.items() if column != last} for row in rows)
    return list(filter(None, table)), [{last: row[last]} for row in rows if last in row]


def _side_by_side(rows: list[Row]) -> list[list[Row]]:
    """An empty column parts two tables if the right one has its own labels, and other rows or the same names."""
    used = sorted({column for row in rows for column in row})
    top = next((row for row in rows if len(row) > 3), {})
    numeric, cuts = figure_columns(rows[1:]), [0]
    for place, (left, right) in enumerate(pairwise(used), 1):
        if right > left + 1 and cuts[-1] + 2 <= place <= len(used) - 2 and right not in numeric:
            first = used[cuts[-1]]
            is_twin = first in top and right in top and top[first].text == top[right].text
            is_longer = any(right in row and left not in row and first not in row for row in rows[:200])
            if is_twin or is_longer or all(len(row) > 1 and max(row) <= left for row in rows[-2:]):
                cuts.append(place)
    if len(cuts) == 1:
        return [rows]
    table_of = {column: start for start, stop in pairwise([*cuts, len(used)]) for column in used[start:stop]}
    tables: dict[int, dict[int, Row]] = {cut: {} for cut in cuts}
    for number, row in enumerate(rows):
        for column, cell in row.items():
            tables[table_of[column]].setdefault(number, {})[column] = cell
    return [list(table.values()) for table in tables.values()]


def _body(rows: list[Row]) -> tuple[int, int]:
    """Where the table stands between its preamble and the notes under it."""
    width = max(map(len, rows[:50]), default=0)
    if width < 2:
        return (len(rows), len(rows)) if not _is_column(rows) else (0, len(rows))
    start, end = 0, len(rows)
    first_wide = next(number for number, row in enumerate(rows) if len(row) > min(2, width - 1))
    edge = min(map(min, rows[first_wide : first_wide + 10]))
    for number, (row, below) in enumerate(pairwise(rows[: first_wide + 1]), 1):
        if (_is_field(row) and edge in row) or (_is_parted(row, below) and not (len(row) > 1 and is_marked(row))):
            start = number
    if any(map(is_figure, rows[first_wide].values())) and any(len(row) > 1 for row in rows[:start]):
        start = 0  # What looked like a preamble is the only header.
    while end > start + 2 and len(rows[end - 1]) == 1:
        end -= 1
    return start, next((at for at in range(end, len(rows)) if _is_parted(rows[at - 1], rows[at])), len(rows))


def _is_column(rows: list[Row]) -> bool:
    """Whether lone cells are a name and its values, and not lines of text."""
    return len(rows) > 1 and all(
        row.keys() == rows[0].keys() and len(cell.text) < 60 and not cell.text.endswith(".")
        for row in rows[:20]
        for cell in row.values()
    )


def _marked_at_top(rows: list[Row]) -> list[Row]:
    """Further down, bold only stresses a row. A sheet's rows also keep their numbers, so it is never read sideways."""
    if is_form(rows):  # Its labels are in bold all the way down.
        return rows
    return [
        row
        if not any(cell.is_header for cell in row.values())
        or (number < MOST_HEADER_ROWS and all(map(is_marked, rows[: number + 1])))
        else {column: cell._replace(is_header=False) for column, cell in row.items()}
        for number, row in enumerate(rows)
    ]
