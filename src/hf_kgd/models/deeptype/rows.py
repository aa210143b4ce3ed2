"""The forms in which rows come, and the checks of one."""

from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import Any


def is_one_row(inputs: Any) -> bool:
    """Or else several. What is neither counts as one, for `check_row` to refuse."""
    if isinstance(inputs, Mapping):
        return not _is_collection(inputs.get("text"))
    return not _is_collection(inputs)


def as_rows(inputs: Any) -> Iterable[Any]:
    """The rows of a row, a list, a data set, a stream, or the dict of lists that a slice or a batched `map` gives.

    >>> as_rows({"id": [1, 2], "text": ["a", "b"]})
    [{'text': 'a'}, {'text': 'b'}]
    """
    if hasattr(inputs, "columns"):  # A data frame would yield its columns' names as texts.
        raise ValueError('Give a data frame as frame["text"], or as frame.to_dict("records").')
    if is_one_row(inputs):
        return [inputs]
    if not isinstance(inputs, Mapping):
        return inputs
    columns = {name: inputs[name] for name in ("text", "mentions") if inputs.get(name) is not None}
    if not all(_is_collection(column) and len(column) == len(columns["text"]) for column in columns.values()):
        raise ValueError('With a list of texts, "mentions" must have a list of mentions for each text.')
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _is_collection(value: Any) -> bool:
    """A torch data set, such as `KeyDataset`, has only a length and an index."""
    is_indexed = hasattr(value, "__len__") and hasattr(value, "__getitem__")
    return (isinstance(value, Iterable) or is_indexed) and not isinstance(value, str | bytes | Mapping)


def mentions_of(row: Mapping[str, Any]) -> Any:
    """Not yet checked, but without the arrays and tensors of a data frame, or of a data set `with_format`."""
    mentions = row.get("mentions")
    first = mentions[0] if isinstance(mentions, list) and mentions else None
    sample = first.get("start") if isinstance(first, Mapping) else mentions
    return _without_arrays(mentions) if hasattr(sample, "tolist") else mentions


def _without_arrays(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {key: _without_arrays(item) for key, item in value.items()}
    return [*map(_without_arrays, value)] if isinstance(value, list) else value


def check_rows(rows: Iterable[Any]) -> Iterator[tuple[str, list[Mapping[str, Any]] | None]]:
    """`check_row` of each. An error names its row."""
    for number, row in enumerate(rows, 1):
        try:
            yield check_row(row)
        except ValueError as error:
            raise ValueError(f"row {number}: {error}") from None


def check_row(row: Any) -> tuple[str, list[Mapping[str, Any]] | None]:
    """The text, and its mentions if they are given."""
    if isinstance(row, str):
        return row, None
    if not isinstance(row, Mapping) or not isinstance(row.get("text"), str):
        raise ValueError('Give a text, or a row such as {"text": "A Jaguar", "mentions": [{"start": 2, "end": 8}]}.')
    text, mentions = row["text"], mentions_of(row)
    if mentions is not None and not isinstance(mentions, list | tuple):
        raise ValueError('"mentions" must be a list, such as [{"start": 2, "end": 8}].')
    for number, mention in enumerate(mentions or (), 1):
        start, end = (mention.get(key) if isinstance(mention, Mapping) else None for key in ("start", "end"))
        if not all(isinstance(offset, Real) and offset % 1 == 0 for offset in (start, end)):
            raise ValueError(f'mention {number} needs a "start" and an "end" that are whole numbers.')
        if not 0 <= mention["start"] < mention["end"] <= len(text):
            raise ValueError(
                f"mention {number} is at {start}-{end}, which is no span of the text's {len(text):,} characters. "
                "Correct its offsets."
            )
        candidates = mention.get("candidates")
        if candidates is not None and not (
            isinstance(candidates, list | tuple) and all(map(_is_candidate, candidates))
        ):
            raise ValueError(f'mention {number} needs "candidates" such as [{{"entity": "Jaguar", "count": 5}}].')
    return text, None if mentions is None else list(mentions)


def _is_candidate(candidate: Any) -> bool:
    if not isinstance(candidate, Mapping) or not isinstance(candidate.get("entity"), str):
        return False
    return isinstance(candidate.get("count"), Real) and 0 <= candidate["count"] < 1e18
