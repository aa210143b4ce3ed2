"""Which sentence governs which: a list's items, a command and a table's rows stand under their lead-in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from .formats.plain import LETTERED
from .reading import Document
from .scripts import COLONS
from .sentences import Sentence

LINE_END = re.compile(r"\r\n?|\n")
_BULLET = re.compile(r"[-*+•◦▪‣●○■]\s")
_NUMBER = re.compile(
    r"[\s>]*(?:Step (\d{1,3})[.:)]|(\d{1,3}(?:\.\d{1,3})*)[.)]|(\d{1,3}(?:\.\d{1,3})+)(?=\s[A-Z]))\s", re.ASCII
)
_ANNOUNCES_SEVERAL = re.compile(r"\b(?:following|these)\b.*:$")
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
    list_start: int | None  # if its block is a list item, the number of the list's first sentence
    is_step: bool  # whether that list is numbered or lettered

    @property
    def in_list(self) -> bool:
        return self.list_start is not None


@dataclass(eq=False)
class _Block:
    first: int
    kind: str  # a sentence's kind, or "item"
    indent: int
    marker: str = ""  # of an item: "bullet", "letter", or "number" with a dot for each inner level
    ordinal: int = 0
    last: int = 0
    ending: str = ""  # its last sentence
    parent: "_Block | None" = None
    list_start: int | None = None


def outline(document: Document) -> Iterator[Node]:
    """
    >>> document = Document.from_text("a.md", "Pack:\\n\\n- food\\n  - nuts\\n- a map\\n\\nThen go.")
    >>> [(node.text, node.lead_in) for node in outline(document)]
    [('Pack:', None), ('food', 0), ('nuts', 1), ('a map', 0), ('Then go.', None)]
    """
    text, sentences, line = document.text, document.sentences, 1
    prefixes = [_prefix(text, *pair) for pair in zip([None, *sentences], sentences, strict=False)]
    for _, section in groupby(range(len(sentences)), key=lambda number: sentences[number].headings):
        for block in _nested(_blocks([*section], sentences, prefixes)):
            lead_in, is_step = block.parent.last if block.parent else None, block.marker not in ("", "bullet")
            for number in range(block.first, block.last + 1):
                sentence = sentences[number]
                line += len(LINE_END.findall(text, sentences[number - 1].start if number else 0, sentence.start))
                place = line, prefixes[number] or "", block.first, lead_in, block.list_start, is_step
                yield Node(sentence, number, text[sentence.start : sentence.end], *place)


def indent_of(prefix: str) -> int:
    """A quotation's marks count as indentation."""
    return len(prefix[: len(prefix) - len(prefix.lstrip(" \t>"))].expandtabs(4))


def _prefix(text: str, before: Sentence | None, sentence: Sentence) -> str | None:
    """What stands before a sentence on its line, or `None` if another sentence does."""
    gap = text[max(before.end if before else 0, sentence.start - _LONGEST_PREFIX) : sentence.start]
    *earlier, last = LINE_END.split(gap)
    return last.lstrip("\ufeff") if earlier or before is None else None


def _blocks(numbers: list[int], sentences: Sequence[Sentence], prefixes: Sequence[str | None]) -> list[_Block]:
    blocks: list[_Block] = []
    for number in numbers:
        sentence, prefix = sentences[number], prefixes[number]
        opens_line = prefix is not None and sentence.kind == "prose"
        marker, ordinal = _marker(prefix or "", sentence.plain) if opens_line else ("", 0)
        indent, last = indent_of(prefix or ""), blocks[-1] if blocks else None
        if (
            last is None
            or marker
            or sentences[number - 1].paragraph != sentence.paragraph
            or (opens_line and last.ending.endswith(COLONS))
            # The next list's lead-in, typed right under an item.
            or (opens_line and last.marker and indent <= last.indent and sentence.plain.endswith(COLONS))
        ):
            blocks.append(_Block(number, "item" if marker else sentence.kind, indent, marker, ordinal))
        blocks[-1].last, blocks[-1].ending = number, sentence.plain
    return blocks


def _marker(prefix: str, plain: str) -> tuple[str, int]:
    """A letter is part of the sentence, and in extracted text so is a number."""
    if number := _NUMBER.match(prefix + plain):
        *outer, own = next(filter(None, number.groups())).split(".")
        return "number" + "." * len(outer), int(own)
    return "letter" if LETTERED.match(plain) else "bullet" if _BULLET.search(prefix) else "", 0


def _nested(blocks: list[_Block]) -> list[_Block]:
    last_steps: dict[tuple[str, int], _Block] = {}
    for previous, block in zip([None, *blocks], blocks, strict=False):
        if not block.marker:
            block.parent = previous and _parent_of_other(block, previous)
            continue
        step = last_steps.get((block.marker, block.indent))
        # Numbering that goes on holds a list together, whatever stands between its items.
        sibling = step if step and block.ordinal == step.ordinal + 1 else _sibling(block, previous)
        block.parent = sibling.parent if sibling else previous and _parent_of_list(block, previous)
        block.list_start = sibling.list_start if sibling else block.first
        last_steps[block.marker, block.indent] = block
    return blocks


def _sibling(item: _Block, block: _Block | None) -> _Block | None:
    while block and not (block.marker and block.indent < item.indent):
        if (block.marker, block.indent) == (item.marker, item.indent):
            return block
        block = block.parent
    return None


def _parent_of_list(item: _Block, previous: _Block) -> _Block | None:
    if previous.kind == "prose":
        return previous
    if not previous.marker:
        return previous.parent
    is_subclause = item.marker.startswith(f"{previous.marker}.")
    if previous.indent < item.indent or (
        previous.indent == item.indent and (is_subclause or previous.ending.endswith(COLONS))
    ):
        return previous
    above = previous.parent
    while above and above.marker and above.indent >= item.indent:
        above = above.parent
    return above


def _parent_of_other(block: _Block, previous: _Block) -> _Block | None:
    if previous.kind in ("prose", "item") and (previous.ending.endswith(COLONS) or block.kind in ("code", "row")):
        return previous
    above = previous.parent
    if block.kind in ("code", "row"):
        return above
    # A list without markers: a paragraph for each item.
    are_single = previous.kind == "prose" and (previous.first, block.first) == (previous.last, block.last)
    if above and are_single and _ANNOUNCES_SEVERAL.search(above.ending) and not block.ending.endswith(COLONS):
        return above
    above = previous
    while above and above.indent >= block.indent:
        above = above.parent
    return above
