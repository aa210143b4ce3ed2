"""Markdown, through markdown-it, which says what the marks mean but not where in a line they stand."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from ...errors import InputError
from .blocks import Block, Kind, one_line
from .equations import mathml_text
from .html import BLOCK_TAGS, INLINE_TAGS, html_page
from .html_hidden import HIDDEN_TAGS, NOT_SHOWN
from .inline import RAISED_NUMBER
from .plain import unwrap
from .table_headers import Cell, column_names, count_header_rows, count_titles
from .tables import LONGEST_LABEL, full_stop, labelled

MAX_NESTING = 100

_BLOCKS = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table").disable(["inline", "text_join"])
_INLINE = MarkdownIt("commonmark").enable("strikethrough").disable("text_join")
_LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(
    r"\A ?---[ \t]*(?:\r\n?|\n)[a-z_]+:[^\r\n]*(?:(?:\r\n?|\n)(?:[\w-]+:|[ -])[^\r\n]*)*?[\r\n]+---(?=[ \t]*[\r\n])"
)
_NOTE = re.compile(r"(?<![^\r\n])\[\^([\w-]+)\]:")
_NOTE_MARK = re.compile(r"\A\[\^([\w-]+)\]:|\[\^([\w-]+)\]")
_TITLE = re.compile(r"[^#\w]*#+\s*")
_MARKS = re.compile(r"[*_`\[<&\\]|~~")
_LITERAL_MARKS = re.compile(
    r"(?<=[A-Za-z0-9)/])\*+(?=[A-Za-z0-9(/])"  # between operands, or in a path
    r"|(?<![\w*])\*+(?=\.\w|/)|(?<=/)\*+(?=\.\w)"  # a wildcard
    r"|__[a-z][a-z0-9_]*__|_[a-z][a-z0-9_]*_(?=\.\w)"  # a name in code
)
_CELL = re.compile(r"(?:\\.|[^|])*")
_LINK_END = re.compile(r"\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])?")
_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*)(?=[\s/>])", re.IGNORECASE)
_HIDDEN = re.compile(rf"<!--.*?(?:-->|\Z)|<({'|'.join(HIDDEN_TAGS)})[\s>].*?(?:</\1\s*>|\Z)", re.IGNORECASE | re.DOTALL)
_RAISED = re.compile(rf"{RAISED_NUMBER.pattern}</sup>", re.IGNORECASE)
_RAISED_LINK = re.compile(r"\[?(?:\[|<a\s)", re.IGNORECASE)  # a footnote's mark
_HEADER_AND_SAMPLE = 40  # rows
_LONGEST_RUN = 20_000  # characters that the inline parser gets at once: its time grows faster than its input


def _note_mark(state: StateInline, silent: bool) -> bool:
    """markdown-it's rule for the `[^1]` of a footnote that the text has."""
    mark = _NOTE_MARK.match(state.src, state.pos, state.posMax)
    if not mark or (mark[1] or mark[2]) not in state.env["notes"]:
        return False
    if not silent:
        state.push("note_mark", "", 0).markup = mark.group()
    state.pos = mark.end()
    return True


def _literal_marks(state: StateInline, silent: bool) -> bool:
    """markdown-it's rule for stars and underscores that belong to a value. CommonMark would make `2*3*4` read 234."""
    marks = _LITERAL_MARKS.match(state.src, state.pos, state.posMax)
    if not marks:
        return False
    if not silent:
        state.pending += marks.group()
    state.pos = marks.end()
    return True


_INLINE.inline.ruler.before("link", "note_mark", _note_mark)
_INLINE.inline.ruler.before("emphasis", "literal_marks", _literal_marks)


