"""Users' tables, as editors and spreadsheets save them."""

import csv
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from ..errors import InputError
from .files import read_lines

logger = logging.getLogger(__name__)

MAX_COUNT = 10**12
_SEPARATORS = "\t,;|"
_MAX_HEADER_LINE = 20
_COUNT = re.compile(r"([0-9]{1,13}|[1-9][0-9]{0,2}([.,'\u2019 \u202f])[0-9]{3}(?:\2[0-9]{3}){0,3})(?:[.,]0{1,2})?")
_AMBIGUOUS_THOUSANDS = re.compile(r"[0-9]+[.,]000")
_TOTAL = re.compile(r"(?:grand |sub-?)?(?:totals?|sum):?", re.IGNORECASE)


def read_table(
    path: Path,
    columns: Sequence[str],
    may_be_empty: Sequence[str] = (),
    optional: Sequence[str] = (),
    unquoted_tsv: bool = False,
    lines: Iterator[str] | None = None,
    other_spellings: Mapping[str, str] | None = None,
) -> Iterator[tuple[str, list[str]]]:
    """Each row's place, and its cells in the order of `columns`. The header may lack the `optional` ones.

    With `unquoted_tsv`, a tab-separated file has no quoting, so a name may start with a quotation mark.
    `lines` are the file's, where the caller has decoded them. `other_spellings` map headings to `columns`.
    """
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f'{path} is a workbook. Save its sheet as "CSV UTF-8", and name that file.')
    lines = read_lines(path) if lines is None else lines
    required, spellings = [name for name in columns if name not in optional], other_spellings or {}
    above, header_line, separator, written = _header(path, lines, required, spellings)
    header = _respelled(written, spellings)
    if repeated := [name for name in columns if header.count(name) > 1]:
        raise InputError(f'{path}, row {above}: two columns are called "{repeated[0]}". Keep one.')
    if others := [name for name in header if name and name not in columns]:
        logger.warning(f"{path}: ignoring the column {others[0]!r}, and any other but {', '.join(columns)}.")
    positions = [header.index(name) if name in header else None for name in columns]
    is_unquoted = unquoted_tsv and separator == "\t" and '"' not in header_line
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    # A spreadsheet pads its header with empty cells, which must not hide a cell that has slipped to the right.
    width = max(place for place, name in enumerate(header, 1) if name)
    start, found = above + 1, False
    try:
        for raw in reader:
            place, start = f"{path}, row {start}", above + reader.line_num + 1
            cells = [cell.replace("\xa0", " ").strip() for cell in raw]  # Pasted names hold no-break spaces.
            if not any(cells) or [cell.casefold() for cell in cells] == written:  # Joined files repeat their header.
                continue
            if cells == ["```"]:  # It closes a table that was pasted from Markdown.
                continue
            if any(cells[width:]):
                advice = (
                    "Remove the extra tab." if is_unquoted else f"Put quotes around a cell that holds {separator!r}."
                )
                advice = "Move or clear the cells without a heading." if len(cells) <= len(header) else advice
                raise InputError(f"{place} has {len(cells)} cells, and the header names {width}. {advice}")
            row = [cells[at] if at is not None and at < len(cells) else "" for at in positions]
            names = [cell for name, cell in zip(columns, row, strict=True) if cell and name != "count"]
            if len(names) == 1 and _TOTAL.fullmatch(names[0]):
                logger.warning(f"{place} is skipped as the table's total. If it is a name, fill in its other cells.")
                continue
            for name, cell in zip(columns, row, strict=True):
                if not cell and name not in may_be_empty:
                    raise InputError(f'{place}: "{name}" is empty. Fill it in, or remove the row.')
            found = True
            yield place, row
    except csv.Error as error:
        raise InputError(f"{path}, row {start}: {error}. Check the row's quotation marks and line ends.") from None
    if not found:
        raise InputError(f"{path} has only its header. It needs at least one row.")


def parse_count(cell: str, place: str) -> int:
    """A spreadsheet's 5.0 is 5, and its 1,250 or 1.250 is 1250, since a count is an integer."""
    match = _COUNT.fullmatch(cell)
    if match and _AMBIGUOUS_THOUSANDS.fullmatch(cell):
        raise InputError(f"{place}: the count is {cell!r}, which could be {cell[:-4]} or {cell[:-4]}000. Write which.")
    count = int(match[1].replace(match[2], "") if match[2] else match[1]) if match else 0
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"{place}: the count is {cell[:40]!r}. Write a whole number from 1 to 10^12, in digits alone.")
    return count


def _respelled(header: list[str], spellings: Mapping[str, str]) -> list[str]:
    return [spellings[name] if name in spellings and spellings[name] not in header else name for name in header]


def _header(
    path: Path, lines: Iterator[str], required: list[str], spellings: Mapping[str, str]
) -> tuple[int, str, str, list[str]]:
    """The first line that names the required columns: its number, its text, its separator and its names."""
    for number, line in enumerate(islice(lines, _MAX_HEADER_LINE), 1):
        for separator in _SEPARATORS:
            names = [name.strip().strip('"').strip().casefold() for name in line.split(separator)]
            if {*required} <= {*_respelled(names, spellings)}:
                return number, line, separator, names
    raise InputError(f"{path} has no header with the columns {', '.join(required)}. Put one in its first row.")
