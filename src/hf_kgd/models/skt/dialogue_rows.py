"""The layout of a dialogue row, and the check that a caller's row has it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from numbers import Integral
from typing import Any, NamedTuple

NO_KNOWLEDGE = -1
MAX_POOL_SIZE = 10_000
MAX_TURNS = 1_000

Row = Mapping[str, Any]


class Candidate(NamedTuple):
    title: str
    text: str


@dataclass(frozen=True)
class Turn:
    """A user's line, the sentences to choose from, and the reply if it is known."""

    user: str
    knowledge: tuple[Candidate, ...] = ()
    response: str | None = None
    labels: tuple[int, ...] = ()
    references: tuple[str, ...] = ()
    kind: int | None = None  # of talk, where training knows it
    topic: str = ""  # the dialogue's, in its first turn

    def passages(self) -> list[tuple[Candidate, ...]]:
        """The pool's runs of sentences under one title."""
        return [tuple(run) for _, run in groupby(self.knowledge, key=lambda candidate: candidate.title)]

    def narrowed_to(self, index: int) -> "Turn":
        """This turn with only the candidate at `index` in its pool, and that one as its label."""
        pool, label = ((), NO_KNOWLEDGE) if index == NO_KNOWLEDGE else ((self.knowledge[index],), 0)
        return replace(self, knowledge=pool, labels=(label,), kind=None)


Dialogue = tuple[Turn, ...]


def parse_dialogue(row: Row | Dialogue) -> Dialogue:
    """Check a row and return its turns. A `ValueError` names the turn and the mend.

    >>> parse_dialogue({"turns": [{"user": "Hi", "knowledge": ["Snow is white."], "labels": [1]}]})
    Traceback (most recent call last):
    ValueError: turn 1: label 1 is outside its pool of 1. Count from 0, and use -1 for no knowledge
    """
    # By name, because remote code loads this module once for the pipeline and again for the processor.
    if isinstance(row, tuple) and row and all(type(turn).__name__ == "Turn" for turn in row):
        return row
    turns, topic = (as_list(row.get("turns")), row.get("topic")) if isinstance(row, Mapping) else (None, None)
    if not isinstance(turns, list | tuple) or not turns:
        raise ValueError('a dialogue needs a list of turns, as in {"turns": [{"user": "...", "knowledge": [...]}]}')
    if len(turns) > MAX_TURNS:
        raise ValueError(f"{len(turns):,} turns are more than the limit of {MAX_TURNS:,}. Split the dialogue")
    parsed = []
    for number, turn in enumerate(turns, 1):
        try:
            parsed.append(_parse_turn(turn, is_last=number == len(turns)))
        except ValueError as error:
            raise ValueError(f"turn {number}: {error}") from None
    return replace(parsed[0], topic=topic if isinstance(topic, str) else ""), *parsed[1:]


def as_list(value: Any) -> Any:
    """A data frame, or a data set `with_format`, has an array or a tensor where others have a list."""
    return value.tolist() if hasattr(value, "tolist") else value


def _parse_turn(turn: Any, is_last: bool) -> Turn:
    if not isinstance(turn, Mapping) or not isinstance(turn.get("user"), str):
        raise ValueError('"user" must be text. Use "" when the bot opens')
    response = turn.get("response")
    if not isinstance(response, str) and not (response is None and is_last):
        raise ValueError('"response" must be text. Only the last turn may lack it')
    if "knowledge" not in turn:
        raise ValueError('"knowledge" is missing. Use [] for an empty pool')
    pool = _items(turn, "knowledge")
    if len(pool) > MAX_POOL_SIZE:
        raise ValueError(f"a pool of {len(pool):,} is over the limit of {MAX_POOL_SIZE:,}. Retrieve fewer sentences")
    labels, references = _items(turn, "labels"), _items(turn, "references")
    for label in labels:
        if isinstance(label, bool) or not isinstance(label, Integral):
            raise ValueError(f"label {label!r} must be a whole number, a position in the pool")
        if not NO_KNOWLEDGE <= int(label) < len(pool):
            raise ValueError(
                f"label {label} is outside its pool of {len(pool)}. Count from 0, and use -1 for no knowledge"
            )
    if not all(isinstance(reference, str) for reference in references):
        raise ValueError('"references" must be a list of texts')
    knowledge = tuple(map(_parse_candidate, pool))
    try:
        "".join([turn["user"], response or "", *references, *(text for _, text in knowledge)]).encode()
    except UnicodeEncodeError as error:
        raise ValueError(f"a text holds {error.object[error.start]!a}, half of a character. Remove it") from None
    return Turn(turn["user"], knowledge, response, tuple(map(int, labels)), references)


def _items(turn: Row, key: str) -> tuple[Any, ...]:
    value = as_list(turn.get(key))
    if value is None:  # Parquet stores a key that only some turns have as null in the others.
        return ()
    if not isinstance(value, list | tuple):
        raise ValueError(f'"{key}" must be a list. Put the value in [ ]')
    return tuple(value)


def _parse_candidate(candidate: Any) -> Candidate:
    if isinstance(candidate, str):
        return Candidate("", candidate)
    if isinstance(candidate, Mapping):
        title, text = candidate.get("title") or "", candidate.get("text")
        if isinstance(title, str) and isinstance(text, str):
            return Candidate(title, text)
    raise ValueError('each entry of "knowledge" must look like {"title": "...", "text": "..."}')
