"""Word documents, through python-docx. Its paragraphs' own `text` lacks insertions, symbols, fields and boxes."""

import re
from collections.abc import Iterator
from typing import Any

import docx

from .archives import number, opened, parsed, transitional
from .blocks import Part, Unread
from .docx_styles import Numbering, Styles, W, child, is_on, settings, value
from .equations import OFFICE_MATH, fraction, office_math_text
from .inline import BOXES, SCRIPTS, in_font, joined, squeezed
from .lists import paragraph
from .table_headers import Cell
from .tables import LONGEST_LABEL, bold_as_header, cell_text, is_layout, table_parts
from .titles import is_title

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # repeats a text box
_NOT_TEXT = {_FALLBACK, *(W + name for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"))}
_CHARACTERS = {W + "tab": " ", W + "ptab": " ", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
_FRACTION_FIELD = re.compile(r"\s*EQ\s*\\f\s*\(([^,;()]+)[,;]([^,;()]+)\)\s*", re.IGNORECASE)
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{2,3})\s+\\f\s*"([^"]+)"', re.IGNORECASE)
_LEAST_SHIFT = 5  # half-points. Less only lines a run up with its neighbours.
_CODE_STYLE = re.compile(r"source code|code(?: block)?|html preformatted|preformatted text", re.IGNORECASE)
_TYPED_NOTES = "//w:p/w:r[w:t][1][w:rPr/w:vertAlign/@w:val='superscript']/w:t/text()"  # their opening marks
_OLD_EQUATIONS = "//w:object/*[starts-with(@ProgID, 'Equation.')]"
_BODY_TEXT = 10  # the outline level under the last heading's


def docx_parts(content: bytes) -> Iterator[Part | Unread]:
    with opened(content, ".docx") as archive:
        document = docx.Document(transitional(archive))
        related = {
            kind: parsed(relation.target_part.blob)
            for relation in document.part.rels.values()
            if (kind := relation.reltype.rpartition("/")[2]) in ("footnotes", "endnotes", "numbering")
        }
        marks = {mark.strip() for mark in document.element.xpath(_TYPED_NOTES)}
        reader = _Reader(Styles(document.styles.element), Numbering(related.pop("numbering", None)), marks)
        yield from reader.parts(document.element)
        if notes := [part for group in related.values() for part in reader.parts(group) if part.text]:
            yield from [Part("Notes", "heading", 1), *notes]
        if next(document.element.iter(W + "altChunk"), None) is not None:
            yield Unread("it holds an inserted file, which is not read. Open it in Word and save it.")
        if document.element.xpath(_OLD_EQUATIONS):
            yield Unread("its Equation Editor objects are not read. Convert them to Office Math in Word.")


