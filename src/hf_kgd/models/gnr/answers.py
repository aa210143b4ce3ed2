"""Reading a row's gold answers, and finding them in its context."""

import re
from collections.abc import Mapping
from typing import Any

from .document import has_words, split_words

_ANSWERS_FORM = '"answers" must look like {"text": ["Ada"], "answer_start": [0]}, with empty lists for no answer.'


def answer_columns(answers: Any, offset: int = 0) -> dict[str, list[Any]]:
    """The Hub's two lists, also from a list of answers. A missing offset is `None`."""
    try:
        if isinstance(answers, Mapping):
            texts, starts = answers["text"], answers.get("answer_start")
        else:
            texts, starts = [answer["text"] for answer in answers], [answer.get("answer_start") for answer in answers]
        if isinstance(texts, str):
            texts, starts = [texts], [starts]
        starts = [None] * len(texts) if starts is None else starts
        if len(starts) != len(texts) or not all(isinstance(text, str) for text in texts):
            raise ValueError
        return {"text": list(texts), "answer_start": [None if at is None else int(at) + offset for at in starts]}
    except (KeyError, TypeError, ValueError, OverflowError):
        raise ValueError(_ANSWERS_FORM) from None


def find_answer(context: str, text: str, stated: int | None) -> tuple[int, int] | None:
    """The span of the occurrence nearest to `stated`, whole words first. Any white space stands for any other."""
    answer = text.strip()
    if not has_words(answer):
        return None
    if stated is not None and stated >= 0 and context.startswith(text, stated):
        start = stated + text.index(answer)
        return start, start + len(answer)
    pattern = r"\s+".join(map(re.escape, answer.split()))
    spans = (match.span(1) for match in re.finditer(f"(?=({pattern}))", context))
    return min(spans, key=lambda span: (_cuts_a_word(context, span), abs(span[0] - (stated or 0))), default=None)


def _cuts_a_word(context: str, span: tuple[int, int]) -> bool:
    pairs = [context[at - 1 : at + 1] for at in span if 0 < at < len(context)]
    return any(split_words(pair) == [pair] for pair in pairs)
