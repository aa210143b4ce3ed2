"""Text as sentences that know their exact place."""

import html
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from sentencex import get_sentence_boundaries

from .formats.blocks import Block, Kind
from .formats.markdown import markdown_blocks
from .formats.plain import text_blocks

MAX_SENTENCE_LENGTH = 600
INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u2060\ufeff"))

_LINE = re.compile(r"\S.*")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_PART = re.compile(rf".{{{MAX_SENTENCE_LENGTH // 3},{MAX_SENTENCE_LENGTH - 1}}}[;:,] |.{{1,{MAX_SENTENCE_LENGTH}}}\s")
_TOKEN = re.compile(r"(?:[^\W_]|&#?\w+;)+|\S")
_LONGEST_HEADING = 300
_WINDOW = 5000  # characters that the splitter gets at once: its time grows faster than its input


class Sentence(NamedTuple):
    start: int
    end: int
    plain: str  # as a model should read it: on one line, without marks, and a table's values after their columns' names
    headings: tuple[str, ...]  # the outermost first
    paragraph: int
    page: int | None = None  # of a PDF, from 1, on which the sentence starts
    kind: Kind = "prose"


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
    for paragraph, block in enumerate(blocks):
        found = list(_sentences(source, block))
        if block.kind == "heading" and len(found) == 1 and len(found[0][2]) <= _LONGEST_HEADING:
            if bare_level is not None and block.level <= bare_level:
                sentences.append(titles.pop())
            outline = {level: above for level, above in outline.items() if level < block.level}
            outline[block.level] = found[0][2]
            headings, bare_level = tuple(outline.values()), block.level
            titles.append(Sentence(*found[0], headings, paragraph, kind="heading"))
        elif found:
            kind = "prose" if block.kind == "heading" else block.kind
            sentences += [Sentence(*sentence, headings, paragraph, kind=kind) for sentence in found]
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


def _sentences(source: str, block: Block) -> Iterator[tuple[int, int, str]]:
    for line in _LINE.finditer(block.text()):
        text, offset = line.group(), line.start()
        for left, right in pairwise([0, *(_starts(text) if block.kind == "prose" else ()), len(text)]):
            while left < right:
                stop = right
                if right - left > MAX_SENTENCE_LENGTH:
                    part = _PART.match(text, left, right)
                    stop = part.end() if part else left + MAX_SENTENCE_LENGTH
                piece = text[left:stop]
                if block.kind == "code" or _ALPHANUMERIC.search(piece):  # A closing brace is a line too.
                    start, end = block.span(offset + stop - len(piece.lstrip()), offset + left + len(piece.rstrip()))
                    if (written := source[start:end]).strip():
                        plain = piece.strip()
                        if "  " in plain or not plain.isprintable():
                            plain = " ".join(plain.translate(INVISIBLE).split())
                        yield end - len(written.lstrip()), start + len(written.rstrip()), plain
                left = stop


def _starts(line: str) -> Iterator[int]:
    """Where each sentence but the first starts."""
    done = 0
    while done < len(line):
        found = get_sentence_boundaries("en", line[done : done + _WINDOW])[1:]
        starts = [done + sentence["start_index"] for sentence in found]
        if done + _WINDOW >= len(line):
            yield from starts
            return
        # The last ones were judged without what follows them.
        starts = [start for start in starts if done < start < done + _WINDOW - MAX_SENTENCE_LENGTH]
        yield from starts
        done = starts[-1] if starts else done + _WINDOW - 2 * MAX_SENTENCE_LENGTH
