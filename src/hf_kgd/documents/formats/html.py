"""The text that a browser would show of a page, through lxml."""

import re
from collections.abc import Iterator
from typing import Any

from ...errors import InputError
from .blocks import RAISED_NUMBER, Part
from .tables import MAX_COLUMNS, Cell, cell_text, table_parts

MAX_NESTING = 256

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
HIDDEN_TAGS = "annotation datalist del iframe nav noscript rp script select style svg template title".split()  # noqa: SIM905
BLOCK_TAGS = frozenset(
    """
    address article aside blockquote body button caption center dd details dialog div dl dt fieldset figcaption
    figure footer form header hgroup hr html legend li main menu ol p pre section summary table tbody td textarea
    tfoot th thead tr ul
    """.split()  # noqa: SIM905
) | {*_HEADINGS}
INLINE_TAGS = frozenset(
    """
    a abbr b big cite code col colgroup em font i img ins kbd mark picture q s samp small source span strike
    strong sub sup tt u var video wbr
    """.split()  # noqa: SIM905
)

_NOT_SHOWN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\[\w{1,3}\]|[¶#§↩\ufe0e]+")
_BREAK = "\0"  # for <br>, while white space is squeezed: a file that holds it is refused as binary


def html_parts(text: str) -> Iterator[Part]:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # A browser shows what follows these end tags, and the parser would drop it.
    page = etree.fromstring(re.sub(r"(?i)</(?:body|html)\s*>", "", text).encode(errors="replace"), parser)
    if page is None:
        return
    if page.xpath("boolean(" + "/*" * (MAX_NESTING + 1) + ")"):
        raise InputError(f"its tags are nested more than {MAX_NESTING} deep, which is the limit. Save it as text.")
    if fatal := parser.error_log.filter_from_fatals():
        raise InputError(f"line {fatal[0].line} cannot be read as HTML ({fatal[0].message.strip()}). Save it as text.")
    parts = _parts(page)
    if (first := next(parts, None)) is None:
        return
    if page.find(".//h1") is None and (title := _squeeze(page.findtext("head/title") or "")):
        yield Part(title, "heading", 0)
    yield first
    yield from parts


def _parts(element: Any) -> Iterator[Part]:
    run: list[str] = []
    for item in _flow(element):
        if isinstance(item, str):
            run.append(item)
            continue
        if text := _squeeze("".join(run)):
            yield Part(text)
        run = []
        if item.text:
            yield item
    if text := _squeeze("".join(run)):
        yield Part(text)


def _flow(element: Any) -> Iterator[str | Part]:
    """Inline text as strings, and an empty part wherever a block starts or ends."""
    yield element.text or ""
    for child in element:
        tag = child.tag
        if _is_hidden(child):
            pass
        elif tag == "br":
            yield _BREAK
        elif tag in _HEADINGS:
            yield Part(_one_line(child), "heading", int(tag[1]))
        elif tag == "pre":
            lines = "".join(item if isinstance(item, str) else f"\n{item.text}" for item in _flow(child))
            yield Part(_squeeze(lines.replace("\n", _BREAK)), "code")
        elif tag == "table" and _holds_data(child):
            yield from (Part(_one_line(caption)) for caption in child.iterfind("caption"))
            yield Part("")
            yield from table_parts(_rows(child))
        elif tag == "li":
            yield from (part._replace(is_item=not number) for number, part in enumerate(_parts(child)))
        elif tag in BLOCK_TAGS:
            yield Part("")
            yield from _flow(child)
            yield Part("")
        elif tag == "sup" and not len(child) and RAISED_NUMBER.fullmatch(child.text or ""):
            yield f"^{child.text}"
        elif tag in ("img", "input"):
            yield " "
        else:
            yield from _flow(child)
        yield child.tail or ""


def _is_hidden(element: Any) -> bool:
    if element.tag in HIDDEN_TAGS:
        return True
    if not (attributes := element.attrib):
        return False
    if element.tag in ("a", "sup") and len(element) < 2 and _is_note_mark(element):
        return True
    return (
        attributes.get("hidden", "until-found") != "until-found"
        or attributes.get("role") == "navigation"
        or bool(_NOT_SHOWN.search(attributes.get("style", "")))
    )


def _is_note_mark(element: Any) -> bool:
    """A link within the page to a footnote, back from one, or to its own heading."""
    link = element if element.tag == "a" or not len(element) else element[0]
    if not link.get("href", "").startswith("#"):
        return False
    text = "".join(link.itertext()).strip()
    is_raised = "sup" in (element.tag, element.getparent().tag) or link.find("sup") is not None
    return bool(_NOTE_MARK.fullmatch(text)) or (is_raised and text.isdigit())


def _holds_data(table: Any) -> bool:
    """Old pages and mail lay whole articles out in tables. Those, and tables with stray text, are read as blocks."""
    if table.get("role") == "presentation" or next(table.iterdescendants("table", *_HEADINGS), None) is not None:
        return False
    stray = "(.|thead|tbody|tfoot|tr|*/tr)/text()[normalize-space()]"
    wrapped = "(.|thead|tbody|tfoot|tr|*/tr)/*[not(contains(' caption colgroup col thead tbody tfoot tr td th ', "
    return not table.xpath(f"boolean({stray}|{wrapped}concat(' ', name(), ' ')))]|td|th|*/td[p[3]]|*/*/td[p[3]])")


def _rows(table: Any) -> Iterator[list[Cell]]:
    for row in table.iter("tr"):
        group = row.getparent()
        if not _is_hidden(row) and not _is_hidden(group):
            yield [
                Cell(cell_text(_parts(cell)), cell.tag == "th" or group.tag == "thead", *_spans(cell))
                for cell in row
                if not _is_hidden(cell)
            ]


def _spans(cell: Any) -> tuple[int, int]:
    columns, rows = (cell.get(name, "").strip()[:6] for name in ("colspan", "rowspan"))
    # An outsize colspan is how authors say "the whole row".
    width = min(int(columns), MAX_COLUMNS // 10) if columns.isdecimal() else 1
    return max(width, 1), int(rows) if rows.isdecimal() else 1


def _one_line(element: Any) -> str:
    return " ".join(part.text for part in _parts(element)).replace("\n", " ")


def _squeeze(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split(_BREAK))))
