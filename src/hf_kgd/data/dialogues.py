"""Dialogue rows from users' files."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..models.skt.dialogue_rows import Dialogue, parse_dialogue
from .rows import read_rows


def read_dialogues(source: str | Path, split: str = "train", limit: int | None = None) -> list[tuple[Any, Dialogue]]:
    """The first `limit` dialogues, checked, each with its id. One without an id gets its position."""
    rows = islice(read_rows(source, split), limit)
    found = ((row, answered_dialogue(row, place)) for place, row in rows)
    return [(row.get("id", number), dialogue) for number, (row, dialogue) in enumerate(found, 1)]


def check_dialogues(rows: Iterable[Any], name: str) -> Iterator[Dialogue]:
    """The same check for rows in memory, which errors call `name`."""
    return (answered_dialogue(row, f"{name}, row {number}") for number, row in enumerate(rows, 1))


def answered_dialogue(row: Any, place: str) -> Dialogue:
    try:
        dialogue = parse_dialogue(row)
    except ValueError as error:
        raise InputError(f"{place}: {error}.") from None
    if dialogue[-1].response is None:
        raise InputError(f'{place}: turn {len(dialogue)} has no "response". Add one, or remove the turn.')
    return dialogue
