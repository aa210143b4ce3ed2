"""One question against users' files."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

from ..documents.reading import Document
from ..documents.sentences import Sentence, page_at, written_span
from ..errors import InputError
from ..models.registry import GNRPipeline

_BREAK = "\f"  # ends a paragraph, so that no answer runs from one row, item or file into the next


def ask(pipe: GNRPipeline, question: str, documents: Sequence[Document]) -> dict[str, Any]:
    """The best span of all the files, which are searched as one text so that their scores compare.

    The reader sees no marks: `plain` is the span as it read it, and `answer` as the document writes it. Offsets count
    the characters of that document's text. The span is `doubtful` if "no answer" is likelier.
    """
    can_abstain = pipe.model.config.can_abstain
    readings = [(document, *reading) for document in documents for reading in _readings(document)]
    context = "".join(text for _, _, text in readings)
    try:
        answers = pipe(question=question, context=context, top_k=10, handle_impossible_answer=can_abstain)
    except ValueError as error:
        raise InputError(str(error)) from None
    spans = [answer for answer in answers if answer["answer"]]
    best = next((span for span in spans if any(map(str.isalnum, span["answer"]))), spans[0])
    starts = [0, *accumulate(len(text) for _, _, text in readings)]
    first, last = bisect_right(starts, best["start"]) - 1, bisect_left(starts, best["end"]) - 1
    (document, opening, _), (_, closing, _) = readings[first], readings[last]
    start, _ = written_span(document.text, opening, best["start"] - starts[first], best["end"] - starts[first])
    _, end = written_span(document.text, closing, max(best["start"] - starts[last], 0), best["end"] - starts[last])
    return {
        **best,
        "answer": document.text[start:end],
        "plain": best["answer"],
        "start": start,
        "end": end,
        "path": document.path,
        "page": page_at(opening, start),
        "headings": list(opening.headings),
        "sentence": {"start": opening.start, "end": closing.end, "text": document.text[opening.start : closing.end]},
        "doubtful": not answers[0]["answer"],
    }


def _readings(document: Document) -> Iterator[tuple[Sentence, str]]:
    """Each sentence and heading in order, with its plain text and what parts it from the next."""
    sentences = document.in_order()
    for one, two in pairwise(sentences):
        gap = document.text[one.end : two.start]
        ends_line = not one.plain.rstrip("\"')\u201d").endswith((".", "!", "?")) and ("\n" in gap or "\r" in gap)
        yield one, one.plain + (_BREAK if ends_line or one.paragraph != two.paragraph else " " * bool(gap))
    yield from ((last, last.plain + _BREAK) for last in sentences[-1:])
