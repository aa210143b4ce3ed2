"""Plain text and Markdown as sentences that know their exact place."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from sentencex import get_sentence_boundaries

MAX_SENTENCE_LENGTH = 600

_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")
_LINE_END = re.compile(r"\r\n?|\n")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_MARKER = re.compile(r"(?:\s|>(?!=?\d))*(?:(?:[-*+•]|\d{1,3}[.)])\s+)*")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s")
_LABEL = re.compile(r"\w+(?: \w+)?: ")
_FRONT_MATTER = re.compile(r"\A ?---\r?\n[a-z_]+:.*\n(?:(?:[\w-]+:|[ -]).*\n)*?---(?=\r?\n)")
_CLOSING_EMPHASIS = re.compile(r"(?<=[.!?:])[*_]+\s*")
_HEADING = re.compile(r"[^\W\d_][^\d.:;!?,=@/\r\n]{0,60}")
_PART = re.compile(rf".{{{MAX_SENTENCE_LENGTH // 3},{MAX_SENTENCE_LENGTH - 1}}}[;:,] |.{{1,{MAX_SENTENCE_LENGTH}}}\s")
_WRAPPED_LINE_LENGTH = 50


class Sentence(NamedTuple):
    start: int
    end: int
    plain: str  # as a model should read it: on one line, without Markdown
    headings: tuple[str, ...]  # the outermost first
    paragraph: int
    page: int | None = None  # of a PDF, from 1


class _Block(NamedTuple):
    start: int
    end: int
    kind: str  # "heading", "prose", or "lines" if each line stands alone
    level: int = 1  # of a heading


def split_sentences(text: str, markdown: bool = False) -> list[Sentence]:
    """The sentences of a text. One longer than `MAX_SENTENCE_LENGTH` characters is given in parts.

    >>> text = "# Light\\n\\nIt is *tall*. Dr. Voss\\nbuilt it."
    >>> [(text[s.start : s.end], s.plain, s.headings) for s in split_sentences(text, markdown=True)]
    [('It is *tall*.', 'It is tall.', ('Light',)), ('Dr. Voss\\nbuilt it.', 'Dr. Voss built it.', ('Light',))]
    """
    text = text.replace("\ufeff", " ")
    blocks = list(_markdown_blocks(text) if markdown else _text_blocks(text))
    sentences, headings = [], dict[int, str]()
    for paragraph, block in enumerate(blocks):
        if block.kind == "heading":
            title = re.sub(r"^\s*#+|\s#+\s*$|[\r\n]\s*[=-]+\s*$", "", text[block.start : block.end])
            headings = {level: above for level, above in headings.items() if level < block.level}
            headings[block.level] = _plain(title, markdown)
            if paragraph + 1 < len(blocks):
                continue
        for start, end in _spans(text, block):
            plain = _plain(text[start:end], markdown and block.kind != "lines")
            if any(character.isalnum() for character in plain):
                sentences.append(Sentence(start, end, plain, tuple(headings.values()), paragraph))
    return sentences


def _plain(text: str, markdown: bool) -> str:
    if markdown and re.search(r"[*_`\[<>&\\]", text):
        tokens = _MARKDOWN.parseInline(re.sub(r"(?m)^[ >]+", "", text))[0].children or []
        text = "".join(" " if "break" in token.type else token.content for token in tokens)
    return " ".join(text.split())


def _markdown_blocks(text: str) -> Iterator[_Block]:
    lines = [0, *(match.end() for match in _LINE_END.finditer(text)), len(text)]
    body = _FRONT_MATTER.sub(lambda match: re.sub(r"[^\r\n]", " ", match.group()), text)
    for token in _MARKDOWN.parse(body):
        if token.map is None:
            continue
        first, last = token.map
        if token.type == "heading_open":
            # A sentence with a rule typed right under it is a heading only by accident.
            is_prose = token.markup == "-" and text[lines[first] : lines[last - 1]].rstrip().endswith(".")
            yield _Block(lines[first], lines[last], "prose" if is_prose else "heading", int(token.tag[1:]))
        elif token.type == "paragraph_open":
            yield _Block(lines[first], lines[last], "prose")
        elif token.type == "fence":
            yield _Block(lines[first + 1], lines[last], "lines")
        elif token.type in ("table_open", "code_block", "html_block"):
            yield _Block(lines[first], lines[last], "lines")


def _text_blocks(text: str) -> Iterator[_Block]:
    spans: list[list[int]] = []
    for line in _LINE.finditer(text):
        if line.group().strip():
            if spans and spans[-1][1] == line.start():
                spans[-1][1] = line.end()
            else:
                spans.append(list(line.span()))
    for (start, end), (next_start, next_end) in pairwise([*spans, [0, 0]]):
        heads_prose = text[next_start:next_end].rstrip().endswith(".")
        yield _Block(start, end, "heading" if heads_prose and _HEADING.fullmatch(text[start:end].strip()) else "prose")


def _spans(text: str, block: _Block) -> Iterator[tuple[int, int]]:
    for start, end in _unwrapped_lines(text, block):
        marker = _MARKER.match(text, start, end)
        start = marker.end() if marker else start
        line = re.sub(r"\s", " ", text[start:end])
        cuts = [0] if block.kind == "lines" else [b["start_index"] for b in get_sentence_boundaries("en", line)]
        cuts = [marks.end() if (marks := _CLOSING_EMPHASIS.match(line, cut)) else cut for cut in cuts]
        for left, right in pairwise([0, *cuts[1:], len(line)]):
            while left < right:
                stop = right
                if right - left > MAX_SENTENCE_LENGTH:
                    part = _PART.match(line, left, right)
                    stop = part.end() if part else left + MAX_SENTENCE_LENGTH
                piece = line[left:stop]
                yield start + stop - len(piece.lstrip()), start + left + len(piece.rstrip())
                left = stop


def _unwrapped_lines(text: str, block: _Block) -> Iterator[tuple[int, int]]:
    """A line's end is a sentence's end, unless the line was only wrapped there."""
    start = block.start
    for line, following in pairwise(_LINE.finditer(text, block.start, block.end)):
        this, ahead = line.group().strip(), following.group().lstrip(" \t>")
        runs_on = (ahead[:1].islower() and not _LABEL.match(ahead)) or len(this) + len(
            ahead.split(" ")[0]
        ) >= _WRAPPED_LINE_LENGTH
        if block.kind == "lines" or not ahead or not runs_on or _BULLET.match(ahead):
            yield start, line.end()
            start = line.end()
