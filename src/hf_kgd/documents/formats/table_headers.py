"""Which cells of a table name the others. Most tables do not mark them, or mark only some."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

MOST_HEADER_ROWS = 5

_FIGURE = re.compile(r"(?:[A-Z]{1,3} ?(?=[$€£¥])|(?:USD|EUR|GBP|CHF) ?)?[$€£¥(+\u2212\u2013<>~ -]*\.?\d")
_PERIOD = re.compile(r"(?<![\d.,$€£¥(+-])(?:19|20)\d\d(?![\d%]|[.,]\d)|\A\d+ (?:weeks|months)\b|\A\W*000s?\W*\Z", re.I)
_DASHES = ("-", "\u2013", "\u2014")  # They stand for any value.
_PLACEHOLDER = re.compile(
    r"n/?a|n\.a\.|none|null|nan|nil|tb[acd]|unknown|free|pending|on request|sold out|#.+[!?]", re.I
)
_UNIT = re.compile(r"\(.*\)")
_FIELD = re.compile(
    r"(?:.* )?(?:name|surname|address|street|city|town|postcode|zip|country|phone|telephone|tel|mobile|fax|e-?mail|date"
    r"|birth|title|department|manager|position|company|signature|number|no|id|reference|status|version|author|owner"
    r"|subject|location|nationality|gender)\.?",
    re.IGNORECASE,
)
_SECOND_COLUMN = re.compile(r"(?:description|definition|meaning|purpose|answer|detail|note|role)s?", re.IGNORECASE)
_PARTY = re.compile(
    r"(?:.* )?(?:tenant|landlord|client|customer|employee|employer|applicant|patient|student|guest|member|buyer|seller"
    r"|supplier|vendor|contractor|contact|holder|insured|borrower|lender|payee|recipient|sender|from|to|by)",
    re.IGNORECASE,
)
_MEASURE = re.compile(
    r"\b(?:price|cost|fee|fare|rate|rent|salary|pay|paid|due|amount|total|sum|balance|value|count|quantity|score|sale"
    r"|revenue|budget|hour|day|year|age|size|weight|share|point|level|result|type|code)s?\b",
    re.IGNORECASE,
)
_PROPER_NAME = re.compile(r"[^\W\d_a-z][\w.'\u2019-]*(?: (?:&|[a-z]{2,3}|[^\W\d_a-z][\w.'\u2019-]*))+")
_SAMPLE = 30  # rows that show what a column holds


class Cell(NamedTuple):
    text: str
    is_header: bool = False
    columns: int = 1
    rows: int = 1
    line: int | None = None  # the number of its row in the file


Row = dict[int, Cell]  # the filled cells by column, from left to right


def is_figure(cell: Cell) -> bool:
    """It starts with a number, and not with one that a column may be named by, such as a year."""
    return bool(_FIGURE.match(cell.text)) and not _is_period(cell)


def is_placeholder(cell: Cell) -> bool:
    """It stands where a figure would."""
    return cell.text in _DASHES or bool(_PLACEHOLDER.fullmatch(cell.text))


def is_marked(row: Row) -> bool:
    """Its author has made it a header, except perhaps for the corner."""
    cells = list(row.values())
    return all(cell.is_header for cell in cells[len(cells) > 2 :])


def figure_columns(rows: Sequence[Row]) -> set[int]:
    votes: dict[int, int] = {}
    for row in rows[:_SAMPLE]:
        for column, cell in row.items():
            if not is_placeholder(cell):
                votes[column] = votes.get(column, 0) + (1 if is_figure(cell) else -1)
    return {column for column, vote in votes.items() if vote > 0}


def count_titles(rows: Sequence[Row]) -> int:
    """How many rows at the top hold only a first cell."""
    left = min((min(row) for row in rows), default=0)
    is_title = (len(row) == 1 and left in row and row[left].rows == 1 for row in rows)
    return next((number for number, title in enumerate(is_title) if not title), 0)


def count_header_rows(rows: Sequence[Row], is_expected: bool = False) -> int:
    """`is_expected` says that such a table usually has a header, as in a spreadsheet."""
    rows = rows[: _SAMPLE + MOST_HEADER_ROWS]
    if not rows or not (is_marked(rows[0]) or _looks_like_header(rows[0], rows[1:], is_expected)):
        return 0
    count = 1
    while count < min(len(rows) - 1, MOST_HEADER_ROWS) and _continues_header(rows[:count], rows[count:]):
        count += 1
    return count


def column_names(header: Sequence[Row], body: Sequence[Row]) -> dict[int, str]:
    """Each column's names from the top down, as one."""
    used = sorted({column for row in [*header, *body[:_SAMPLE]] for column in row})
    names: dict[int, list[str]] = {}
    for place, row in enumerate(header):
        for column, text in _covered(row, used[1:], header[place + 1 :], bool(place)).items():
            if text not in (above := names.setdefault(column, [])):
                above.append(text)
    return {column: " ".join(texts) for column, texts in names.items()}


