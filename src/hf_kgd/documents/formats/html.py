"""The text that a browser would show of a page, through lxml."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from ...errors import InputError
from .blocks import Part
from .equations import mathml_text
from .html_hidden import drop_hidden
from .html_styles import StyleRules, apply_styles
from .inline import BOXES, Lowered, Raised, in_font, joined, squeezed
from .lists import numeral
from .table_headers import Cell
from .tables import LONGEST_LABEL, MAX_COLUMNS, bold_as_header, cell_text, table_parts

MAX_NESTING = 256

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    """
    address article aside blockquote body button caption center dd details dialog div dl dt fieldset figcaption
    figure footer form header hgroup hr html legend li main menu ol p pre section summary table tbody td textarea
    tfoot th thead tr ul
    """.split()  # noqa: SIM905
) | {*_HEADINGS}
INLINE_TAGS = frozenset(
    """
    a abbr b big cite code col colgroup em font i img ins kbd mark picture q samp small source span
    strong sub sup tt u var video wbr
    """.split()  # noqa: SIM905
)

_FONT = re.compile(r"""font-family\s*:\s*["']?([\w ]+)""", re.IGNORECASE)
_SHIFT = re.compile(r"(?:vertical-align|text-position)\s*:\s*(sup|sub)", re.IGNORECASE)
_OWN_BOX = re.compile(r"display\s*:\s*(?:block|flex)", re.IGNORECASE)
_NUMERALS = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_NUMERALS |= {"lower-roman": "i", "upper-roman": "I"}
_BOLD = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)", re.IGNORECASE)
_SCRIPTS = {"sup": Raised, "sub": Lowered}
_BREAK = "\0"  # for <br>, while white space is squeezed: a file that holds it is refused as binary


def html_parts(text: str) -> Iterator[Part]:
    if (page := html_page(text)) is None:
        return
    parts = page_parts(page)
    if (first := next(parts, None)) is None:
        return
    if page.find(".//h1") is None and (title := squeezed(page.findtext("head/title") or "", _BREAK)):
        yield Part(title, "heading", 0)
    yield first
    yield from parts


def html_page(text: str) -> Any:
    """The page's tree, or None if it is empty."""
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # A browser shows what follows these end tags, and the parser would drop it.
    page = etree.fromstring(re.sub(r"(?i)</(?:body|html)\s*>", "", text).encode(errors="replace"), parser)
    if page is None:
        return None
    if page.xpath("boolean(" + "/*" * (MAX_NESTING + 1) + ")"):
        raise InputError(f"its tags are nested more than {MAX_NESTING} deep, which is the limit. Save it as text.")
    if fatal := parser.error_log.filter_from_fatals():
        raise InputError(f"line {fatal[0].line} cannot be read as HTML ({fatal[0].message.strip()}). Save it as text.")
    for entry in page.xpath("//dd/dd|//dt/dt"):  # The parser does not end one where the next starts.
        entry.getparent().addnext(entry)
    return page


def page_parts(page: Any, rules: StyleRules | None = None) -> Iterator[Part]:
    """`rules` are those of the style sheets that the page links to."""
    apply_styles(page, rules or {})
    _spell_out(page)
    drop_hidden(page)
    for body in page.iterchildren("body"):
        yield from _parts(_flow(body))


def _spell_out(page: Any) -> None:
    """Puts in writing a list box's choice, and the name of an icon that is all that a table's cell shows."""
    for box in page.iter("select"):
        box.tail = f" {' '.join(box.xpath('.//option[@selected]/text()'))} {box.tail or ''}"
    for table in page.xpath("//table[tr/th or */tr/th]"):
        for cell in table.xpath("(tr|*/tr)/td[* and not(.//text()[normalize-space()][not(parent::title)])]"):
            cell.text = cell.xpath("string(.//*/@alt|.//*/@aria-label|.//*/@title|.//title)")


def _parts(flow: Iterable[str | Part]) -> Iterator[Part]:
    run: list[str] = []
    for item in flow:
        if isinstance(item, str):
            run.append(item)
            continue
        if run and (text := squeezed(joined(run), _BREAK)):
            yield Part(text)
        run = []
        if item.text:
            yield item
    if text := squeezed(joined(run), _BREAK):
        yield Part(text)


def _flow(element: Any) -> Iterator[str | Part]:
    """Inline text as strings, and an empty part wherever a block starts or ends."""
    yield element.text or ""
    for child in element:
        if child.tag in BLOCK_TAGS:
            yield Part("")
            yield from _block(child)
            yield Part("")
        else:
            yield from _inline(child)
        yield child.tail or ""


def _block(element: Any) -> Iterable[str | Part]:
    tag = element.tag
    if tag in _HEADINGS:
        return [Part(_one_line(element), "heading", int(tag[1]))]
    if tag == "pre":
        lines = "".join(item if isinstance(item, str) else f"\n{item.text}" for item in _flow(element))
        return [Part(textwrap.dedent("\n".join(lines.replace(_BREAK, "\n").splitlines())).strip("\n").rstrip(), "code")]
    if tag == "table" and _holds_data(element):
        return [*(Part(_one_line(caption)) for caption in element.iterfind("caption")), *table_parts(_rows(element))]
    if tag in ("ol", "ul", "menu"):
        return _list(element)
    if tag == "li":
        return _item(element, "-")
    return _definitions(element) if tag == "dl" else _flow(element)


