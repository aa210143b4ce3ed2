"""Type Swaps on dialogues: a reply whose names and numbers are changed with its source's can only be copied."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...data.swaps.swapper import TypeSwaps
from ...models.gnr.document import has_words
from ...models.gnr.processing_gnr import MAX_QUESTION_CHARACTERS
from ...models.skt.dialogue_rows import Candidate, Turn


def swapped_turns(turns: Sequence[Turn], count: int, seed: int, **options: Any) -> list[Turn]:
    """`count` new turns, from turns that are narrowed to their source. `options` are those of `TypeSwaps`."""
    # As a question whose answer is the reply, so that an entity changes alike in the line, the source and the reply.
    rows = [
        {
            "id": str(number),
            "question": turn.user,
            "context": f"{turn.knowledge[0].text}\n\n{turn.response}",
            "answers": {"text": [turn.response], "answer_start": [len(turn.knowledge[0].text) + 2]},
        }
        for number, turn in enumerate(turns)
        if turn.knowledge and _could_be_question(turn.user) and has_words(turn.response or "")
    ]
    return [
        replace(
            turns[int(row["source_id"])],
            user=row["question"],
            knowledge=(Candidate("", row["context"][: row["answers"]["answer_start"][0]].strip()),),
            response=row["answers"]["text"][0],
        )
        for row in TypeSwaps(rows, **options).draw(count, seed)
    ]


def _could_be_question(line: str) -> bool:
    return has_words(line) and len(line.strip()) <= MAX_QUESTION_CHARACTERS
