"""GNR's span search over the few sentences that are still in the beam."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import torch

from ...documents.outline import Node
from ...models.gnr.document import has_words
from ...models.gnr.pipeline_gnr import GNRPipeline
from ...models.gnr.processing_gnr import MAX_QUESTION_CHARACTERS
from ...models.skt.words import FUNCTION_WORDS
from ..indexing.entries import Entry

LOWEST_ODDS = -14.0  # the log-odds of a sentence whose spans were all pruned
_LONGEST_TITLE = 80
_WORD = re.compile(r"\w+")
_NAME = re.compile(r"(?<=[\w,(\"] )[A-Z]\w+")  # A capital at a sentence's start is no sign of a name.


class Span(NamedTuple):
    """The best answer within one sentence, at offsets of its `plain` text."""

    start: int
    end: int
    odds: float  # the log-odds against "no answer"
    share: float  # of the probability of all the spans in its sentence


class Reader:
    def __init__(self, pipe: GNRPipeline) -> None:
        self._model, self._processor = pipe.model, pipe.processor
        self.can_abstain: bool = pipe.model.config.can_abstain

    def __call__(self, question: str, sentences: Sequence[tuple[Entry, Node]]) -> list[Span | None]:
        """The sentences, in their documents' order, are read as one text, so that their spans compete."""
        context, starts, previous = "", [], None
        for entry, node in sentences:
            if entry is not previous:
                context += "\n\n" + "".join(f"{title[:_LONGEST_TITLE]}: " for title in entry.titles[-1:])
            starts.append(len(context))
            context += node.sentence.plain + "." * node.sentence.plain[-1:].isalnum() + " "  # ends a list's item
            previous = entry
        found: list[list[tuple[int, int, float]]] = [[] for _ in sentences]
        for start, end, odds in self.spans(as_formal_question(question, context), context):
            place = bisect_right(starts, end - 1) - 1
            plain = sentences[place][1].sentence.plain
            start, end = max(start - starts[place], 0), min(end - starts[place], len(plain))
            if place >= 0 and any(map(str.isalnum, plain[start:end])):
                found[place].append((start, end, odds))
        shares = (torch.tensor([odds for *_, odds in own]).softmax(0) for own in found)
        return [Span(*own[0], float(share[0])) if own else None for own, share in zip(found, shares, strict=True)]

    @torch.inference_mode()
    def spans(self, question: str, context: str) -> list[tuple[int, int, float]]:
        """Each span's start and end in `context`, and its log-odds, the best first."""
        if not (has_words(question := self._truncated(question)) and has_words(context)):
            return []
        [query] = self._processor(question, context)["queries"]
        words, odds = self._model.spans_by_sentence(query)
        return [
            (*query.context.characters(*span), own) for span, own in zip(words.tolist(), odds.tolist(), strict=True)
        ]

    def _truncated(self, question: str) -> str:
        """The question, truncated from the left to fit a window. Only code or a script without spaces is that long."""
        question, limit = question[-MAX_QUESTION_CHARACTERS:], self._model.config.window_tokens // 2
        while len(self._processor.tokenizer.tokenize(question, split_special_tokens=True)) > limit * 0.8:
            question = question[len(question) // 4 + 1 :]
        return question


def as_formal_question(line: str, context: str) -> str:
    """Restore capitals and the question mark. The reader was trained with them, and often abstains without them.

    >>> as_formal_question("who built marn light", "The Marn Light was built in a light year.")
    'Who built Marn light?'
    """
    words = set(_WORD.findall(context))
    names = {name.lower(): name for name in _NAME.findall(context) if name.lower() not in words}
    line = _WORD.sub(lambda word: names.get(word[0], word[0]) if word[0] not in FUNCTION_WORDS else word[0], line)
    return line[:1].upper() + line[1:] + "?" * line[-1:].isalnum()