def is_form(rows: Sequence[Row]) -> bool:
    """Whether its columns are labels and their values in turn."""
    rows = [row for row in rows[:_SAMPLE] if len(row) > 1]
    used = sorted({column for row in rows for column in row})
    if not rows or is_marked(rows[0]):
        return False
    pairs = list(zip(used[::2], [*used[1::2], -1], strict=False))
    if any(value in row and label not in row for row in rows for label, value in pairs):
        return False
    labels = [row[label] for row in rows for label, _ in pairs if label in row]
    values = [row[value] for row in rows for _, value in pairs if value in row]
    if any(_FIGURE.match(cell.text) or len(cell.text) > 60 for cell in labels) or len(used) == 3:
        return False
    if all(map(_is_label, labels)) and not any(map(_is_label, values)):
        return True
    if len(used) % 2 or len({cell.text for cell in labels}) < len(labels):
        return False
    below = [row[label] for row in rows[1:] for label, _ in pairs if label in row]
    if any(_FIELD.fullmatch(rows[0][value].text) for _, value in pairs if value in rows[0]):
        return False
    if 2 * sum(bool(_FIELD.fullmatch(cell.text)) for cell in below) > len(below):
        return True
    if len(used) == 2:
        return _opens_with_value([(row[used[0]], row[used[1]]) for row in rows])
    # A table's column holds one kind of value, and its header no number.
    numbered = [value for _, value in pairs if value in rows[0] and is_figure(rows[0][value])]
    return any(row[at].text[0].isalpha() for at in numbered for row in rows if at in row)


def is_sideways(rows: Sequence[Row]) -> bool:
    """Whether the header runs down the first column, and the first row holds the things that it describes."""
    if not 1 < len(rows) <= _SAMPLE or len(rows[0]) < 3:
        return False
    left = min(rows[0])
    return all(
        left in row and all(cell.is_header == (column == left) for column, cell in row.items()) for row in rows
    ) and all(cell.columns == 1 for row in rows for cell in row.values())


def _opens_with_value(pairs: list[tuple[Cell, Cell]]) -> bool:
    """Whether the first of these rows gives a value as the rest do, and does not name the columns."""
    (label, top), *below = pairs
    if _MEASURE.search(top.text) or _SECOND_COLUMN.fullmatch(top.text) or _is_period(top):
        return False
    figures = [bool(_FIGURE.match(value.text)) for _, value in below if not is_placeholder(value)]
    if figures and 1 / 3 <= sum(figures) / len(figures) <= 2 / 3:  # A table's column holds one kind of value.
        return True
    # "Tenant" is followed by a name: beside it in a form, and under it in a table.
    names_below = sum(bool(_PROPER_NAME.fullmatch(one.text)) and not _MEASURE.search(one.text) for one, _ in below)
    are_labels = all(_MEASURE.search(one.text) or _FIELD.fullmatch(one.text) for one, _ in below)
    if _PARTY.fullmatch(label.text) and _PROPER_NAME.fullmatch(top.text) and not names_below:
        return bool(below)
    return bool(below and are_labels and (_PARTY.fullmatch(label.text) or _FIELD.fullmatch(label.text)))


def _is_scale(row: Row) -> bool:
    """Whether it ends in numbers at even steps: years, or at least four others, such as sizes."""
    texts = [cell.text for cell in row.values()]
    numbers = [int(text) for text in texts if text.isdecimal() and len(text) < 10]
    if len(numbers) < 2 or not all(map(str.isdecimal, texts[-len(numbers) :])):
        return False
    steps = {two - one for one, two in pairwise(numbers)}
    are_years = all(1500 < number < 2200 for number in numbers) and (len(numbers) > 2 or steps <= {1, -1, 5, 10})
    return len(steps) == 1 and 0 not in steps and (are_years or len(numbers) > 3)


