"""Texts with their mentions, and the cutting of long ones into sections."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

SECTION_CHARACTERS = 20_000
SECTION_MARGIN = 1_000

Labels = tuple[int, ...]  # one on each axis


class Option(NamedTuple):
    """A candidate with its label on each axis, or `None` if it has no types."""

    entity: str
    weight: float
    labels: Labels | None
    naming: int = 0  # how the mention's text relates to the entity: see `naming` in declining.py


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    options: tuple[Option, ...] = ()  # the most linked first


@dataclass(frozen=True)
class GoldMention(Mention):
    """A mention with its right answer. Only the losses read that."""

    gold: Labels | None = None  # `None` if the entity has no types
    entity: str = ""  # empty where the options stand for all the candidates with their labels
    written: bool = False  # in a typed sentence, where types are not as frequent as in real text


@dataclass
class Passage:
    text: str
    mentions: Sequence[Mention]


@dataclass
class Example(Passage):
    mentions: Sequence[GoldMention]


class Section(NamedTuple):
    """The mentions that start in `core` are read with `context`. Both are ranges of the document's characters."""

    core: range
    context: range


def sections(length: int) -> Iterator[Section]:
    """Parts of a document that are tokenized one at a time, so that memory does not grow with it."""
    for start in range(0, length, SECTION_CHARACTERS):
        end = min(start + SECTION_CHARACTERS, length)
        yield Section(range(start, end), range(max(start - SECTION_MARGIN, 0), min(end + SECTION_MARGIN, length)))
