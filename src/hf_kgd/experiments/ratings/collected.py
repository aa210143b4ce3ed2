"""The CSV that `ratings collect` writes: a header, then one line for each score."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence

FORMAT_VERSION = 1
# The version comes last, so that a line which has it is whole.
COLUMNS = (
    "time",
    "system",
    "rater",
    "aspect",
    "score",
    "item",
    "text",
    "lowest_score",
    "highest_score",
    "format_version",
)

_HEADER = ",".join(COLUMNS).encode()
EMPTY_FILE = codecs.BOM_UTF8 + _HEADER + b"\r\n"  # Without the mark, Excel reads UTF-8 as ANSI.
_READS_AS_A_VALUE = re.compile(
    r"[\W\d_]|(?:true|false|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\W*\d.*)$", re.I
)


def format_lines(rows: Iterable[Sequence[object]]) -> bytes:
    csv.writer(lines := io.StringIO()).writerows(rows)
    return lines.getvalue().encode()


def escape_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from taking text for a formula, a number or a date.

    >>> [escape_cell(text) for text in ("Ann", "=1+1", "007", "may-2")]
    ['Ann', "'=1+1", "'007", "'may-2"]
    """
    return f"'{text}" if _READS_AS_A_VALUE.match(text) else text


def unescape_cell(cell: str) -> str:
    return cell.removeprefix("'")


def is_collected(content: bytes) -> bool:
    """Whether the file has our columns and separator, so that lines can be added to it."""
    return content.removeprefix(codecs.BOM_UTF8).startswith((_HEADER + b"\r\n", _HEADER + b"\n"))


def without_torn_line(content: bytes) -> bytes:
    """A collected file, less a last line that a crash left half written. A whole one may just lack its line end."""
    before, line_end, last = content.rpartition(b"\n")
    try:
        cells = next(csv.reader([last.decode()]))
    except (UnicodeDecodeError, csv.Error):
        cells = []
    is_whole = len(cells) == len(COLUMNS) and cells[-1].isdigit()
    return content if is_whole else before + line_end
