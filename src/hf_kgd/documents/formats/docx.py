"""Word documents, through python-docx. Its paragraphs' own `text` lacks insertions, fields and boxes."""

import io
import re
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from ...errors import InputError, first_line
from .blocks import RAISED_NUMBER, STATEMENT, Part
from .tables import LONGEST_LABEL, Cell, cell_text, table_parts

MAX_UNPACKED_BYTES = 400_000_000
MAX_XML_BYTES = 100_000_000

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # repeats a text box
_NOT_TEXT = {_FALLBACK, *(_W + name for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"))}
_CHARACTERS = {_W + "tab": " ", _W + "ptab": " ", _W + "br": "\n", _W + "cr": "\n", _W + "noBreakHyphen": "-"}
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def docx_parts(content: bytes) -> Iterator[Part]:
    import docx.oxml

    if content.startswith(_COMPOUND_FILE):
        raise InputError("it is locked with a password, or is an old .doc. Save a copy as .docx with no password.")
    try:
        _check_size(ZipFile(io.BytesIO(content)))
        document = docx.Document(io.BytesIO(content))
        notes = [
            docx.oxml.parse_xml(relation.target_part.blob)
            for relation in document.part.rels.values()
            if relation.reltype.endswith(("/footnotes", "/endnotes"))
        ]
        body, reader = document.element.body, _Reader(document.styles.element)
    except InputError:
        raise
    except Exception as error:  # The zip, the package and the XML each fail in their own ways.
        raise InputError(f"it is damaged, or is not a .docx ({first_line(error)}). Save it again from Word.") from None
    yield from reader.parts([] if body is None else body)
    if below := [part for group in notes for part in reader.parts(group) if part.text]:
        yield from [Part("Notes", "heading", 1), *below]


def _check_size(archive: ZipFile) -> None:
    """`zipfile` unpacks no more than an entry declares."""
    entries = archive.infolist()
    xml = sum(entry.file_size for entry in entries if "/media/" not in entry.filename)
    for size, limit in (xml, MAX_XML_BYTES), (sum(entry.file_size for entry in entries), MAX_UNPACKED_BYTES):
        if size > limit:
            raise InputError(f"it unpacks to {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:.0f} MB. Split it.")


class _Reader:
    def __init__(self, styles: Any) -> None:
        by_id = {style.get(_W + "styleId"): style for style in styles.iterfind(_W + "style")}
        self._levels = {id_: _heading_level(style, by_id) for id_, style in by_id.items()}
        self._lists = {id_ for id_, style in by_id.items() if _value(style, "pPr", "numPr") is not None}
        self._contents = {id_ for id_, style in by_id.items() if re.match(r"(?i)toc \d", _value(style, "name") or "")}

    def parts(self, container: Any) -> Iterator[Part]:
        for child in container:
            if child.tag == _W + "p":
                yield from self._paragraph(child)
            elif child.tag == _W + "tbl":
                yield from self._table(child)
            elif child.tag not in _NOT_TEXT:
                yield from self.parts(child)

    def _paragraph(self, paragraph: Any) -> Iterator[Part]:
        boxes: list[Any] = []
        lines = (" ".join(line.split()) for line in "".join(_texts(paragraph, boxes)).split("\n"))
        text, style = "\n".join(filter(None, lines)), _value(paragraph, "pPr", "pStyle")
        level = _outline_level(paragraph)
        level = self._levels.get(style) if level is None else level
        if level is not None and level < 10:
            yield Part(text.replace("\n", " "), "heading", level)
        elif _could_be_heading(text) and _is_bold(paragraph):
            yield Part(text, "heading", 10)  # Many people make a heading with the bold button.
        elif style not in self._contents:
            yield Part(text, is_item=style in self._lists or _value(paragraph, "pPr", "numPr") is not None)
        for box in boxes:
            yield from self.parts(box)

    def _table(self, table: Any) -> Iterator[Part]:
        if next(table.iterdescendants(_W + "tbl"), None) is not None:  # The outer one lays out the page.
            yield from self.parts(table)
        else:
            yield from table_parts(self._rows(table))

    def _rows(self, table: Any) -> Iterator[list[Cell]]:
        above: dict[int, Cell] = {}
        for number, row in enumerate(table.iter(_W + "tr")):
            is_header = _is_on(row, "trPr", "tblHeader") or (not number and _is_bold(row))
            column = _number(_value(row, "trPr", "gridBefore"), 0)
            cells = {0: Cell("", columns=column)} if column else {}
            for cell in row.iter(_W + "tc"):
                text = cell_text(self.parts(cell))
                if _value(cell, "tcPr", "vMerge") in ("", "continue") and column in above:
                    text = above[column].text[:LONGEST_LABEL]
                cells[column] = Cell(text, is_header, max(1, _number(_value(cell, "tcPr", "gridSpan"), 1)))
                column += cells[column].columns
            above = cells
            yield list(cells.values())


def _texts(element: Any, boxes: list[Any]) -> Iterator[str]:
    for child in element:
        tag = child.tag
        if tag == _W + "t" or tag == _MATH_TEXT:
            yield child.text or ""
        elif tag in _CHARACTERS:
            yield " " if child.get(_W + "type") == "page" else _CHARACTERS[tag]
        elif tag == _W + "txbxContent":
            boxes.append(child)
        elif tag == _W + "rPr":
            if _is_on(child, "vanish"):
                return
            if _opens_raised_number(element):
                yield "^"
        elif tag not in _NOT_TEXT:
            yield from _texts(child, boxes)


def _opens_raised_number(run: Any) -> bool:
    """Word may cut one number into several runs."""
    if not (text := _raised_text(run)) or _raised_text(next(run.itersiblings(_W + "r", preceding=True), None)):
        return False
    return bool(RAISED_NUMBER.match(text + _raised_text(next(run.itersiblings(_W + "r"), None))))


def _raised_text(run: Any) -> str:
    is_raised = run is not None and _value(run, "rPr", "vertAlign") == "superscript"
    return run.findtext(_W + "t", "") if is_raised else ""


def _could_be_heading(text: str) -> bool:
    return len(text) < 80 and text[-1:].isalnum() and "\n" not in text and not STATEMENT.match(text)


def _heading_level(style: Any, by_id: dict[str, Any]) -> int | None:
    """A style's id is in the writer's language. Its name and outline level are not."""
    for _ in range(10):
        if style is None:
            break
        if named := re.fullmatch(r"(?i)title|heading (\d)", _value(style, "name") or ""):
            return int(named[1] or 0)
        if (level := _outline_level(style)) is not None:
            return level
        style = by_id.get(_value(style, "basedOn") or "")
    return None


def _outline_level(element: Any) -> int | None:
    """From 1 to 9, or 10 for body text."""
    value = _value(element, "pPr", "outlineLvl")
    return None if value is None else _number(value, 9) + 1


def _is_bold(element: Any) -> bool:
    return all(_is_on(run, "rPr", "b") for run in element.iter(_W + "r") if (run.findtext(_W + "t") or "").strip())


def _is_on(element: Any, *path: str) -> bool:
    return _value(element, *path) not in (None, "0", "false", "off")


def _value(element: Any, *path: str) -> str | None:
    """None if the element is missing, and "" if it has no value."""
    for name in path:
        if (element := next(element.iterchildren(_W + name), None)) is None:
            return None
    return element.get(_W + "val", "")


def _number(value: str | None, default: int) -> int:
    return int(value[:6]) if value and value.isdecimal() else default