def markdown_blocks(text: str) -> Iterator[Block]:
    lines = [0, *(match.end() for match in _LINE_END.finditer(text)), len(text)]
    links: dict[str, Any] = {"notes": {*_NOTE.findall(text)}}  # The parser adds what `[text][name]` refers to.
    layout = _FRONT_MATTER.sub(lambda match: re.sub(r"[^\r\n]", " ", match.group()), text)
    # The parser knows no footnotes, and would take a short one for a link's address. It is shown a list item instead.
    layout = _NOTE.sub(lambda match: "- ".ljust(len(match.group()), "x"), layout)
    table: list[tuple[int, int]] = []
    for token in _BLOCKS.parse(layout, links):
        if token.type == "table_close":
            yield from _table(text, table, links)
            table = []
        if token.map is None:
            continue
        first, last = token.map
        start, end = lines[first], lines[last]
        if token.level >= MAX_NESTING - 1:  # The parser would drop what lies deeper.
            raise InputError(f"line {first + 1} is nested {MAX_NESTING} deep, which is the limit. Flatten it.")
        if token.type == "heading_open":
            level = int(token.tag[1:])
            if token.markup.startswith("#"):
                opening = _TITLE.search(text, start, end)
                start, title = opening.end() if opening else start, text[start:end].rstrip()
                end = max(start, lines[first] + len(bare if (bare := title.rstrip("#")).endswith(" ") else title))
            else:
                end = lines[last - 1]
            # A sentence with a rule typed right under it is a heading only by accident.
            is_prose = token.markup == "-" and text[start:end].rstrip().endswith(".")
            yield _marked(text, start, end, "prose" if is_prose else "heading", links, level)
        elif token.type == "paragraph_open":
            yield _marked(text, start, end, "prose", links)
        elif token.type in ("fence", "code_block"):
            if token.type == "fence":
                start, end = lines[first + 1], lines[first + 1 + token.content.count("\n")]
                end = end if token.content.endswith("\n") or not token.content else len(text)
            block = Block(start, end, "code")
            block.copy(unwrap(text[block.start : end], "code"), block.start)
            yield block
        elif token.type == "html_block":
            block = Block(start, end)
            visible = _HIDDEN.sub(lambda match: " " * len(match.group()), text[start:end])
            _read_marks(block, unwrap(visible, "prose"), start, links)
            yield block
        elif token.type == "tr_open":
            table.append((start, end))


def _marked(text: str, start: int, end: int, kind: Kind, links: dict[str, Any], level: int = 1) -> Block:
    block = Block(start, end, kind, level)
    _read_marks(block, unwrap(text[start:end], kind), start, links)
    return block


def _cells(text: str, start: int, end: int) -> list[tuple[int, int]]:
    line = text[start:end].rstrip()
    position, cells = len(line) - len(line.lstrip(" \t>").removeprefix("|")), []
    while position < len(line) and (cell := _CELL.match(line, position)):
        left = cell.end() - len(cell.group().lstrip())
        cells.append((start + left, start + left + len(cell.group().strip())))
        position = cell.end() + 1
    return cells


def _table(text: str, lines: list[tuple[int, int]], links: dict[str, Any]) -> Iterator[Block]:
    """Markdown allows one header row, so the rest of a header stands in the body."""
    read = ((line, _filled(text, *line, links)) for line in lines)
    top = [(line, cells) for line, cells in islice(read, _HEADER_AND_SAMPLE) if cells]
    rows = [
        {column: Cell(one_line(cell.text()), is_header=line == lines[0]) for column, cell in cells.items()}
        for line, cells in top
    ]
    titles = count_titles(rows)
    # An empty header row says that the table has none, or that a converter did not find it.
    count = count_header_rows(rows[titles:]) if len(rows) > titles + 1 else 0
    titles, count = (0, 1) if titles == 1 and not count and top[0][0] == lines[0] else (titles, count)
    names = column_names(rows[titles : titles + count], rows[titles + count :])
    is_cut = any(len(name) > LONGEST_LABEL for name in names.values())  # Then the header must speak for itself.
    for number, (line, cells) in enumerate(chain(top, read)):
        if cells and (is_cut or not titles <= number < titles + count):
            yield _row(*line, cells, names if number >= titles + count else {})


