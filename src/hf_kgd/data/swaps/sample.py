"""A question and its context as one text, so that a swap is the same in both, and the edits that swap it."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from random import Random
from typing import Any, NamedTuple

import regex

from .english import WORD, fold, takes_an

Span = tuple[int, int]

_BREAK = "\n\n"
_INDEFINITE_ARTICLE = regex.compile(r"(?<=\b[Aa]n?\s[\"'(\u201c$\xa3\u20ac]?)")
_BARE_POSSESSIVE = regex.compile(r"(?<=s)['\u2019](?!s)")
_WORD_BEFORE = regex.compile(r"(?<=(\p{L}+)(?:[ \xa0-]|\. (?<=\b(?:No|Mrs?|Dr|St)\. )))")
_SENTENCE_END = regex.compile(r"(?<!\b\p{Lu}|\bc)[.!?][\"')\u201d]?\s+(?=\W?\p{Lu})|\n\n")
_WORD_AFTER = regex.compile(r"[ \xa0-](\p{L}+)")


class Edit(NamedTuple):
    start: int
    end: int
    new: str
    type: str


class Entity(NamedTuple):
    """The mentions of one entity, which must change together."""

    type: str
    spans: Sequence[Span]
    # A new text for each span, or None if there is none. The set holds what the row's other swaps have used.
    draw: Callable[[Random, set[str]], Sequence[str] | None]


class Sample:
    """A row whose answers are exactly at their offsets."""

    def __init__(self, row: dict[str, Any]) -> None:
        self.text = row["context"] + _BREAK + row["question"]
        self.question_start = len(row["context"]) + len(_BREAK)
        answers = zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)
        self.answers = [(start, start + len(text)) for text, start in answers]
        self.focus = [*self.answers, (self.question_start, len(self.text))]

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def words(self) -> dict[str, list[Span]]:
        """Where each folded word stands."""
        words: dict[str, list[Span]] = {}
        for word in WORD.finditer(self.folded):
            words.setdefault(word.group(), []).append(word.span())
        return words

    @cached_property
    def question(self) -> str:
        return self.text[self.question_start :]

    @cached_property
    def _sentence_edges(self) -> list[int]:
        return [0, *(match.end() for match in _SENTENCE_END.finditer(self.text)), len(self.text)]

    def sentence(self, offset: int) -> Span:
        """Roughly, the sentence that holds the offset."""
        after = bisect_right(self._sentence_edges, offset)
        return self._sentence_edges[after - 1], self._sentence_edges[after]

    def in_answer(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.answers)

    def in_question_or_answer(self, spans: Iterable[Span]) -> bool:
        """Whether the question or an answer holds any of them."""
        return any(left <= start and end <= right for start, end in spans for left, right in self.focus)

    def splits_an_answer(self, spans: Iterable[Span]) -> bool:
        return any(start < edge < end for start, end in spans for answer in self.answers for edge in answer)

    def is_grammatical(self, edit: Edit) -> bool:
        """Whether "a" or "an" before the edit, and an apostrophe after it, are still right."""
        if _INDEFINITE_ARTICLE.match(self.text, edit.start) and takes_an(edit.new) != takes_an(self.old(edit)):
            return False
        return edit.new.endswith("s") or not _BARE_POSSESSIVE.match(self.text, edit.end)

    def old(self, edit: Edit) -> str:
        return self.text[edit.start : edit.end]

    def edited(self, edits: Iterable[Edit]) -> dict[str, Any]:
        """The row's columns after edits that neither overlap nor split an answer.

        >>> row = {"question": "Who met Al?", "context": "Al met Bo.", "answers": {"text": ["Bo"], "answer_start": [7]}}
        >>> Sample(row).edited([Edit(0, 2, "Emil", "person"), Edit(20, 22, "Emil", "person")])["answers"]
        {'text': ['Bo'], 'answer_start': [9]}
        """
        edits = sorted(edits)
        ends = [0, *(edit.end for edit in edits)]
        pieces = [self.text[end : edit.start] + edit.new for end, edit in zip(ends, edits, strict=False)]
        text, new_ends = "".join(pieces) + self.text[ends[-1] :], [0, *accumulate(map(len, pieces))]

        def moved(offset: int) -> int:
            before = bisect_right(ends, offset) - 1
            return offset - ends[before] + new_ends[before]

        question_start = moved(self.question_start)
        return {
            "question": text[question_start:],
            "context": text[: question_start - len(_BREAK)],
            "answers": {
                "text": [text[moved(start) : moved(end)] for start, end in self.answers],
                "answer_start": [moved(start) for start, _ in self.answers],
            },
            "swaps": [
                {"type": kind, "old": old, "new": new}
                for kind, old, new in dict.fromkeys((edit.type, self.old(edit), edit.new) for edit in edits)
            ],
        }


def word_before(text: str, start: int) -> str:
    """The word before `start`, if only a space or a hyphen separates them, or ""."""
    return match[1] if (match := _WORD_BEFORE.match(text, start)) else ""


def word_after(text: str, end: int) -> str:
    return match[1] if (match := _WORD_AFTER.match(text, end)) else ""
