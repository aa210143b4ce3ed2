"""What a conversation remembers."""

from dataclasses import dataclass

from ..models.skt.dialogue_rows import Turn
from .lines import follows_up

REMEMBERED_TURNS = 5  # The model rereads this many, so that a turn costs the same however long the chat is.


@dataclass(frozen=True)
class Thread:
    """The turns that cited a source. The others are forgotten, so "tell me more" goes on from the last source."""

    turns: tuple[Turn, ...] = ()
    cited: frozenset[int] = frozenset()
    last: int | None = None
    opening: str = ""  # the last line that named its own subject
    answer: str = ""  # to the last line

    @property
    def last_reply(self) -> str:
        return (self.turns[-1].response or "") if self.turns else ""

    @property
    def talk(self) -> str:
        """The last line and its source."""
        return " ".join(f"{turn.user} {turn.knowledge[0].text}" for turn in self.turns[-1:])

    @property
    def topic(self) -> str:
        """Words for what a follow-up leaves unsaid."""
        return f"{self.opening} {self.answer}".strip()

    def after(self, turn: Turn, numbers: list[int], answer: str) -> "Thread":
        """The thread once `turn` has cited these sentences."""
        opening = self.opening if self.opening and follows_up(turn.user) else turn.user
        turns = (*self.turns, turn)[-REMEMBERED_TURNS:]
        return Thread(turns, self.cited.union(numbers), numbers[-1], opening, answer)
