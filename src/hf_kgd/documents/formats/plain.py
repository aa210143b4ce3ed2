"""Plain text, whose structure shows only in its lines."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ..scripts import COLONS, OTHER_FULL_STOPS, STOPS, rough_words, width
from .blocks import WRAP, Block, Kind, Part, one_line
from .titles import FINITE_VERB, is_statement, is_title

BULLET = re.compile(r"\s*(?:[-*+•◦▪‣●○■]|\d{1,2}[.)])\s")
LETTERED = re.compile(r"\(?(?:[a-z]|[ivx]{2,4})\)\s")
LABEL = re.compile(r"[*_]*\w+(?: \w+)?[*_]*:[*_]* ")

_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_MARKER = re.compile(r"(?:\s|>(?!=?\d))*(?:(?:[-*+•◦▪‣●○■]|\d{1,3}[.)])\s+)*")
_INDENT = re.compile(r"(?:\s|>(?!=?\d))*")
_ODD_SPACE = re.compile(r"[^\S ]")
_HEADING = re.compile(rf"[^\W\d_][^\d;,\uff0c\u060c=@/\r\n{''.join(STOPS + COLONS)}]{{0,60}}")
_UNDERLINED = re.compile(r"([^\r\n]{0,120}[^\s.])[ \t]*(?:\r\n?|\n) *(={3,}|-{3,})[ \t]*(?:\r\n?|\n|\Z)")
_ROW_OR_RULE = re.compile(r"\A\|.*\|\Z|\t|\A[-=_*+]{3,}\Z")
_UNFINISHED = re.compile(
    r" (?:a|an|and|as|at|between|by|for|from|in|is|of|or|than|the|to|was|with)\Z|,\Z|\b(?:Mrs?|Ms|Dr|Prof)\.\Z"
)
_SENTENCE_END = re.compile(rf"[;{''.join(STOPS + COLONS)}][\"'\u201d\u2019)*_]*\Z")
_OPENER = re.compile(
    r"(?:The|An?|It|Its|I|We|You|They|He|She|Th(?:is|at|ese|ose|ere)|Our|Your|If|In|On|For|To|When|All|No|Please|See)\b"
)
_ITEM = re.compile(r"(?:([-*+•◦▪‣●○■])|(\d{1,3}[.)]))\s+\Z")
_SIGNED = re.compile(r"[-+\u2212\u2013] ?[$€£]?\.?\d")
_OWN_LINE = re.compile(r"[#<]|```|~~~|(\*\*?|__?)[^*_]+\1\Z|[A-Z][^a-z,]{3,}\Z")  # in Markdown, or a title in capitals
_WRAPPED_LINE_LENGTH = 50


def text_blocks(text: str) -> Iterator[Block]:
    for (start, end), (next_start, next_end) in pairwise([*_paragraphs(text), [0, 0]]):
        if underlined := _UNDERLINED.match(text, start, end):
            yield _block(text, *underlined.span(1), "heading", 1 if "=" in underlined[2] else 2)
            yield _block(text, underlined.end(), end, "prose")
        elif _is_heading(text[start:end].strip(), text[next_start:next_end]):
            yield _block(text, start, end, "heading", 3)
        else:
            yield _block(text, start, end, "prose")


def text_parts(text: str) -> Iterator[Part]:
    """Plain text that stands inside another format, with its lines unwrapped."""
    for paragraph in re.split(r"\n[\s>]*\n", "\n".join(text.splitlines())):
        done = 0
        for line in re.finditer(r"\S.*", unwrap(paragraph, "prose")):
            opening, done = paragraph[done : line.start()].rpartition("\n")[2], line.end()
            item = _ITEM.search(opening)
            marker, depth = (item[2] or "-", min(item.start() // 2, 8)) if item else ("", 0)
            yield Part(one_line(line[0]), marker=marker, depth=depth)


def sign_offsets(text: str) -> Iterator[int]:
    """Where a wrapped line opens with a number's sign that looks like a bullet."""
    for start, end in _paragraphs(text):
        if _SIGNED.search(text, start, end):
            lines = list(_LINE.finditer(text, start, end))
            yield from (lines[at].start() + _indent(lines[at][0]) for at in _signs([line[0] for line in lines]))


def _paragraphs(text: str) -> list[list[int]]:
    spans: list[list[int]] = []
    for line in _LINE.finditer(text):
        if not line.group().isspace():
            if spans and spans[-1][1] == line.start():
                spans[-1][1] = line.end()
            else:
                spans.append(list(line.span()))
    return spans


def _is_heading(paragraph: str, following: str) -> bool:
    leads_to_prose = following.rstrip().endswith((".", *OTHER_FULL_STOPS))
    return bool(_HEADING.fullmatch(paragraph)) and leads_to_prose and not is_statement(paragraph)


def _block(text: str, start: int, end: int, kind: Kind, level: int = 1) -> Block:
    block = Block(start, end, kind, level)
    block.copy(unwrap(text[start:end], kind), start)
    return block


