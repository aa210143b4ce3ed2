"""Excel workbooks, through openpyxl. xlfmt shows each number in its cell's format."""

import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import openpyxl
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser
from xlfmt import format_value

from ...errors import InputError
from .archives import opened, transitional
from .blocks import Part, Unread, check_length, one_line
from .inline import SCRIPTS, in_font, joined
from .sheets import sheet_parts
from .table_headers import Cell, Row
from .tables import LONGEST_LABEL, MAX_COLUMNS, check_size

# Dates that follow the computer's region are written so that no reader takes the day for the month. The rest are
# formats that openpyxl lacks or misspells.
_FORMATS = BUILTIN_FORMATS | {14: "yyyy-mm-dd", 22: "yyyy-mm-dd h:mm", 47: "mm:ss.0"}
_FORMATS |= {44: '"$"#,##0.00;"$"(#,##0.00);"$-"', 32: "h:mm", 33: "h:mm:ss"}
_FORMATS |= dict.fromkeys([*range(27, 32), 36, *range(50, 55), 57, 58], "yyyy-mm-dd")
_PLAIN = re.compile(r"general|@", re.IGNORECASE)


class _Style(NamedTuple):
    number_format: str
    font: Any
    is_bold: bool


class _Parser(WorkSheetParser):
    """openpyxl's worksheets fill every gap and merged range with cells. Their parser gives only those of the file."""

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        is_text = element.get("t") == "str" and element.find(VALUE_TAG) is not None
        cell["is_unsaved"] = cell["value"] is None and not is_text and element.find(FORMULA_TAG) is not None
        return cell

    def parse_extensions(self, element: Any) -> None:
        """They hold no text."""

    parse_formatting = parse_extensions


def xlsx_parts(content: bytes) -> Iterator[Part | Unread]:
    with opened(content, ".xlsx") as archive:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of what would be lost if it were saved
            book = openpyxl.load_workbook(transitional(archive), True, data_only=True, keep_links=False, rich_text=True)
        reader = _Reader(book)
        for sheet in {sheet._worksheet_path: sheet for sheet in book.worksheets}.values():
            if sheet.sheet_state != "visible":
                reader.hidden.append(f"the sheet {sheet.title}")
                continue
            try:
                rows = reader.rows(sheet)
            except InputError as error:
                raise InputError(f"sheet {sheet.title}: {error}") from None
            if rows:
                yield Part(one_line(sheet.title), "heading")
                yield from sheet_parts(rows)
    if reader.hidden:
        yield Unread(f"what is hidden is not read: {_some(reader.hidden)}. Unhide it if it should be.")
    if reader.unsaved:
        yield Unread(f"formulas have no saved value: {_some(reader.unsaved)}. Save the file from Excel or LibreOffice.")


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")


class _Reader:
    def __init__(self, book: Any) -> None:
        self.hidden, self.unsaved = list[str](), list[str]()
        self._is_1904, self._cells, self._characters = book.epoch == CALENDAR_MAC_1904, 0, 0
        formats = _FORMATS | dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
        fonts = [book._fonts[style.fontId] for style in book._cell_styles]
        self._styles = [
            _Style(formats.get(style.numFmtId, "General"), font, bool(font.b))
            for style, font in zip(book._cell_styles, fonts, strict=True)
        ]

    def rows(self, sheet: Any) -> list[Row]:
        rows: dict[int, Row] = {}
        with sheet._get_source() as source:  # Counting is far quicker than parsing.
            chunks = iter(lambda: source.read(1 << 20), b"")
            check_size(0, self._cells + sum(chunk.count(b"</v>") + chunk.count(b"</is>") for chunk in chunks))
            source.seek(0)
            parser = _Parser(source, sheet._shared_strings, data_only=True, rich_text=True)
            for line, cells in parser.parse():
                if row := dict(self._filled(cells, line, sheet.title)):
                    rows[line] = row
                    check_size(max(row) + 1, self._cells)
        self._merge(rows, parser.merged_cells.mergeCell if parser.merged_cells else [])
        self._hide(rows, parser, sheet.title)
        return [dict(sorted(row.items())) for _, row in sorted(rows.items()) if row]

    def _filled(self, cells: list[dict[str, Any]], line: int, title: str) -> Iterator[tuple[int, Cell]]:
        for cell in cells:
            if cell["is_unsaved"]:
                self.unsaved.append(f"{title}!{get_column_letter(cell['column'])}{line}")
            if cell["value"] is not None:
                style = self._styles[cell["style_id"] or 0]
                text = self._shown(cell["value"], style)
                self._cells, self._characters = self._cells + 1, self._characters + len(text)
                check_length(self._characters)
                if text := one_line(text):
                    yield cell["column"] - 1, Cell(text, style.is_bold, line=line)

    def _shown(self, value: Any, style: _Style) -> str:
        if isinstance(value, str):
            return _run(value, style.font, style.font.name)
        if isinstance(value, list):
            runs = ((run, None) if isinstance(run, str) else (run.text, run.font) for run in value)
            return joined(
                _run(text, font or style.font, font.rFont if font else style.font.name) for text, font in runs
            )
        if style.font.strike:
            return ""
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, int | float) and _PLAIN.fullmatch(style.number_format):
            digits = f"{value:.15g}"  # A narrow column would show an account's number as 1.2E+11.
            return f"{Decimal(digits):f}" if 1e-9 <= abs(value) < 1 else digits
        shown = format_value(value, style.number_format, date1904=self._is_1904)
        return str(value) if shown.startswith("##") else shown

    def _merge(self, rows: dict[int, Row], ranges: list[Any]) -> None:
        """A merged cell is repeated in those of its rows that hold anything."""
        lines = sorted(rows)
        for merged in ranges:
            column = merged.min_col - 1
            if cell := rows.get(merged.min_row, {}).get(column):
                width, height = min(merged.max_col, MAX_COLUMNS) - column, merged.max_row - merged.min_row + 1
                rows[merged.min_row][column] = cell = cell._replace(columns=width, rows=height)
                below = lines[bisect_right(lines, merged.min_row) : bisect_right(lines, merged.max_row)]
                self._cells += len(below)
                check_size(0, self._cells)
                for line in below:
                    rows[line][column] = cell._replace(text=cell.text[:LONGEST_LABEL].rstrip(), line=line)

    def _hide(self, rows: dict[int, Row], parser: Any, title: str) -> None:
        """What a filter or a folded group hides is still part of the table."""

        def is_hidden(attributes: dict[str, str]) -> bool:
            return attributes.get("hidden") in ("1", "true") and attributes.get("outlineLevel", "0") == "0"

        filters = getattr(parser, "auto_filter", None)
        if not (filters and filters.filterColumn) and not parser.tables.tablePart:
            for line, attributes in parser.row_dimensions.items():
                if is_hidden(attributes) and int(line) in rows:
                    del rows[int(line)]
                    self.hidden.append(f"row {line} of {title}")
        spans = [(int(one["min"]), int(one["max"])) for one in parser.column_dimensions.values() if is_hidden(one)]
        columns = {column for first, last in spans for column in range(first - 1, min(last, MAX_COLUMNS))}
        found = {column for row in rows.values() for column in columns & row.keys() if row.pop(column)}
        self.hidden += [f"column {get_column_letter(column + 1)} of {title}" for column in sorted(found)]


def _run(text: str, font: Any, name: str | None) -> str:
    return "" if font.strike else SCRIPTS.get(font.vertAlign, str)(in_font(unescape(text), name))
