"""Passages, sentences and their parts, at the offsets of the document's own text."""

import re
from collections.abc import Sequence
from typing import Any

from ...documents.outline import LINE_END, Node
from ...documents.passages import MAX_PASSAGE_LENGTH
from ...documents.sentences import written_span
from ..indexing.entries import Entry
from ..indexing.index import Index

CONTEXT_LENGTH = 200
_VALUE = re.compile(r"(?:(?<!\w)[-\u2212+$€£*_./~]+)?[^\W_]+(?:[*_.,:/@=?&#%+\\-]+[^\W_]+)*[_%]*")

Citation = dict[str, Any]


def cite_passage(index: Index, entry: Entry, nodes: Sequence[Node], score: float, focus: int = 0) -> Citation:
    return _stretch(index, entry, nodes, focus) | {"headings": [*entry.passage.headings], "score": float(score)}


def cite_source(index: Index, entry: Entry, nodes: Sequence[Node], with_context: bool, focus: int = 0) -> Citation:
    source: Citation = _stretch(index, entry, nodes, focus) | {"heading": next(reversed(entry.passage.headings), None)}
    if with_context:
        start, end = source["start"], source["end"]
        source["before"] = index.text(entry.document, start - CONTEXT_LENGTH, start)
        source["after"] = index.text(entry.document, end, end + CONTEXT_LENGTH)
    return source


def cite_span(path: str, node: Node, start: int, end: int) -> Citation:
    """Where `plain[start:end]` stands in the document, which may have markup and line breaks that `plain` lacks."""
    first, last = written_span(node.text, node.sentence._replace(start=0, end=len(node.text)), start, end)
    offset = node.sentence.start
    return {"text": node.text[first:last], "path": path, "start": offset + first, "end": offset + last}


def with_whole_values(text: str, start: int, end: int) -> tuple[int, int]:
    """The reader may stop inside an address, a number or a name in code, or leave a sign behind.

    >>> text = "Set __init__.py to -1.5, or ask ada@mill.example."
    >>> [text[slice(*with_whole_values(text, *span))] for span in ((6, 10), (20, 21), (32, 40))]
    ['__init__.py', '-1.5', 'ada@mill.example']
    """
    for value in _VALUE.finditer(text):
        if value.start() < end and start < value.end():
            start, end = min(start, value.start()), max(end, value.end())
    return start, end


def _stretch(index: Index, entry: Entry, nodes: Sequence[Node], focus: int) -> Citation:
    """Links or padding can make one sentence longer than a passage may be. Its part that ends at `focus` is cited."""
    path, start, end = index.listings[entry.document].path, nodes[0].sentence.start, nodes[-1].sentence.end
    if len(nodes) == 1:
        start = max(start, min(focus, end) - MAX_PASSAGE_LENGTH)
        end = min(end, start + MAX_PASSAGE_LENGTH)
    text = index.text(entry.document, start, end)
    skipped = len(LINE_END.findall(nodes[0].text, 0, start - nodes[0].sentence.start))
    line = nodes[0].line + skipped if index.listings[entry.document].has_lines else None
    citation = {"path": path, "start": start, "end": end, "text": text, "line": line, "page": nodes[0].sentence.page}
    row = next(filter(None, (node.sentence.row for node in nodes)), None)
    return citation | ({"row": row} if row else {}) | ({"ocr": True} if any(own.sentence.ocr for own in nodes) else {})
