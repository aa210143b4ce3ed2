"""Exact offsets for every answer of a row, where training needs only the first's."""

from ...models.gnr.document import has_words
from ..squad import Row, repair_offsets


def missing_answer(row: Row) -> str | None:
    """The first answer that is nowhere in the context, whatever the white space."""
    for text in row["answers"]["text"]:
        if not has_words(text) or (text not in row["context"] and _spaced(text) not in _spaced(row["context"])):
            return text
    return None


def exact_offsets(rows: list[Row]) -> list[Row]:
    """An offset that misses its answer moves to the nearest occurrence. A missing answer is an `InputError`."""
    answers = [list(zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)) for row in rows]
    singles = [
        {**row, "answers": {"text": [text], "answer_start": [start]}}
        for row, own in zip(rows, answers, strict=True)
        for text, start in own
    ]
    mended = (single["answers"] for single in repair_offsets(singles))
    result = []
    for row, own in zip(rows, answers, strict=True):
        texts, starts = [], []
        for (text, start), found in zip(own, mended, strict=False):
            is_exact = start is not None and start >= 0 and row["context"].startswith(text, start)
            texts.append(text if is_exact else found["text"][0])
            starts.append(start if is_exact else found["answer_start"][0])
        result.append({**row, "answers": {"text": texts, "answer_start": starts}})
    return result


def _spaced(text: str) -> str:
    return " ".join(text.split())
