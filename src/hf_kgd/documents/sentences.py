"""Text as sentences that know their exact place."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from .boundaries import MAX_SENTENCE_LENGTH, part_end, sentence_starts
from .formats.blocks import Block, Cells, Kind, one_line
from .formats.markdown import markdown_blocks
from .formats.plain import text_blocks
from .languages import ENGLISH, block_languages

_LINE = re.compile(r"\S.*")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_TOKEN = re.compile(r"(?:[^\W_]|&#?\w+;)+|\S")
_LONGEST_HEADING = 300


class Sentence(NamedTuple):
    start: int
    end: int
    plain: str  # as a model should read it: on one line, without marks, and a table's values after their columns' names
    headings: tuple[str, ...]  # the outermost first
    paragraph: int
    page: int | None = None  # the page of a PDF or the slide of a deck on which the sentence starts, from 1
    kind: Kind = "prose"
    page_break: int | None = None  # the offset at which the next page starts, if the sentence runs on to it
    row: int | None = None  # of a spreadsheet or a CSV file, as its program numbers it
    cells: Cells = ()  # of a row, in `plain`: see `row_cells`
    ocr: bool = False  # whether it was recognised in a picture
    language: str = ENGLISH  # an ISO 639 code


def page_at(sentence: Sentence, offset: int) -> int | None:
    """The page of a character of the sentence. `offset` counts in the document's text."""
    if sentence.page is None or sentence.page_break is None:
        return sentence.page
    return sentence.page + (offset >= sentence.page_break)


def row_cells(sentence: Sentence) -> list[tuple[str, int, int]]:
    """Each cell's column name, which may be empty, and where its value stands in `plain`.

    >>> [row] = split_sentences("| | Price |\\n|-|-|\\n| Lamp | **55** |", markdown=True)
    >>> row.plain, row_cells(row)
    ('Lamp, Price: 55.', [('', 0, 4), ('Price', 13, 15)])
    """
    return [(sentence.plain[left:right], start, end) for left, right, start, end in sentence.cells]


def split_sentences(text: str, markdown: bool = False) -> list[Sentence]:
    """The sentences of a text. One longer than `MAX_SENTENCE_LENGTH` characters is given in parts.

    >>> text = "# Light\\n\\nIt is *tall*. Dr. Voss\\nbuilt it."
    >>> [(text[s.start : s.end], s.plain, s.headings) for s in split_sentences(text, markdown=True)]
    [('It is *tall*.', 'It is tall.', ('Light',)), ('Dr. Voss\\nbuilt it.', 'Dr. Voss built it.', ('Light',))]
    """
    return split_text(text, markdown)[0]


def split_text(text: str, markdown: bool) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences and the headings."""
    text = text.replace("\ufeff", " ").replace("\xa0", " ")
    return split_blocks(text, markdown_blocks(text) if markdown else text_blocks(text))


def split_blocks(source: str, blocks: Iterable[Block]) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences and the headings. A heading with nothing under it counts as a sentence, so that it can be found."""
    sentences, titles, outline = list[Sentence](), list[Sentence](), dict[int, str]()
    headings: tuple[str, ...] = ()
    bare_level = None  # of the last heading, while nothing stands under it
    blocks = list(blocks)
    for paragraph, (block, language) in enumerate(zip(blocks, block_languages(blocks), strict=True)):
        found = list(_sentences(source, block, headings, paragraph, language))
        if block.kind == "heading" and len(found) == 1 and len(found[0].plain) <= _LONGEST_HEADING:
            if bare_level is not None and block.level <= bare_level:
                sentences.append(titles.pop())
            outline = {level: above for level, above in outline.items() if level < block.level}
            outline[block.level] = found[0].plain
            headings, bare_level = tuple(outline.values()), block.level
            titles.append(found[0]._replace(headings=headings, kind="heading"))
        elif found:
            sentences += found
            bare_level = None
    if bare_level is not None:
        sentences.append(titles.pop())
    return sentences, titles


