"""A table again, from the rows that the reader wrote as "Ticket: Child, Price: 9."."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ...documents.sentences import Sentence
from .runs import Character, Run, characters, runs

Column = tuple[str, int]  # its name, which may be empty, and how many before it have that name
Row = dict[Column, list[Character]]


@dataclass
class Table:
    first: Sentence
    columns: list[Column] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """Empty if the table has no header."""
        return [name for name, _ in self.columns] if _names(self.columns) else []

    def cells(self) -> list[list[list[Run]]]:
        return [[runs(row.get(column, [])) for column in self.columns] for row in self.rows]

    def takes(self, row: Row) -> bool:
        ours, theirs = _names(self.columns), _names(row)
        return 2 * len(ours & theirs) > min(len(ours), len(theirs)) or not (ours or theirs)

    def add(self, row: Row) -> None:
        """A row leaves out its empty cells, so it may bring a column that earlier ones lacked."""
        place = 0
        for column in row:
            if column not in self.columns:
                self.columns.insert(place, column)
            place = self.columns.index(column) + 1
        self.rows.append(row)


def tables(text: str, rows: Iterable[Sequence[Sentence]]) -> Iterator[Table]:
    """Each row comes as its sentences, since a long one has several. Other columns start another table."""
    table = None
    for sentences in rows:
        row = _row(text, sentences)
        if len(row) == 1 and _names(row) and not (table and table.takes(row)):
            row = _as_field(text, sentences[0], row)
        if table and not table.takes(row):
            yield table
            table = None
        table = table or Table(sentences[0])
        table.add(row)
    if table:
        yield table


def _names(columns: Iterable[Column]) -> set[str]:
    return {name for name, _ in columns if name}


def _row(text: str, sentences: Sequence[Sentence]) -> Row:
    row: Row = {}
    seen = Counter[str]()
    for sentence, placed in zip(sentences, characters(text, sentences), strict=True):
        for name_start, name_end, start, end in sentence.cells or [(0, 0, 0, len(placed))]:
            name = sentence.plain[name_start:name_end]
            if row and not name and not start:  # The rest of a long value.
                last = row[next(reversed(row))]
                last += [Character(" ", last[-1].end, last[-1].end), *placed[:end]]
            else:
                row[name, seen[name]] = placed[start:end]
                seen[name] += 1
    return row


def _as_field(text: str, sentence: Sentence, row: Row) -> Row:
    """A form's "Name: Ada" is two cells, and not a column with one value."""
    [((name, _), value)] = row.items()
    [placed] = characters(text, [sentence._replace(cells=())])
    return {("", 0): placed[: len(name)], ("", 1): value}
