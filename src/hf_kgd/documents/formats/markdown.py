"""Markdown, through markdown-it, which says what the marks mean but not where in a line they stand."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from ...errors import InputError
from .blocks import Block, Kind, one_line
from .equations import mathml_text
from .html import BLOCK_TAGS, INLINE_TAGS, cell_spans, html_page
from .html_hidden import HIDDEN_TAGS, NOT_SHOWN
from .inline import RAISED_NUMBER
from .plain import sign_offsets, unwrap
from .table_headers import Cell, Row, column_names, count_header_rows, count_titles, is_form
from .tables import LONGEST_LABEL, full_stop, grid, labelled

MAX_NESTING = 100

_BLOCKS = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table").disable(["inline", "text_join"])
_INLINE = MarkdownIt("commonmark").enable("strikethrough").disable("text_join")
for _parser in (_BLOCKS, _INLINE):  # A parser sets itself up in its first use, which two threads must not share.
    _parser.parse("*a*")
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
_DEFINITION = re.compile(r"(?<=[\r\n])[ \t]*:[ \t]+(?=\S)")
_GAP_BEFORE_DEFINITION = re.compile(r"(?<=[^\s|])([ \t]*(?:\r\n|\n))(\r?\n)(?=:[ \t])")
_HTML_TABLE = re.compile(r"<table\b(?:(?!<table\b|```|\n#).)*?</table\s*>", re.IGNORECASE | re.DOTALL)
_HTML_ROW = re.compile(r"<tr\b.*?(?:</tr\s*>|(?=<tr\b|</table\b))", re.IGNORECASE | re.DOTALL)
_HTML_CELL = re.compile(r"<t([dh])\b([^<>]*)>.*?(?=<t[dh]\b|\Z)", re.IGNORECASE | re.DOTALL)
_OUTER_TAG = re.compile(r"<t(?:able|head|body|foot|r)\b[^<>]*>", re.IGNORECASE)
_STRAY = re.compile(r"<tr\b[^<>]*>\s*(?!\s|</?t[dhr]\b)", re.IGNORECASE)  # in a row, and in no cell
_SPAN = re.compile(r"""(colspan|rowspan)\s*=\s*["']?(\d+)""")
_HEADER_AND_SAMPLE = 40  # rows
_LONGEST_RUN = 20_000  # characters that the inline parser gets at once: its time grows faster than its input


class _Line(NamedTuple):
    """A table's row."""

    start: int
    end: int
    cells: Row
    blocks: dict[int, Block]  # the same cells, with their places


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
    links: dict[str, Any] = {"notes": {*_NOTE.findall(text)}}  # The parser adds what `[text][name]` refers to.
    layout = _FRONT_MATTER.sub(lambda match: re.sub(r"[^\r\n]", " ", match.group()), text)
    # The parser knows no footnotes, and would take a short one for a link's address. It is shown a list item instead.
    layout = _NOTE.sub(lambda match: "- ".ljust(len(match.group()), "x"), layout)
    # It would take the sign of a wrapped "- 18" for a bullet, and part a definition from its term at an empty line.
    signs = sorted(sign_offsets(layout))
    layout = "x".join(layout[left + 1 : right] for left, right in pairwise([-1, *signs, len(layout)]))
    layout = _GAP_BEFORE_DEFINITION.sub(lambda gap: gap[1] + " " * len(gap[2]), layout)
    lines = [0, *(match.end() for match in _LINE_END.finditer(layout)), len(text)]
    table: list[tuple[int, int]] = []
    done = 0  # An HTML table runs on over empty lines, where the parser ends its block.
    for token in _BLOCKS.parse(layout, links):
        if token.type == "table_close":
            yield from _table(_piped(text, *line, line == table[0], links) for line in table)
            table = []
        if token.map is None or lines[token.map[1]] <= done:
            continue
        first, last = token.map
        start, end = max(lines[first], done), lines[last]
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
            yield from _paragraph(text, start, end, links)
        elif token.type in ("fence", "code_block"):
            if token.type == "fence":
                start, end = lines[first + 1], lines[first + 1 + token.content.count("\n")]
                end = end if token.content.endswith("\n") or not token.content else len(text)
            block = Block(start, end, "code")
            block.copy(unwrap(text[block.start : end], "code"), block.start)
            yield block
        elif token.type == "html_block":
            tag = start + _visible(text[start:end]).lower().rfind("<table")
            whole = _HTML_TABLE.match(text, tag) if tag >= start else None
            done = max(end, lines[bisect_left(lines, whole.end())]) if whole else end
            yield from _html(_visible(text[start:done]), start, links)
        elif token.type == "tr_open":
            table.append((start, end))


def _marked(text: str, start: int, end: int, kind: Kind, links: dict[str, Any], level: int = 1) -> Block:
    block = Block(start, end, kind, level)
    _read_marks(block, unwrap(text[start:end], kind, is_markdown=True), start, links)
    return block