class _Reader:
    def __init__(self, styles: Styles, numbering: Numbering, note_marks: set[str]) -> None:
        self._styles, self._numbering, self._note_marks = styles, numbering, note_marks

    def parts(self, container: Any) -> Iterator[Part]:
        for one in container:
            if one.tag == W + "p":
                yield from self._paragraph(one)
            elif one.tag == W + "tbl":
                yield from self._table(one)
            elif _is_content(one):
                yield from self.parts(one)

    def _paragraph(self, element: Any) -> Iterator[Part]:
        boxes: list[Any] = []
        own = settings(properties := child(element, "pPr"))
        style = self._styles.inherited(own.get("pStyle"), "pPr") | own
        written = joined(self._runs(element, self._styles.inherited(own.get("pStyle"), "rPr"), boxes), self._note_marks)
        text, name = squeezed(written), style.get("name", "")
        is_deleted = not text and child(properties, "rPr", "del") is not None
        marker, depth = ("", 0) if is_deleted else self._numbering.advance(style)
        level = number(own["outlineLvl"], 9) + 1 if "outlineLvl" in own else number(style.get("level"), _BODY_TEXT)
        # Many people make a heading with the bold button.
        if level < _BODY_TEXT or (marker != "-" and self._is_bold(element) and is_title(text)):
            yield Part(text.replace("\n", " "), "heading", level, marker=marker)
        elif _CODE_STYLE.fullmatch(name):
            yield Part(written.rstrip(), "code")
        elif not re.match(r"(?i)toc \d", name):
            nested = re.fullmatch(r"List (?:Bullet|Number) (\d)", name)
            yield paragraph(text, marker, max(depth, int(nested[1]) - 1) if nested else depth)
        for box in boxes:
            yield from self.parts(box)

    def _runs(self, element: Any, font: dict[str, str], boxes: list[Any]) -> Iterator[str]:
        if element.tag == W + "r":
            font = self._font(element, font)
            if any(is_on(font.get(name)) for name in ("vanish", "strike", "dstrike")):
                return
        for one in element:
            tag = one.tag
            if tag == W + "t":
                yield _script(font)(in_font(one.text or "", font.get("rFonts")))
            elif tag == W + "fldChar" and one.get(W + "fldCharType") == "begin" and (drawn := _drawn_field(element)):
                yield drawn
            elif tag == W + "sym":
                yield in_font(chr(int(one.get(W + "char", "20"), 16)), one.get(W + "font"))
            elif tag in _CHARACTERS:
                yield " " if one.get(W + "type") == "page" else _CHARACTERS[tag]
            elif tag in (OFFICE_MATH + "oMath", OFFICE_MATH + "oMathPara"):
                yield office_math_text(one)
            elif tag == W + "ffData":
                yield _choice(one)
            elif tag == W + "txbxContent":
                boxes.append(one)
            elif _is_content(one):
                yield from self._runs(one, font, boxes)

    def _font(self, run: Any, around: dict[str, str]) -> dict[str, str]:
        own = settings(child(run, "rPr"))
        return around | self._styles.inherited(own.get("rStyle"), "rPr") | own if own else around

    def _is_bold(self, element: Any) -> bool:
        for one in element.iter(W + "p"):
            around = self._styles.inherited(value(one, "pPr", "pStyle"), "rPr")
            for run in one.iter(W + "r"):
                if not is_on(self._font(run, around).get("b")) and (run.findtext(W + "t") or "").strip():
                    return False
        return True

    def _table(self, table: Any) -> Iterator[Part]:
        if _holds_table(table) and is_layout([list(map(_outline, _own(row, "tc"))) for row in _own(table, "tr")]):
            yield from self.parts(table)
        else:
            yield from table_parts(bold_as_header(self._rows(table)))

    def _rows(self, table: Any) -> Iterator[list[Cell]]:
        above: dict[int, Cell] = {}
        for place, row in enumerate(_own(table, "tr")):
            if child(row, "trPr", "del") is not None:
                continue
            is_header = is_on(value(row, "trPr", "tblHeader"))
            is_header |= not place and self._styles.stresses_first_row(table)
            column = number(value(row, "trPr", "gridBefore"), 0)
            cells = {0: Cell("", columns=column)} if column else {}
            has_own_text = False
            for cell in _own(row, "tc"):
                text, is_label = cell_text(self.parts(cell)), is_header or self._is_bold(cell)
                if value(cell, "tcPr", "vMerge") in ("", "continue") and column in above:
                    text, is_label = above[column].text[:LONGEST_LABEL].rstrip(), is_header or above[column].is_header
                else:
                    has_own_text |= bool(text)
                cells[column] = Cell(text, is_label, max(1, number(value(cell, "tcPr", "gridSpan"), 1)))
                column += cells[column].columns
            above = cells
            if has_own_text:
                yield list(cells.values())


def _own(element: Any, name: str) -> Iterator[Any]:
    """A table's rows or a row's cells, which a content control may wrap, and not those of an inner table."""
    for one in element:
        yield from [one] if one.tag == W + name else _own(one, name)


def _holds_table(element: Any) -> bool:
    return next(element.iterdescendants(W + "tbl"), None) is not None


def _outline(cell: Any) -> str | None:
    return None if _holds_table(cell) else "".join(one.text or "" for one in cell.iter(W + "t"))


def _is_content(element: Any) -> bool:
    is_prompt = element.tag == W + "sdt" and is_on(value(element, "sdtPr", "showingPlcHdr"))
    return element.tag not in _NOT_TEXT and not is_prompt


def _script(font: dict[str, str]) -> type[str]:
    """A run may also be moved by a distance. If its size is not set too, it is only being lined up."""
    if "position" in font and "sz" in font and number(font["position"].lstrip("-"), 0) >= _LEAST_SHIFT:
        return SCRIPTS["subscript" if font["position"][0] == "-" else "superscript"]
    return SCRIPTS.get(font.get("vertAlign", ""), str)


def _drawn_field(start: Any) -> str:
    """A fraction or a symbol that Word draws from a field's code, and for which it saves no result."""
    code = ""
    for run in start.itersiblings(W + "r"):
        if (end := child(run, "fldChar")) is not None:
            if end.get(W + "fldCharType") != "end":
                break
            if halves := _FRACTION_FIELD.fullmatch(code):
                return fraction(halves[1], halves[2])
            return in_font(chr(int(sign[1])), sign[2]) if (sign := _SYMBOL_FIELD.match(code)) else ""
        code += run.findtext(W + "instrText") or ""
    return ""


def _choice(field: Any) -> str:
    """What a form's check box or drop-down list shows."""
    if (box := child(field, "checkBox")) is not None:
        checked = value(box, "checked")
        return BOXES[is_on(value(box, "default") if checked is None else checked)]
    entries = [entry.get(W + "val", "") for entry in field.iter(W + "listEntry")]
    chosen = number(value(field, "ddList", "result") or value(field, "ddList", "default"), 0)
    return "".join(entries[chosen : chosen + 1])
