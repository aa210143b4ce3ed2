"""The forms in which questions come to the processor and the pipeline, all read as rows."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import contextmanager
from itertools import repeat, zip_longest
from typing import Any, NamedTuple

_EXAMPLE = 'question="Who wrote it?", context="Ada wrote it."'
_MISSING = object()


class Rows(NamedTuple):
    """Rows with a `question`, a `context` and perhaps `answers`, whose values are not yet checked.

    Attributes:
        is_single: whether one row was given, not a collection of them.
        is_stream: whether they come from something without a length, such as a generator.
    """

    rows: Iterator[Mapping[str, Any]]
    is_single: bool
    is_stream: bool


def as_rows(inputs: Any, context: Any = None, answers: Any = None) -> Rows:
    """`inputs` is a row, rows or a dict of columns. With a `context`, it is a question or several.

    >>> [row["context"] for row in as_rows({"question": ["Who?", "When?"], "context": "Ada did."}).rows]
    ['Ada did.', 'Ada did.']
    """
    if context is None and _is_many(inputs):
        return Rows(_checked_rows(inputs), is_single=False, is_stream=not isinstance(inputs, Sized))
    if context is None:
        row = _checked_row(inputs)
        inputs, context, answers = row["question"], row["context"], row.get("answers")
        if not _is_many(inputs) and not _is_many(context):
            return Rows(iter([row]), is_single=True, is_stream=False)
    if isinstance(answers, Mapping):
        answers = [answers]
    columns = {"question": inputs, "context": context} | ({} if answers is None else {"answers": answers})
    many = {name: column for name, column in columns.items() if _is_many(column)}
    sizes = {name: len(column) for name, column in many.items() if isinstance(column, Sized)}
    if len(set(sizes.values())) > 1:
        counts = " and ".join(f"{size} {name.removesuffix('s')}s" for name, size in sizes.items())
        raise ValueError(f"There are {counts}: give one context or one each, and answers for all or for none.")
    rows = (columns | own for own in _side_by_side(many))
    return Rows(rows, is_single=not many, is_stream=len(sizes) < len(many))


@contextmanager
def naming_row(number: int | None) -> Iterator[None]:
    """Puts the row's number, if it has one, before a `ValueError`'s message."""
    try:
        yield
    except ValueError as error:
        raise ValueError(str(error) if number is None else f"row {number}: {error}") from None


def _is_many(value: Any) -> bool:
    """torch's data sets, `KeyDataset` among them, can be iterated only through `__getitem__`."""
    if isinstance(value, str | bytes | Mapping):
        return False
    return isinstance(value, Iterable) or (isinstance(value, Sized) and hasattr(value, "__getitem__"))


def _side_by_side(columns: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for values in zip_longest(*columns.values(), fillvalue=_MISSING) if columns else repeat((), 1):
        if any(value is _MISSING for value in values):
            raise ValueError(f"{' and '.join(columns)} differ in length: give one context, or one each.")
        yield dict(zip(columns, values, strict=True))


def _checked_rows(rows: Iterable[Any]) -> Iterator[Mapping[str, Any]]:
    for number, row in enumerate(rows, 1):
        with naming_row(number):
            checked = _checked_row(row)
        yield checked


def _checked_row(row: Any) -> Mapping[str, Any]:
    if isinstance(row, Mapping):
        if "question" in row and "context" in row:
            return row
        if row.keys() == {"text", "text_pair"}:  # from a KeyPairDataset
            return {"question": row["text"], "context": row["text_pair"]}
    raise ValueError(f"Give a question and a context, as in {_EXAMPLE}, or rows with those two keys.")