def _paragraph(text: str, start: int, end: int, links: dict[str, Any]) -> Iterator[Block]:
    """A line that opens with a colon is a definition. Each follows its term, so that it can answer alone."""
    marks = [mark.span() for mark in _DEFINITION.finditer(text, start, end)]
    if not marks:
        yield _marked(text, start, end, "prose", links)
        return
    label, opening = "", Block(start, start)
    for (_, left), (right, _) in pairwise([(start, start), *marks, (end, end)]):
        written = text[left:right].rstrip()
        last_line = left + max(written.rfind("\n"), written.rfind("\r")) + 1
        has_term = right < end and (left == start or (last_line > left and not text[last_line].isspace()))
        opening.end = last_line if has_term else right
        opening.extend(_marked(text, left, opening.end, "prose", links))
        yield opening
        opening = Block(right, right)
        if not has_term:
            opening.put(label, right, right)
            continue
        term = _marked(text, last_line, left + len(written), "prose", links).stripped()
        if 0 < len(name := one_line(term.text())) <= LONGEST_LABEL:
            colon = " " if name[-1] in ":?." else ": "
            label, opening = name + colon, term
            opening.put(colon, term.end, term.end)
        else:
            label = ""
            yield term


def _visible(source: str) -> str:
    return _HIDDEN.sub(lambda match: " " * len(match.group()), source)


def _html(source: str, offset: int, links: dict[str, Any]) -> Iterator[Block]:
    """What stands outside the rows of its tables, such as a caption, is prose."""

    def prose(start: int, end: int) -> Block:
        block = Block(offset + start, offset + end)
        _read_marks(block, unwrap(source[start:end], "prose"), offset + start, links)
        return block

    done = 0
    for table in _HTML_TABLE.finditer(source):
        rows = list(_HTML_ROW.finditer(source, *table.span()))
        is_hidden = NOT_SHOWN.search(source, done, table.start()) or NOT_SHOWN.search(
            "".join(_OUTER_TAG.findall(table[0]))
        )
        if not rows or is_hidden or _STRAY.search(table[0]):
            continue
        for row in rows:
            if _OUTER_TAG.sub("", source[done : row.start()]).strip():
                yield prose(done, row.start())
            done = row.end()
        yield from _table(_tagged(rows, offset, links))
    yield prose(done, len(source))


def _tagged(rows: list[re.Match[str]], offset: int, links: dict[str, Any]) -> Iterator[_Line]:
    """An HTML table's rows. Each cell's `line` is its number among `read`."""
    read: list[tuple[re.Match[str], Block]] = []

    def cells(row: re.Match[str]) -> Iterator[Cell]:
        for cell in _HTML_CELL.finditer(row.string, *row.span()):
            block = Block(offset + cell.start(), offset + cell.end())
            _read_marks(block, re.sub(r"\s", " ", cell[0]), block.start, links, line_break=" ")
            read.append((row, block.stripped()))
            spans = cell_spans(dict(_SPAN.findall(cell[2].lower())))
            yield Cell(one_line(block.text()), cell[1] in "hH", *spans, line=len(read) - 1)

    for filled in grid(list(cells(row)) for row in rows):
        row = read[max(cell.line or 0 for cell in filled.values())][0]
        start, blocks = offset + row.start(), dict[int, Block]()
        for column, cell in filled.items():
            home, block = read[cell.line or 0]
            if home is not row:  # It hangs down from a row above.
                place = max((one.end for one in blocks.values()), default=start)
                block = Block(place, place)
                block.put(cell.text, place, place)
            blocks[column] = block
        yield _Line(start, offset + row.end(), filled, blocks)


def _cells(text: str, start: int, end: int) -> list[tuple[int, int]]:
    line = text[start:end].rstrip()
    position, cells = len(line) - len(line.lstrip(" \t>").removeprefix("|")), []
    while position < len(line) and (cell := _CELL.match(line, position)):
        left = cell.end() - len(cell.group().lstrip())
        cells.append((start + left, start + left + len(cell.group().strip())))
        position = cell.end() + 1
    return cells


def _table(lines: Iterable[_Line]) -> Iterator[Block]:
    """Markdown allows one header row, so the rest of a header stands in the body."""
    read = (line for line in lines if line.cells)
    top = list(islice(read, _HEADER_AND_SAMPLE))
    rows = [line.cells for line in top]
    titles = count_titles(rows)
    # An empty header row says that the table has none, or that a converter did not find it.
    count = count_header_rows(rows[titles:]) if len(rows) > titles + 1 and not is_form(rows[titles:]) else 0
    if titles == 1 and not count and all(cell.is_header and cell.columns == 1 for cell in rows[0].values()):
        titles, count = 0, 1
    names = column_names(rows[titles : titles + count], rows[titles + count :])
    # A header must speak for itself if its names are cut short, or if no row stands under it.
    is_lost = len(rows) <= titles + count or any(len(name) > LONGEST_LABEL for name in names.values())
    for number, line in enumerate(chain(top, read)):
        if is_lost or not titles <= number < titles + count:
            yield _row(line.start, line.end, line.blocks, names if number >= titles + count else {})


def _piped(text: str, start: int, end: int, is_header: bool, links: dict[str, Any]) -> _Line:
    line = _Line(start, end, {}, {})
    for column, (left, right) in enumerate(_cells(text, start, end)):
        block = Block(left, right)
        _read_marks(block, re.sub(r"\s", " ", text[left:right]), left, links, line_break=" ")
        if block.text().strip():
            line.cells[column], line.blocks[column] = Cell(one_line(block.text()), is_header), block
    return line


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