def _inline(element: Any) -> Iterable[str | Part]:
    tag, style = element.tag, element.get("style", "")
    if tag == "br":
        return [_BREAK]
    if tag == "math" or tag.endswith(":math"):
        return [mathml_text(element)]
    if tag in ("img", "input"):
        kind = element.get("type", "text").lower()
        if tag == "input" and kind in ("checkbox", "radio") and element.get("role") != "button":
            return [f" {BOXES['checked' in element.attrib]} "]
        return [f" {element.get('value', '')} " if kind in ("text", "number", "date", "email", "tel") else " "]
    if _OWN_BOX.search(style):
        return [" ", *_flow(element), " "]
    shift, font = _SHIFT.search(style), _FONT.search(style)
    script = _SCRIPTS.get(shift[1].lower() if shift else tag)
    face = font[1].strip() if font else element.get("face", "").partition(",")[0]
    if not script and not face:
        return _flow(element)
    return ((script or type(one))(in_font(one, face)) if isinstance(one, str) else one for one in _flow(element))


def _list(element: Any) -> Iterator[str | Part]:
    step = -1 if "reversed" in element.attrib else 1
    count = _integer(element.get("start"), len(element.findall("li")) if step < 0 else 1) - step
    style = next((one for name, one in _NUMERALS.items() if name in element.get("style", "")), element.get("type", "1"))
    yield element.text or ""
    for child in element:
        if child.tag == "li":
            count = _integer(child.get("value"), count + step)
            yield from _item(child, f"{numeral(count, style)}." if element.tag == "ol" else "-")
        elif child.tag in BLOCK_TAGS:  # Editors put a nested list beside its item.
            is_nested = child.tag in ("ol", "ul")
            yield from (part._replace(depth=part.depth + is_nested) for part in _parts(_block(child)))
        else:
            yield from _inline(child)
        yield child.tail or ""


def _item(element: Any, marker: str) -> Iterator[Part]:
    for place, part in enumerate(_parts(_flow(element))):
        yield part._replace(depth=part.depth + 1) if place or part.marker else part._replace(marker=marker)


def _definitions(element: Any) -> Iterator[str | Part]:
    """Each definition follows its term, so that it can answer alone."""
    entries = [entry for child in element for entry in (child if child.tag == "div" else [child])]
    if element.xpath("boolean((.|div)/text()[normalize-space()])") or any(
        one.tag not in ("dt", "dd") for one in entries
    ):
        yield from _flow(element)
        return
    term, is_said = "", True
    for entry in entries:
        if entry.tag == "dt":
            yield Part("" if is_said else term)
            term, is_said = _one_line(entry), False
            continue
        for place, part in enumerate(_parts(_flow(entry))):
            if term and not place and part.kind == "prose" and not part.marker and len(term) <= LONGEST_LABEL:
                part = part._replace(text=f"{term} {part.text}" if term[-1] in ":?." else f"{term}: {part.text}")
            elif not is_said:
                yield Part(term)
            is_said = True
            yield part
    yield Part("" if is_said else term)


def _holds_data(table: Any) -> bool:
    """Old pages and mail lay whole articles out in tables. Those, and tables with stray text, are read as blocks."""
    if table.get("role") == "presentation" or next(table.iterdescendants("table", *_HEADINGS), None) is not None:
        return False
    stray = "(.|thead|tbody|tfoot|tr|*/tr)/text()[normalize-space()]"
    wrapped = "(.|thead|tbody|tfoot|tr|*/tr)/*[not(contains(' caption colgroup col thead tbody tfoot tr td th ', "
    return not table.xpath(f"boolean({stray}|{wrapped}concat(' ', name(), ' ')))]|td|th|*/td[p[3]]|*/*/td[p[3]])")


def _rows(table: Any) -> Iterator[list[Cell]]:
    """Bold marks the header of a table that has no other."""
    is_marked = next(table.iter("th", "thead"), None) is not None

    def cells(row: Any) -> Iterator[Cell]:
        for cell in row:
            is_header = (row.getparent().tag == "thead" or cell.tag == "th") if is_marked else _is_bold(cell)
            yield Cell(cell_text(_parts(_flow(cell))), is_header, *cell_spans(cell))

    rows = (list(cells(row)) for row in table.iter("tr"))
    return rows if is_marked else bold_as_header(rows)


def _is_bold(element: Any) -> bool:
    if element.tag in ("b", "strong") or _BOLD.search(element.get("style", "")):
        return True
    is_bare = any(text and text.strip() for text in (element.text, *(child.tail for child in element)))
    return not is_bare and all(map(_is_bold, element))


def cell_spans(cell: Any) -> tuple[int, int]:
    """The columns and rows that an element covers, or that its attributes give."""
    # An outsize colspan is how authors say "the whole row".
    return max(min(_integer(cell.get("colspan"), 1), MAX_COLUMNS // 10), 1), _integer(cell.get("rowspan"), 1)


def _integer(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch(r"\s*-?[0-9]{1,9}\s*", value) else default


def _one_line(element: Any) -> str:
    return " ".join(part.text for part in _parts(_flow(element))).replace("\n", " ")