def unwrap(paragraph: str, kind: Kind, is_markdown: bool = False) -> str:
    r"""The same number of characters, without bullets. Only a line end that ends a sentence stays one.

    >>> unwrap("- It was built by\n  Ada Voss\n- Code: 12", "prose")
    '  It was built by\t  Ada Voss\n  Code: 12'
    """
    lines = _LINE.findall(paragraph)
    wraps = _wraps(lines, is_markdown) if kind == "prose" and len(lines) > 1 else [kind == "heading"] * (len(lines) - 1)
    pieces: list[str] = []
    for line, continues, runs_on in zip(lines, [False, *wraps], [*wraps, False], strict=False):
        marker = (_INDENT if continues or kind in ("heading", "code") else _MARKER).match(line)
        first = marker.end() if marker else 0
        words = line[first:].rstrip()
        ending = (WRAP if runs_on else "\n") * (len(line) - first - len(words))
        pieces += " " * first, words if words.isprintable() else _ODD_SPACE.sub(" ", words), ending
    return "".join(pieces)


def is_unfinished(line: str) -> bool:
    return bool(_UNFINISHED.search(line[-9:]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t>"))


def _signs(lines: list[str]) -> set[int]:
    """The lines like "- 18" that go on with a sentence. A bullet among them, at the same indent, makes them a list."""
    signs, lists = dict[int, int](), set[int]()
    is_open = False  # whether the last such line came after a word that cannot end a sentence
    for number, line in enumerate(lines):
        if not BULLET.match(line, indent := _indent(line)):
            continue
        before = lines[number - 1] if number else ""
        above = before.lstrip(" \t>").rstrip()
        needs_more, is_item = is_unfinished(above) and above[-1] != ",", bool(BULLET.match(above))
        if not above or _indent(before) > indent or not _SIGNED.match(line, indent):
            goes_on = False
        elif is_item and _indent(before) == indent:
            goes_on = is_open and needs_more
        else:
            is_over = _SENTENCE_END.search(above[-8:]) or _OWN_LINE.match(above) or _ROW_OR_RULE.search(above)
            is_full = len(above) >= _WRAPPED_LINE_LENGTH
            goes_on = not is_over and (needs_more or is_full or not (is_item or is_title(above)))
        if goes_on:
            signs[number], is_open = indent, needs_more
        else:
            lists.add(indent)
    return {number for number, indent in signs.items() if indent not in lists}


def _wraps(lines: list[str], is_markdown: bool) -> list[bool]:
    """For each line but the last, whether it was only wrapped at its end."""
    bare = [line.lstrip(" \t>").strip() for line in lines]
    goes_on = [line.lstrip("*_([\"'")[:1].islower() and not LABEL.match(line) for line in bare[1:]]
    # Lines that go on in lower case show that a paragraph is wrapped, and its longest shows how narrowly.
    margin = min(_WRAPPED_LINE_LENGTH, max(map(len, bare))) if any(goes_on) else _WRAPPED_LINE_LENGTH
    signs = _signs(lines)
    is_list = sum(bool(BULLET.match(line)) for line in bare) - len(signs) > 1
    wraps: list[bool] = []
    ends_sentence = bool(_SENTENCE_END.search(bare[-1][-8:]))
    for number, ((this, ahead), lower) in enumerate(zip(pairwise(bare), goes_on, strict=True)):
        is_full = width(this) + width(_first_word(ahead)) >= margin
        # The next list's lead-in may be typed right under an item.
        is_outdented = any(BULLET.match(line) for line in (bare[0], this)) and _indent(lines[number + 1]) <= _indent(
            lines[0]
        )
        stands_alone = (
            not ahead
            or (is_outdented and ahead.endswith(":") and not lower and not is_unfinished(this))
            or _ROW_OR_RULE.search(this)
            or _ROW_OR_RULE.search(ahead)
            or (LETTERED.match(ahead) and (this.endswith((":", ";", ".")) or LETTERED.match(this)))
            or (LABEL.match(ahead) and LABEL.match(this))
            or (BULLET.match(ahead) and (is_list or not is_full or this.endswith((":", ".")) or ahead[0] in "*•"))
        )
        is_closed = (ends_sentence and not is_list) or ahead.endswith(".") or ". " in ahead
        # In Markdown a line end is only a space, unless its author has marked it or set the line apart.
        is_soft = is_markdown and not lines[number].rstrip("\r\n").endswith(("  ", "\\")) and not _OWN_LINE.match(this)
        is_cut = is_closed and _is_mid_sentence(this, ahead, is_soft or (bool(wraps) and wraps[-1]))
        wraps.append(number + 1 in signs or (not stands_alone and (lower or is_full or is_cut or is_unfinished(this))))
    return wraps


def _first_word(line: str) -> str:
    word = line.partition(" ")[0]
    return word if word.isascii() else "".join(rough_words(word)[:1])


def _is_mid_sentence(line: str, ahead: str, is_prose: bool) -> bool:
    """Whether a short line breaks off before a name or a number. A title and an address do not."""
    if not line or _SENTENCE_END.search(line[-8:]) or _OPENER.match(ahead) or LABEL.match(ahead) or LABEL.match(line):
        return False
    if is_prose or ". " in line or _SIGNED.match(ahead):
        return True
    words = line.split()
    small = [word for word in words if word.islower()]  # A title in capitals has only short ones, such as "of".
    ends_in_name = words[-1].istitle() and (len(small) > 1 or any(len(word) > 3 for word in small))
    return ends_in_name or (len(words) > 2 and bool(FINITE_VERB.search(line)))
