"""Headings, paragraphs, items, code and tables, a part of a document at a time."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal

from pydantic import BaseModel, Field

from ...documents.languages import ENGLISH
from ...documents.outline import Node, outline
from ...documents.reading import Document
from ...documents.scripts import COLONS, STOPS
from ...documents.sentences import Sentence
from .runs import Character, Run, characters, runs
from .tables import tables

PART_SENTENCES = 200

_START = attrgetter("start")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_ITEM_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,3})*[.)]?(?=\s)|\(?[a-z]{1,4}\)(?=\s)")

Kind = Literal["heading", "paragraph", "quote", "item", "code", "table"]


class Block(BaseModel):
    kind: Kind
    start: int
    page: int | None = Field(default=None, description="The page or slide on which it starts.")
    language: str = Field(default=ENGLISH, description="An ISO 639 code, or `und` if it is not known.")
    depth: int = Field(default=0, description="How many headings stand above a heading, or items above a block.")
    marker: str = Field(default="", description="An item's number or letter. A bullet has none.")
    runs: list[Run] = []
    columns: list[str] = Field(default=[], description="A table's header, if it has one.")
    rows: list[list[list[Run]]] = Field(default=[], description="A table's rows, their cells, and each cell's runs.")


class Part(BaseModel):
    """A stretch of a document. The one before it holds the offset `start - 1`, and the one after it `end`."""

    start: int
    end: int
    length: int = Field(description="Of the whole document.")
    blocks: list[Block]


def part_at(document: Document, offset: int) -> Part:
    """The part that holds the offset. However long the document is, it has at most twice `PART_SENTENCES`."""
    sentences, headings = document.sentences, document.headings
    numbers = range(-(-len(sentences) // PART_SENTENCES))

    def start_of(number: int) -> int:
        if number not in numbers:
            return len(document.text)
        return sentences[_first_sentence(sentences, number) - 1].end if number else 0

    number = bisect_right(numbers, offset, key=start_of) - 1
    start, end = start_of(number), start_of(number + 1)

    def inside(own: list[Sentence]) -> list[Sentence]:
        return own[bisect_left(own, start, key=_START) : bisect_left(own, end, key=_START)]

    blocks = list(_blocks(replace(document, sentences=inside(sentences))))
    blocks += [_heading(document.text, heading) for heading in inside(headings)]
    return Part(start=start, end=end, length=len(document.text), blocks=sorted(blocks, key=_START))


def _first_sentence(sentences: Sequence[Sentence], part: int) -> int:
    """A part starts with a section if one is near, and else with a paragraph."""
    latest = part * PART_SENTENCES
    near = range(latest, latest - PART_SENTENCES, -1)
    for unit in (attrgetter("headings"), attrgetter("paragraph")):
        if first := next((at for at in near if unit(sentences[at]) != unit(sentences[at - 1])), None):
            return first
    return latest


def _blocks(document: Document) -> Iterator[Block]:
    text, nodes = document.text, list(outline(document))
    depths = _depths(nodes)
    groups = [list(own) for _, own in groupby(nodes, key=attrgetter("block"))]
    for (is_table, _), neighbours in groupby(groups, key=lambda own: _table_key(own[0].sentence)):
        if is_table:
            for table in tables(text, ([node.sentence for node in row] for row in neighbours)):
                yield _block_at(table.first, "table", columns=table.names, rows=table.cells())
            continue
        for own in neighbours:
            yield _block(text, own, depths[own[0].number])


def _depths(nodes: list[Node]) -> list[int]:
    """The outline puts all code under what precedes it. Here an item must announce it, or it must be indented."""
    depths: list[int] = []
    for node in nodes:
        above = None if node.lead_in is None else nodes[node.lead_in]
        is_inside = (
            node.in_list or node.prefix[:1].isspace() or (above and above.text.endswith(COLONS) and not node.prefix)
        )
        depths.append(depths[above.number] + above.in_list if above and is_inside else 0)
    return depths


def _table_key(sentence: Sentence) -> tuple[bool, object]:
    return sentence.kind == "row", (sentence.headings, sentence.page)


def _block_at(sentence: Sentence, kind: Kind, **fields: Any) -> Block:
    return Block(kind=kind, start=sentence.start, page=sentence.page, language=sentence.language, **fields)


def _heading(text: str, sentence: Sentence) -> Block:
    [placed] = characters(text, [sentence])
    depth = max(len(sentence.headings) - 1, 0)
    return _block_at(sentence, "heading", depth=depth, runs=runs(placed))


def _block(text: str, nodes: list[Node], depth: int) -> Block:
    first = nodes[0]
    if first.sentence.kind == "heading":
        return _heading(text, first.sentence)
    block = _block_at(first.sentence, "paragraph", depth=depth)
    # Plain text shows its code by indenting it under a lead-in.
    is_indented = first.prefix.isspace() and first.lead_in is not None and not depth and not first.in_list
    if first.sentence.kind == "code" or is_indented:
        block.kind, block.runs = "code", _code(text, nodes)
        return block
    placed = _prose(text, [node.sentence for node in nodes])
    if first.in_list:
        block.kind = "item"
        if number := _ITEM_NUMBER.search(first.prefix):
            block.marker = number[0]
        elif first.is_step and (number := _ITEM_NUMBER.match(first.sentence.plain)):  # as in extracted text
            block.marker, placed = number[0], placed[number.end() + 1 :]
    elif ">" in first.prefix:
        block.kind = "quote"
    block.runs = runs(placed)
    return block


def _prose(text: str, sentences: list[Sentence]) -> list[Character]:
    """A line that ends without a stop, as in an address, stays a line."""
    placed: list[Character] = []
    for before, sentence, own in zip([None, *sentences], sentences, characters(text, sentences), strict=False):
        if before and (gap := text[before.end : sentence.start]):
            is_own_line = ("\n" in gap or "\r" in gap) and not before.plain.endswith(STOPS)
            placed.append(Character("\n" if is_own_line else " ", before.end, sentence.start))
        placed += own
    return placed


def _code(text: str, nodes: list[Node]) -> list[Run]:
    """A run for each line, without the indentation and the quotation's marks that all lines share."""
    first = nodes[0]
    found = _LINE.finditer(text, first.sentence.start - len(first.prefix), nodes[-1].sentence.end)
    lines, marks = [line for line in found if line[0]], " \t>" if ">" in first.prefix else " \t"
    margin = min((len(line[1]) - len(own) for line in lines if (own := line[1].lstrip(marks))), default=0)
    shown = []
    for line in lines:
        left = min(line.start() + margin, line.end(1))
        own = text[left : line.end(1)] + "\n" * (line.end() > line.end(1))
        shown.append(Run(text=own, start=left, end=left + len(own)))
    return shown
