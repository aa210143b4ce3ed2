"""Playing asking rows to an assistant, which sees its own replies and never the labels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tqdm import tqdm

from ..data.asking import AskedTurn, AskingRow
from ..errors import InputError
from ..metrics.asking import Judgement, judge


class Prediction(NamedTuple):
    row: str | int | None
    conversation: int
    turn: AskedTurn
    reply: dict[str, Any]

    @property
    def judgement(self) -> Judgement:
        return judge(self.turn, self.reply)

    def as_record(self) -> dict[str, Any]:
        place = {"id": self.row, "conversation": self.conversation, "user": self.turn.user}
        return place | self.reply | {"judgement": self.judgement._asdict()}


def predict(
    rows: Sequence[tuple[str, AskingRow]], open_assistant: Callable[[Mapping[str, str]], Any]
) -> Iterator[Prediction]:
    """`rows` come with their places. Each conversation starts afresh."""
    total = sum(len(conversation) for _, row in rows for conversation in row.conversations)
    with tqdm(desc="Asking", total=total, unit="turn", delay=2, leave=False) as progress:
        for place, row in rows:
            try:
                assistant = open_assistant(row.documents)
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
            for number, conversation in enumerate(row.conversations):
                assistant.reset()
                for turn in conversation:
                    yield Prediction(row.id, number, turn, assistant.reply(turn.user))
                    progress.update()
