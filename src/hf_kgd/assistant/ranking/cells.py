"""The cell of a table's row that answers a question. The reader was trained on prose, and picks cells poorly."""

from collections import Counter
from collections.abc import Collection

from ...documents.sentences import Sentence, row_cells
from ..indexing.terms import terms


def pick_cell(asked: Collection[str], row: Sentence, span: tuple[int, int] | None) -> tuple[int, int] | None:
    """The cell whose column header best matches the question's terms. The reader's `span` breaks a tie.

    >>> from hf_kgd.documents.sentences import split_sentences
    >>> [row] = split_sentences("| Item | Net price | Gross price |\\n|-|-|-|\\n| Lamp | 50 | 55 |", markdown=True)
    >>> row.plain[slice(*pick_cell(terms("What is the lamp's gross price?"), row, None))]
    '55'
    >>> pick_cell(terms("What is the price of the lamp?"), row, None)
    """
    cells = [
        ({*terms(name.replace("%", " percent percentage "))}, {*terms(row.plain[start:end])}, (start, end))
        for name, start, end in row_cells(row)
    ]
    if len(cells) < 2:
        return None
    # The cell that the question quotes most fully identifies the row, so it is not the answer.
    quoted = max(cells, key=lambda cell: len(cell[1].intersection(asked)) / (len(cell[1]) + 1))
    key = quoted if quoted[1].intersection(asked) else cells[0]
    others = [cell for cell in cells if cell is not key]
    columns_with = Counter(term for name, _, _ in others for term in name)
    scores = {
        place: round(sum(1 / columns_with[term] for term in name if term in asked), 6) for name, _, place in others
    }
    best = [place for place, score in scores.items() if score == max(scores.values()) > 0]
    if len(best) > 1:
        best = [(start, end) for start, end in best if span and start < span[1] and span[0] < end]
    return best[0] if len(best) == 1 else None