def written_span(text: str, sentence: Sentence, start: int, end: int) -> tuple[int, int]:
    """Where `sentence.plain[start:end]` stands in the text that the sentence came from.

    >>> text = "By **Smith &amp; Sons**."
    >>> [sentence] = split_sentences(text, markdown=True)
    >>> sentence.plain[3:15], text[slice(*written_span(text, sentence, 3, 15))]
    ('Smith & Sons', 'Smith &amp; Sons')
    """
    if text[sentence.start : sentence.end] == sentence.plain:
        return sentence.start + start, sentence.start + end
    read, written = list(_TOKEN.finditer(sentence.plain)), list(_TOKEN.finditer(text, sentence.start, sentence.end))
    matcher = SequenceMatcher(None, [word[0] for word in read], [html.unescape(word[0]) for word in written], False)
    found = []
    for change, first, stop, their_first, their_stop in matcher.get_opcodes():
        theirs = written[their_first:their_stop]
        if change == "equal":
            pairs = zip(read[first:stop], theirs, strict=True)
            found += [their for word, their in pairs if word.start() < end and word.end() > start]
        elif change == "replace" and read[first].start() < end and read[stop - 1].end() > start:
            found += [their for their in theirs if _ALPHANUMERIC.search(their[0])]
    return (found[0].start(), found[-1].end()) if found else (sentence.start, sentence.end)


def _sentences(
    source: str, block: Block, headings: tuple[str, ...], paragraph: int, language: str
) -> Iterator[Sentence]:
    kind, part, text = "prose" if block.kind == "heading" else block.kind, block.part, block.text()
    for left, right in _stretches(text, block, language):
        piece = text[left:right]
        # In code, a closing brace is a line too.
        if not (one_line(piece) if kind == "code" else _ALPHANUMERIC.search(piece)):
            continue
        left, plain = right - len(piece.lstrip()), piece.strip()
        start, end = block.span(left, left + len(plain))
        if not (written := source[start:end]).strip():
            continue
        start, end = end - len(written.lstrip()), start + len(written.rstrip())
        cells = _cells(block.cells, left, plain) if block.cells else ()
        if "  " in plain or not plain.isprintable():
            plain = one_line(plain)
        if part is None:
            yield Sentence(start, end, plain, headings, paragraph, kind=kind, cells=cells, language=language)
        else:
            page, page_break = _pages(part.pages, block.end - len(part.text), start, end)
            place = paragraph, page, kind, page_break, part.row
            yield Sentence(start, end, plain, headings, *place, cells, part.ocr, language)


def _stretches(text: str, block: Block, language: str) -> Iterator[tuple[int, int]]:
    """Where each sentence stands in the block's text, or each part of a long one."""
    for line in _LINE.finditer(text):
        starts = sentence_starts(line[0], language) if block.kind == "prose" else []
        for left, right in pairwise(line.start() + start for start in (0, *starts, len(line[0]))):
            while right - left > MAX_SENTENCE_LENGTH:
                stop = left + MAX_SENTENCE_LENGTH
                cell = bisect_right(block.cells, stop, key=lambda cell: cell[0]) - 1
                if cell >= 0 and block.cells[cell][0] > left:  # A value stays with its column's name.
                    stop = block.cells[cell][0]
                else:
                    stop = part_end(text, left, right, language)
                yield left, stop
                left = stop
            yield left, right


def _cells(cells: Cells, offset: int, text: str) -> Cells:
    """Those in the part of a row that starts at `offset`, counted in what `one_line` makes of its text."""
    is_clean = "  " not in text and text.isprintable()
    if is_clean and not offset and cells[-1][3] <= len(text):
        return cells

    def place(at: int, is_start: bool) -> int:
        before = text[: max(at - offset, 0)]
        return len(before) if is_clean else len(one_line(before + "x" * is_start)) - is_start

    first = bisect_right(cells, offset, key=lambda cell: cell[3])
    inside = cells[first : bisect_left(cells, offset + len(text), key=lambda cell: cell[2])]
    placed = ((place(a, True), place(b, a == b), place(c, True), place(d, False)) for a, b, c, d in inside)
    return tuple(cell for cell in placed if cell[2] < cell[3])


def _pages(pages: tuple[tuple[int, int], ...], offset: int, start: int, end: int) -> tuple[int | None, int | None]:
    """The page on which a sentence starts, and where in it the next one does."""
    if not pages:
        return None, None
    ahead = max(bisect_right(pages, start - offset, key=lambda page: page[0]), 1)
    runs_on = ahead < len(pages) and offset + pages[ahead][0] < end
    return pages[ahead - 1][1], offset + pages[ahead][0] if runs_on else None
