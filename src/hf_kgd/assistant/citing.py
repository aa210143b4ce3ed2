"""Sentences and their parts, at the offsets of the document's own text."""

from typing import Any

from ..documents.sentences import written_span
from .index import Entries, Entry

CONTEXT_LENGTH = 200


def cite(entries: Entries, number: int, with_context: bool) -> dict[str, Any]:
    entry = entries[number]
    sentence = entry.sentence
    source = {"path": entry.document, "start": sentence.start, "end": sentence.end, "text": entry.text}
    source |= {"page": sentence.page, "heading": sentence.headings[-1] if sentence.headings else None}
    if with_context:
        near = entries.around(number, 2, 2)
        before = "".join(entries[other].gap + entries[other].text for other in near if other < number) + entry.gap
        after = "".join(entries[other].gap + entries[other].text for other in near if other > number)
        source |= {"before": before[-CONTEXT_LENGTH:], "after": after[:CONTEXT_LENGTH]}
    return source


def place(entry: Entry, start: int, end: int) -> dict[str, Any]:
    """Where `plain[start:end]` stands in the document, which may have markup and line breaks that `plain` lacks."""
    first, last = written_span(entry.text, entry.sentence._replace(start=0, end=len(entry.text)), start, end)
    offset = entry.sentence.start
    return {"text": entry.text[first:last], "path": entry.document, "start": offset + first, "end": offset + last}
