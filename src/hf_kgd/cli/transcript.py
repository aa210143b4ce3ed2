"""Replies and passages as a terminal shows them."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..documents import scripts
from .output import one_line, printable

_MARGIN = "     "
_PICTURE, _LINK = re.compile(r"!\[[^\[\]]*\]\([^()\s]*\)"), re.compile(r"\[([^\[\]]*)\]\([^()\s]*\)")
_PLACE = re.compile(r"^ +source: |\.\w+:\d+(?: \(.*\))?$")
_CODE_INDENT = 4
_PREVIEW, _SURROUNDINGS = 200, 600  # characters

Citation = Mapping[str, Any]


def turn(reply: Mapping[str, Any], show_source: bool = False) -> str:
    """A reply that is not its source's own words needs `show_source`."""
    notes = [f"answer: {one_line(reply['answer']['text'])}"] if reply["answer"] else []
    if sources := reply["sources"]:
        notes.append(f"source: {passage(sources[0]) if show_source else place(sources[0])}")
    elif reply["status"] == "unsure":
        for closest in reply["passages"]:
            notes += [place(closest), f"  {_preview(closest)}"]
    if reply["entities"]:
        notes.append(one_line(f"entities: {'; '.join(dict.fromkeys(map(_entity, reply['entities'])))}"))
    return (
        "bot> "
        + textwrap.indent("\n".join([printable(reply["response"]), *notes]), _MARGIN).removeprefix(_MARGIN)
        + "\n"
    )


def wrapped(text: str, width: int) -> str:
    r"""Long lines of a turn broken between words. Code and places stay whole, to be copied or clicked.

    >>> print(wrapped("bot> The hen is old.\n         feed --all hens\n     source: my notes.md:3", 16))
    bot> The hen is
         old.
             feed --all hens
         source: my notes.md:3
    """

    def fill(line: str) -> str:
        indent = " " * max(len(line) - len(line.lstrip()), len(_MARGIN))
        if len(indent) >= len(_MARGIN) + _CODE_INDENT or _PLACE.search(line):
            return line
        if scripts.has_unspaced_words(line):
            return f"\n{indent}".join(_pieces(line, width, len(indent)))
        return textwrap.fill(line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)

    return "\n".join(map(fill, text.split("\n")))


def place(citation: Citation) -> str:
    """`path:line` is the form that terminals and editors open.

    >>> place({"path": "a.md", "line": 7, "page": None, "heading": "Fees"})
    'a.md:7 (Fees)'
    >>> place({"path": "a.pdf", "line": None, "page": 2, "headings": []})
    'a.pdf, page 2'
    """
    heading = " > ".join(citation["headings"]) if "headings" in citation else citation["heading"]
    line, page = citation["line"], citation["page"]
    row = citation.get("row")
    notes = ", ".join(filter(None, (heading, row and f"row {row}", citation.get("ocr") and "OCR")))
    parts = citation["path"], line and f":{line}", page and f", page {page}", notes and f" ({notes})"
    return one_line("".join(filter(None, parts)))


def passage(citation: Citation) -> str:
    return f"{place(citation)}\n{textwrap.indent(printable(citation['text']), '  ')}"


def more(source: Citation, others: Sequence[Citation], read: Callable[[str, int, int], str]) -> str:
    """A source among the whole lines around it, and then other passages."""
    path, start, end = source["path"], source["start"], source["end"]
    before, after = read(path, start - _SURROUNDINGS, start), read(path, end, end + _SURROUNDINGS)
    if len(before) == _SURROUNDINGS:
        before = before.partition("\n")[2] or f"...{before}"
    if len(after) == _SURROUNDINGS:
        after = after.rpartition("\n")[0] or f"{after}..."
    marked = f"{before}[[{source['text']}]]{after}".strip("\r\n")
    return "\n\n".join(map(passage, [{**source, "text": marked}, *others]))


def _preview(citation: Citation) -> str:
    """Links' addresses would fill it."""
    text = one_line(_LINK.sub(r"\1", _PICTURE.sub("", citation["text"])))
    if not scripts.has_unspaced_words(text):
        return textwrap.shorten(text, _PREVIEW, placeholder=" ...")
    first, *rest = _pieces(text, _PREVIEW, 0)
    return first + " ..." * bool(rest)


def _pieces(line: str, width: int, indent: int) -> list[str]:
    """What fits on each line, of text that `textwrap` would take for one word. Later lines have the `indent`.

    >>> _pieces(" 图书馆每天九点开门。", 10, 2)
    [' 图书馆每', '天九点开', '门。']
    """
    pieces = [line[: len(line) - len(line.lstrip())]]
    for word in scripts.rough_words(line):
        is_full = scripts.width(pieces[-1] + word.rstrip()) > width - indent * (len(pieces) > 1)
        if is_full and word[0].isalnum() and pieces[-1].strip():  # A line starts with no stop and no vowel sign.
            pieces.append("")
        pieces[-1] += word
    return [piece.rstrip() for piece in pieces]


def _entity(mention: Mapping[str, Any]) -> str:
    return mention["title"] if mention["text"] == mention["title"] else f"{mention['text']} -> {mention['title']}"