def _filled(text: str, start: int, end: int, links: dict[str, Any]) -> dict[int, Block]:
    cells = {}
    for column, (left, right) in enumerate(_cells(text, start, end)):
        cell = Block(left, right)
        _read_marks(cell, re.sub(r"\s", " ", text[left:right]), left, links, line_break=" ")
        if cell.text().strip():
            cells[column] = cell
    return cells


def _row(start: int, end: int, cells: dict[int, Block], names: dict[int, str]) -> Block:
    block = Block(start, end, "row")
    labels, block.cells = labelled([(names.get(column, ""), cell.text()) for column, cell in cells.items()])
    for label, cell in zip(labels, cells.values(), strict=True):
        block.put(label, cell.start, cell.start)
        block.extend(cell)
    if names:
        block.put(full_stop(block.text()), end, end)
    return block


def _read_marks(block: Block, source: str, offset: int, links: dict[str, Any], line_break: str = "\n") -> None:
    start = 0
    while start < len(source):
        end = start + _LONGEST_RUN
        end = source.rfind(". ", start, end) + 1 or end if end < len(source) else end
        if _MARKS.search(source, start, end):
            _read_tokens(block, source[start:end], offset + start, links, line_break)
        else:
            block.copy(source[start:end], offset + start)
        start = end


def _hides(name: str, tag: str, source: str, cursor: int) -> bool:
    is_mark = name == "sup" and _RAISED_LINK.match(source, cursor)
    return bool(name in HIDDEN_TAGS or is_mark or NOT_SHOWN.search(tag)) and f"</{name}>" in source[cursor:].lower()


def _read_tokens(block: Block, source: str, offset: int, links: dict[str, Any], line_break: str) -> None:
    """Each token is sought in the source from where the last one ended."""
    cursor, hidden = 0, ""

    def seek(written: str) -> tuple[int, int]:
        nonlocal cursor
        if (start := source.find(written, cursor)) < 0:
            return offset + cursor, offset + cursor
        cursor = start + len(written)
        return offset + start, offset + cursor

    for token in _INLINE.parseInline(source, links)[0].children or []:
        if token.type == "html_inline":
            tag, place = _TAG.match(token.content), seek(token.content)
            closes, name = (bool(tag[1]), tag[2].lower()) if tag else (False, "")
            if hidden:
                hidden = "" if closes and name == hidden else hidden
            elif name == "math" and (length := source[cursor:].lower().find("</math>")) > 0:
                hidden, math = name, html_page(f"<math>{source[cursor : cursor + length]}</math>").find(".//math")
                block.put(f" {mathml_text(math)}", place[0], place[1] + length + len("</math>"))
            elif not closes and _hides(name, token.content, source, cursor):
                hidden = name
            elif name == "sup" and _RAISED.match(source, cursor):
                block.put("^", *place)
            elif name in ("td", "th"):
                block.put("; " if not closes and block.is_mid_line() else "", *place)
            elif name in BLOCK_TAGS or name == "br":
                block.put(line_break, *place)
            elif token.content.startswith(("<!", "<?")):
                block.put(" ", *place)
            elif name not in INLINE_TAGS:  # as in List<String>
                block.copy(token.content, place[0])
        elif token.type in ("s_open", "s_close") and hidden in ("", "~~"):
            seek(token.markup)
            hidden = "~~" if token.type == "s_open" else ""
        elif hidden:
            continue
        elif token.type in ("text", "code_inline"):
            written = token.content
            if token.markup and token.type == "code_inline":
                seek(token.markup)
            start, end = seek(written)
            if start < end:
                block.copy(written, start)
            else:  # The parser has respelled it, as it does an address.
                block.put(written, start, end)
        elif token.type == "note_mark":
            seek(token.markup)
        elif token.type == "text_special":
            block.put(" " if token.content.isspace() else token.content, *seek(token.markup))
        elif token.type in ("softbreak", "hardbreak"):
            block.put("\n", *seek("\n"))
        elif token.type in ("link_close", "image") and token.markup != "autolink":
            if token.type == "image":
                block.put(token.content, *seek(token.content))
            if tail := _LINK_END.search(source, cursor):
                cursor = tail.end()
