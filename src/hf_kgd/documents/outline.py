"""Which sentence governs which: a list's items, a command and a table's rows stand under their lead-in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .formats.plain import LETTERED
from .reading import Document
from .sentences import Sentence

LINE_END = re.compile(r"\r\n?|\n")
_BULLET = re.compile(r"[-*+•◦▪‣●○■]\s")
_NUMBER = re.compile(r"[\s>]*(?:\d{1,3}(?:\.\d{1,3})*[.)]|\d{1,3}(?:\.\d{1,3})+(?=\s[A-Z]))\s")
_LONGEST_PREFIX = 200


@dataclass(frozen=True, slots=True)
class Node:
    """A sentence, and its place in the outline. A block is a paragraph, a list item, a table's row or a run of code."""

    sentence: Sentence
    number: int  # among the document's sentences
    text: str  # as the document writes it
    line: int
    prefix: str  # the indentation and the list marker before it, if it starts a line
    block: int  # the number of its block's first sentence
    lead_in: int | None  # the number of the sentence that its block stands under
    in_list: bool  # whether its block is a list item

    @property
    def is_step(self) -> bool:
        """Whether it opens an item of a numbered list."""
        return self.in_list and bool(_NUMBER.match(self.prefix + self.text))


@dataclass
class _Block:
    first: int
    last: int
    kind: str  # a sentence's kind, or "item"
    indent: int
    parent: "_Block | None" = None


def outline(document: Document) -> Iterator[Node]:
    """
    >>> document = Document.from_text("a.md", "Pack:\\n\\n- food\\n  - nuts\\n- a map\\n\\nThen go.")
    >>> [(node.text, node.lead_in) for node in outline(document)]
    [('Pack:', None), ('food', 0), ('nuts', 1), ('a map', 0), ('Then go.', None)]
    """
    text, sentences = document.text, document.sentences
    block, line = None, 1
    for number, sentence in enumerate(sentences):
        before = sentences[number - 1] if number else None
        line += len(LINE_END.findall(text, before.start if before else 0, sentence.start))
        prefix = _prefix(text, before, sentence)
        is_item = prefix is not None and sentence.kind == "prose" and _is_item(prefix, sentence)
        if before is None or before.headings != sentence.headings:
            block = None
        if block is None or before is None or is_item or _starts_block(before, sentence, prefix):
            indent = len(prefix) - len(prefix.lstrip()) if prefix else 0
            new = _Block(number, number, "item" if is_item else sentence.kind, indent)
            new.parent = _parent(new, block, bool(before and before.plain.endswith(":")))
            block = new
        block.last = number
        lead_in = block.parent.last if block.parent else None
        written = text[sentence.start : sentence.end]
        yield Node(sentence, number, written, line, prefix or "", block.first, lead_in, block.kind == "item")


def _prefix(text: str, before: Sentence | None, sentence: Sentence) -> str | None:
    """What stands before a sentence on its line, or `None` if another sentence does."""
    gap = text[max(before.end if before else 0, sentence.start - _LONGEST_PREFIX) : sentence.start]
    *earlier, last = LINE_END.split(gap)
    return last.expandtabs(4).lstrip("\ufeff") if earlier or before is None else None


def _is_item(prefix: str, sentence: Sentence) -> bool:
    """A letter is part of the sentence, and in extracted text so is a number."""
    return bool(_BULLET.search(prefix) or _NUMBER.match(prefix + sentence.plain) or LETTERED.match(sentence.plain))


def _starts_block(before: Sentence, sentence: Sentence, prefix: str | None) -> bool:
    if before.paragraph != sentence.paragraph:
        return True
    return prefix is not None and sentence.kind == "prose" and before.plain.endswith(":")


def _parent(block: _Block, previous: _Block | None, after_colon: bool) -> _Block | None:
    """The block that `block` stands under. It is the previous one, or one that the previous one stands under."""
    if previous is None:
        return None
    if block.kind == "item":
        sibling: _Block | None = previous
        while sibling and not (sibling.kind == "item" and sibling.indent <= block.indent):
            sibling = sibling.parent
        if sibling:
            return sibling.parent if sibling.indent == block.indent else _deepest_above(previous, block.indent)
        return previous if previous.kind == "prose" else previous.parent
    if previous.kind in ("prose", "item") and (after_colon or block.kind in ("code", "row")):
        return previous
    if block.kind in ("code", "row"):
        return previous.parent
    return _deepest_above(previous, block.indent)


def _deepest_above(block: _Block | None, indent: int) -> _Block | None:
    while block and block.indent >= indent:
        block = block.parent
    return block
