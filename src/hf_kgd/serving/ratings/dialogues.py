"""Dialogue rows, with what a rater is told of them."""

from collections.abc import Iterator
from typing import NamedTuple

from ...data.dialogues import answered_dialogue
from ...data.rows import read_rows
from ...models.skt.dialogue_rows import Dialogue


class TopicalDialogue(NamedTuple):
    place: str
    id: object  # as in `evaluate --predictions`: the row's own, or its position
    topic: str  # empty if the row has none
    turns: Dialogue


def read_topical_dialogues(source: str) -> Iterator[TopicalDialogue]:
    for number, (place, row) in enumerate(read_rows(source, "test"), 1):
        turns = answered_dialogue(row, place)
        yield TopicalDialogue(place, row.get("id", number), str(row.get("topic") or ""), turns)
