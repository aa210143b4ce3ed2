"""Linked-text rows from users' files."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..models.deeptype.rows import mentions_of
from .rows import read_rows

Row = dict[str, Any]


def read_linked_text(
    source: str | Path, split: str = "train", limit: int | None = None, gold: bool = True
) -> Iterator[Row]:
    """The first `limit` rows, checked, as {"id", "text", "mentions"}. One without an id gets its position.

    A mention has "start", "end", "entity" and "candidates". The last is `None` if the knowledge base's are to be used.
    Without `gold`, "entity" may be `None`.
    """
    for number, (place, row) in enumerate(islice(read_rows(source, split), limit), 1):
        yield _checked(row, place, number, gold)


def check_linked_text(rows: Iterable[Any], name: str, gold: bool = True) -> Iterator[Row]:
    """The same check for rows in memory, which errors call `name`."""
    return (_checked(row, f"{name}, row {number}", number, gold) for number, row in enumerate(rows, 1))


def _checked(row: Any, place: str, number: int, gold: bool) -> Row:
    given = mentions_of(row) if isinstance(row, Mapping) else None
    if not (isinstance(given, list) and isinstance(row.get("text"), str)):
        raise InputError(f'{place}: a row needs a "text" and a list of "mentions". Add them, or remove the row.')
    mentions = []
    for position, mention in enumerate(given, 1):
        try:
            mentions.append(_mention(mention, len(row["text"]), gold))
        except ValueError as error:
            raise InputError(f"{place}, mention {position}: {error}.") from None
    return {"id": number if row.get("id") is None else row["id"], "text": row["text"], "mentions": mentions}


def _mention(mention: Any, length: int, gold: bool) -> Row:
    if not isinstance(mention, Mapping) or not (_whole(mention.get("start")) and _whole(mention.get("end"))):
        raise ValueError('"start" and "end" must be whole numbers, as in {"start": 0, "end": 6}')
    start, end = int(mention["start"]), int(mention["end"])
    if not 0 <= start < end <= length:
        raise ValueError(f"{start}-{end} is no span of the text's {length:,} characters. Correct the offsets")
    entity, candidates = mention.get("entity"), mention.get("candidates")
    if not _name(entity) and (gold or entity is not None):
        raise ValueError('"entity" must be the name of the right entity. Add it, or remove the mention')
    if candidates is not None:
        if not isinstance(candidates, list) or not all(map(_is_candidate, candidates)):
            raise ValueError('"candidates" must look like [{"entity": "Jaguar", "count": 5}], with no count below 0')
        candidates = [{"entity": candidate["entity"], "count": candidate["count"]} for candidate in candidates]
    return {"start": start, "end": end, "entity": entity, "candidates": candidates}


def _is_candidate(candidate: Any) -> bool:
    if not isinstance(candidate, Mapping) or not _name(candidate.get("entity")):
        return False
    return type(candidate.get("count")) in (int, float) and 0 <= candidate["count"] < 1e18


def _name(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _whole(value: Any) -> bool:
    """Data frames write 6 as 6.0."""
    return type(value) is int or (type(value) is float and value.is_integer())
