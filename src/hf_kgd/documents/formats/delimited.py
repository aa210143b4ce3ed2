"""CSV and TSV, whatever their separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from statistics import mode

from ...errors import InputError
from .blocks import Part, Unread, one_line
from .sheets import sheet_parts
from .table_headers import Cell, Row
from .tables import MAX_COLUMNS, check_size

_SEPARATORS = "\t;|,"  # A comma is the likeliest to stand inside values, so it loses a tie.
_DECLARED = re.compile(r'"?sep=(.)"?[^\S\r\n]*(?:\r\n?|\n)', re.IGNORECASE)  # Excel's own first line
_BARE_QUOTATION = re.compile(r'(?:^|\t)"[^"\t\r\n]+"[^"\t\r\n]', re.MULTILINE)  # Many write TSV with no quoting.
_SAMPLE = 100_000


def delimited_parts(text: str) -> Iterator[Part | Unread]:
    text = text.removeprefix("\ufeff")
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    widths = {one: _widths(text[:_SAMPLE], one) for one in (declared[1] if declared else _SEPARATORS)}
    separator = max(widths, key=lambda one: max(Counter(widths[one]).values(), default=0))
    # The header is the first row that is as wide as most are.
    usual = mode(widths[separator] or [1])
    width = next((one for one in widths[separator] if one >= usual), 1)
    _check(text, separator)
    rows, surplus = list[Row](), []
    for line, values in enumerate(_records(text, separator), 1):
        row = {
            column: Cell(shown, line=line)
            for column, value in enumerate(values)
            if value and (shown := one_line(value))
        }
        if max(row, default=0) >= width:  # Its values would stand under the wrong names.
            surplus.append(line)
            row = {0: Cell(one_line(separator.join(values)), columns=max(width, 2), line=line)}
        if row:
            rows.append(row)
    yield from sheet_parts(rows)
    if surplus:
        which = f"row {surplus[0]}" + (f" and {len(surplus) - 1:,} more have" if surplus[1:] else " has")
        yield Unread(f"{which} more values than the header, and so no column names. Quote values with {separator!r}.")


def _check(text: str, separator: str) -> None:
    """Refuses the file before any memory is spent on its cells."""
    count = done = 0
    try:
        for values in _records(text, separator):
            count, done = count + len(values) - values.count(""), done + 1
            check_size(len(values) * any(values[MAX_COLUMNS:]), count)
    except csv.Error as error:
        mend = "Check its quotation marks, or save it again from a spreadsheet."
        raise InputError(f"row {done + 1} cannot be read ({error}). {mend}") from None


def _records(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    if separator == "\t" and _BARE_QUOTATION.search(text):
        return csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _widths(sample: str, separator: str) -> list[int]:
    """Of the first rows that the separator divides."""
    widths = []
    with suppress(csv.Error):  # The sample may end inside a value.
        for values in islice(_records(sample, separator), 200):
            if len(values) > 1:
                widths.append(len(values))
    return widths
