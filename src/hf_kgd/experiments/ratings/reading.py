"""Ratings from a CSV: one that `ratings collect` wrote, or a user's own."""

import io
import logging
import math
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from w3lib.encoding import read_bom

from ...data.rows import decode
from ...data.streams import open_stream
from ...errors import InputError
from ...knowledge.files import check_inputs
from ...knowledge.tables import read_table
from .collected import COLUMNS, FORMAT_VERSION, is_collected, unescape_cell, without_torn_line

logger = logging.getLogger(__name__)

_OPTIONAL = [name for name in COLUMNS if name not in ("system", "rater", "score")]
_NAMES = ("system", "rater", "aspect")
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?", re.IGNORECASE)


class Scale(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"


PAPER_SCALE = Scale(1, 4)


class Rating(NamedTuple):
    system: str
    rater: str
    aspect: str | None
    score: float
    scale: Scale = PAPER_SCALE
    item: str = ""  # the turn or the chat, in a collected file
    text: str = ""  # what the rater saw of the system


def read_ratings(path: Path, scale: Scale | None = None) -> list[Rating]:
    """Without `scale`, a row's is the one that it states, or else 1 to 4. All rows of an aspect have the same."""
    if scale and not -math.inf < scale.low < scale.high < math.inf:
        raise InputError(f"--scale cannot run from {scale}. Give the lowest score and then the highest: --scale 1 5.")
    check_inputs([path])
    ratings: list[Rating] = []
    scales: dict[str | None, Scale] = {}
    outside = ""  # the first score that is outside its scale
    for place, cells in read_table(path, COLUMNS, _OPTIONAL, _OPTIONAL, lines=io.StringIO(_text(path), newline=None)):
        rating = _rating(dict(zip(COLUMNS, cells, strict=True)), place, scale)
        if ratings and (rating.aspect is None) != (ratings[0].aspect is None):
            raise InputError(f'{place}: this row and the first do not both have an "aspect". Give every row one.')
        if (earlier := scales.setdefault(rating.aspect, rating.scale)) != rating.scale:
            raise InputError(f"{place}: the scale is {rating.scale}, and in earlier rows {earlier}. Split the file.")
        if not outside and not rating.scale.low <= rating.score <= rating.scale.high:
            outside = f"{place}: the score {rating.score:g} is outside the scale, {rating.scale}"
        ratings.append(rating)
    if outside:
        seen = Scale(*(pick(rating.score for rating in ratings) for pick in (min, max)))
        raise InputError(f"{outside}. Mend it, or name the scale with --scale LOW HIGH. The scores run from {seen}.")
    for column in _NAMES:
        _warn_of_near_names(path, column, {getattr(rating, column) or "" for rating in ratings})
    return ratings


def _text(path: Path) -> str:
    with open_stream(path) as file:
        content = file.read()
    if is_collected(content) and (whole := without_torn_line(content)) != content:
        logger.warning(f"{path}: the last line is only half written, and is left out.")
        content = whole
    encoding = read_bom(content)[0]  # A spreadsheet's "Unicode text" is UTF-16, with the mark.
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError:
        return decode(content, path)  # It raises the error that names the line.


def _rating(row: dict[str, str], place: str, scale: Scale | None) -> Rating:
    if version := row["format_version"]:
        if _number(version, "format_version", place) != FORMAT_VERSION:
            raise InputError(f"{place} has format version {version}, and ours is {FORMAT_VERSION}. Upgrade hf-kgd.")
        row = {name: unescape_cell(cell) for name, cell in row.items()}
    if not scale and (row["lowest_score"] or row["highest_score"]):
        scale = Scale(*(_number(row[name], name, place) for name in ("lowest_score", "highest_score")))
        if scale.low >= scale.high:
            raise InputError(f'{place}: "lowest_score" must be below "highest_score". Mend them, or give --scale.')
    scale, score = scale or PAPER_SCALE, _number(row["score"], "score", place)
    system, rater, aspect = (unicodedata.normalize("NFC", row[name]) for name in _NAMES)
    return Rating(system, rater, aspect or None, score, scale, row["item"], row["text"])


def _number(cell: str, column: str, place: str) -> float:
    text = cell.replace("\u2212", "-")
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(text.replace(",", "."))):
        raise InputError(f'{place}: "{column}" is {cell[:40]!r}. Write a number, such as 3 or 2.5, or remove the row.')
    return number


def _warn_of_near_names(path: Path, column: str, names: set[str]) -> None:
    first: dict[str, str] = {}
    for name in sorted(names):
        plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).strip(".\0")
        if (other := first.setdefault(plain, name)) != name:
            logger.warning(f"{path}: {other!r} and {name!r} count as two {column}s. If they are one, spell them alike.")
            return