def _is_period(cell: Cell) -> bool:
    return bool(_PERIOD.search(cell.text))


def _is_label(cell: Cell) -> bool:
    return cell.is_header or cell.text.endswith(":")


def _looks_like_header(top: Row, body: Sequence[Row], is_expected: bool) -> bool:
    """Two columns may as well be keys and values, unless one holds numbers."""
    if not body:
        return False
    if _is_scale(top) and 2 * sum(map(_is_scale, body)) < len(body):
        return True
    numeric, has_corner = figure_columns(body), min(top) <= min(map(min, body))
    names_figures = any(column in numeric and not is_figure(cell) for column, cell in top.items())
    dated = [column for column, cell in top.items() if _is_period(cell)]
    is_alike = any(column in row and _is_period(row[column]) for column in dated for row in body[:1])
    if is_expected:
        return names_figures or not has_corner or not (is_alike or any(map(is_figure, top.values())))
    if is_alike or any(len(cell.text) > (80 if names_figures else 40) or is_figure(cell) for cell in top.values()):
        return False
    if len(top) > 2 or not has_corner:
        return len(top) > 1 or names_figures
    if any(cell.is_header for cell in top.values()):
        return False
    if len(top) == 2 and _SECOND_COLUMN.fullmatch(top[max(top)].text):
        return True
    if max(map(len, body)) > len(top):
        return names_figures
    is_numeric = (all(column in row and _FIGURE.match(row[column].text) for row in body) for column in top)
    return len(top) == 2 and len(body) > 1 and not dated and any(is_numeric)


def _continues_header(header: Sequence[Row], rows: Sequence[Row]) -> bool:
    row, *body = rows
    left = min(map(min, [*header, *rows]))
    if not (cells := {column: cell for column, cell in row.items() if column > left}):
        return False
    spans = [range(column, column + cell.columns) for column, cell in header[-1].items() if cell.columns > 1]
    divides = any(sum(column in cells for column in span) > 1 for span in spans)
    if is_marked(row) and (divides or not any(map(is_figure, row.values()))):
        return True
    if any(map(is_figure, cells.values())):
        return False
    is_unlabelled = left not in row or row[left].text == header[-1].get(left, Cell("")).text
    if divides and is_unlabelled:
        return True
    numeric = figure_columns(body) & {column for column, cell in cells.items() if not is_placeholder(cell)}
    unnamed = [column for column in cells if not any(column in above for above in header)]
    if not numeric:  # Among words, only gaps between the names above show that they name groups of columns.
        return len(unnamed) > 1 and len(header[-1]) > 1 and min(unnamed) < max(header[-1]) and not spans
    return is_unlabelled or len(unnamed) > 1 or not numeric.isdisjoint(unnamed) or bool(_UNIT.fullmatch(row[left].text))


def _covered(row: Row, columns: list[int], below: Sequence[Row], is_lower: bool) -> dict[int, str]:
    """The text over each column. Markdown and CSV cannot merge cells, so gaps beside a name show how far it reaches."""
    covered = {spanned: cell.text for column, cell in row.items() for spanned in range(column, column + cell.columns)}
    places = [place for place, column in enumerate(columns) if column in row]
    if len(covered) > len(row) or not places:
        return covered
    texts = [row[columns[place]].text for place in places]
    if not below:
        is_unit = is_lower and len(texts) == 1 and _UNIT.fullmatch(texts[0])
        return covered | dict.fromkeys(columns, texts[0]) if is_unit else covered
    size, rest = divmod(len(columns), len(places))
    if len(places) == 1:
        is_central = len(columns) > 2 and abs(2 * places[0] - len(columns) + 1) <= 1
        are_periods = all(column in below[0] and _is_period(below[0][column]) for column in columns)
        if is_central or are_periods:
            return covered | dict.fromkeys(columns, texts[0])
    elif not rest and all(place // size == number for number, place in enumerate(places)):
        return covered | {column: texts[place // size] for place, column in enumerate(columns)}
    for place, stop, text in zip(places, [*places[1:], len(columns)], texts, strict=True):
        covered |= {column: text for column in columns[place:stop] if column in below[0]}
    return covered
