"""OpenDocument text, as LibreOffice Writer saves it."""

import re
from collections.abc import Iterator
from itertools import repeat
from typing import Any
from zipfile import ZipFile

from ...errors import InputError
from .archives import number, opened, parsed
from .blocks import Part
from .equations import mathml_text
from .inline import Lowered, Raised, in_font, joined, opening_marks, squeezed
from .lists import bullet, numeral, paragraph
from .table_headers import Cell
from .tables import MAX_COLUMNS, bold_as_header, cell_text, check_size, is_layout, table_parts
from .titles import is_title

_TEXT, _TABLE, _STYLE, _DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "table", "style", "drawing")
)
_NOT_TEXT = {
    *("annotation", "tracked-changes", "table-of-content", "alphabetical-index", "illustration-index", "table-index"),
    *("title", "desc", "image", "forms", "number", "note-citation", "ruby-text", "hidden-text", "script"),
}
_LEVELS = 10

_Settings = dict[str, str]


def odt_parts(content: bytes) -> Iterator[Part]:
    with opened(content, ".odt") as archive:
        names = archive.namelist()
        if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise InputError("it is locked with a password. Save a copy without one.")
        document = parsed(archive.read("content.xml"))
        reader = _Reader(archive, [*(parsed(archive.read(name)) for name in {"styles.xml"} & {*names}), document])
        yield from reader.parts(document.find("{*}body"))
        if notes := [part for note in reader.notes for part in reader.parts(note) if part.text]:
            yield from [Part("Notes", "heading", 1), *notes]


def _name(name: Any) -> str:
    return name.rpartition("}")[2] if isinstance(name, str) else ""


def _attributes(element: Any) -> _Settings:
    return {_name(name): value for name, value in element.attrib.items()}


class _Reader:
    def __init__(self, archive: ZipFile, roots: list[Any]) -> None:
        self.notes: list[Any] = []
        self._archive, self._formulas = archive, dict[str, str]()
        self._styles: dict[str, _Settings] = {}
        self._levels: dict[tuple[str, int], _Settings] = {}  # of each list style. The headings' is named "".
        self._counts: dict[str, dict[int, int]] = {"": {}}  # by a list's id, and the last list's by its style
        self._fonts: _Settings = {}
        for root in roots:
            for font in root.iter(_STYLE + "font-face"):
                self._fonts[font.get(_STYLE + "name")] = _attributes(font).get("font-family", "").strip("'")
            for style in root.iter(_STYLE + "style"):
                self._styles[style.get(_STYLE + "name")] = self._own_settings(style)
            for style in root.iter(_TEXT + "list-style", _TEXT + "outline-style"):
                name = style.get(_STYLE + "name") if style.tag == _TEXT + "list-style" else ""
                for level in style:
                    self._levels[name, number(level.get(_TEXT + "level"), 1) - 1] = self._own_settings(level)
        self._note_marks = set[str]()
        if any(style.get("text-position", "0")[0] != "0" for style in self._styles.values()):
            paragraphs = (self._runs(one, self._settings(one), []) for one in roots[-1].iter(_TEXT + "p"))
            self._note_marks = opening_marks((text for text, _ in runs) for runs in paragraphs)

    def parts(self, container: Any) -> Iterator[Part]:
        for child in container:
            if child.tag in (_TEXT + "p", _TEXT + "h"):
                yield from self._paragraph(child)
            elif child.tag == _TEXT + "list":
                yield from self._list(child, "", self._list_counts(child), 0)
            elif child.tag == _TABLE + "table" and not _is_layout(child):
                yield from table_parts(bold_as_header(self._rows(child)))
            elif _name(child.tag) not in _NOT_TEXT and child.get(_TEXT + "display") != "none":
                yield from self.parts(child)

    def _own_settings(self, style: Any) -> _Settings:
        found = _attributes(style)
        for properties in style.iterchildren(_STYLE + "text-properties"):
            found |= _attributes(properties)
        if font := self._fonts.get(found.get("font-name", "")) or found.get("font-family"):
            found["font"] = font.strip("'")
        return found

    def _settings(self, element: Any) -> _Settings:
        found: _Settings = {}
        name = element.get(_TEXT + "style-name")
        for _ in range(_LEVELS):
            if name not in self._styles:
                break
            found = self._styles[name] | found | ({"role": name} if name in ("Title", "Preformatted_20_Text") else {})
            name = self._styles[name].get("parent-style-name")
        return found

    def _paragraph(self, element: Any, marker: str | None = None, depth: int = 0) -> Iterator[Part]:
        boxes: list[Any] = []
        style = self._settings(element)
        written = joined((text for text, _ in self._runs(element, style, boxes)), self._note_marks)
        text = squeezed(written)
        if element.tag == _TEXT + "h":
            level = min(max(number(element.get(_TEXT + "outline-level"), 1), 1), _LEVELS)
            if (
                marker is None
                and element.get(_TEXT + "is-list-header") != "true"
                and style.get("list-style-name") != ""
            ):
                marker = self._marker("", self._counts[""], level - 1, None)
            yield Part(text.replace("\n", " "), "heading", level, marker=marker or "")
        elif style.get("role") == "Title":
            yield Part(text.replace("\n", " "), "heading", 0)
        elif "role" in style:
            yield Part(written.rstrip(), "code")
        elif marker != "-" and self._is_bold(element) and is_title(text):
            yield Part(text, "heading", _LEVELS + 1, marker=marker or "")
        else:
            yield paragraph(text, marker or "", depth)
        self.notes += (box for box in boxes if box.tag == _TEXT + "note")
        yield from self.parts(box for box in boxes if box.tag != _TEXT + "note")

    def _runs(self, element: Any, style: _Settings, boxes: list[Any]) -> Iterator[tuple[str, _Settings]]:
        yield _run(element.text, style), style
        for child in element:
            name = _name(child.tag)
            if name in ("s", "tab", "line-break"):
                spaces = min(number(child.get(_TEXT + "c"), 1), 100)
                yield "\n" if name == "line-break" else " " * spaces, style
            elif child.tag == _DRAW + "object":
                yield self._formula(child), style
            elif name in ("note", "text-box", "p", "h", "list"):
                boxes.append(child)
            elif name not in _NOT_TEXT or child.tag == _TEXT + "title":
                yield from self._runs(child, style | self._settings(child), boxes)
            yield _run(child.tail, style), style

    def _formula(self, element: Any) -> str:
        """An equation is a document of its own within the archive."""
        name = _attributes(element).get("href", "").removeprefix("./").rstrip("/") + "/content.xml"
        if name not in self._formulas:
            root = parsed(self._archive.read(name)) if name in self._archive.NameToInfo else element
            self._formulas[name] = mathml_text(root) if _name(root.tag) == "math" else ""
        return self._formulas[name]

    def _is_bold(self, element: Any) -> bool:
        paragraphs = element.iter(_TEXT + "p", _TEXT + "h")
        runs = (run for one in paragraphs for run in self._runs(one, self._settings(one), []))
        return all(style.get("font-weight") in ("bold", "700") for text, style in runs if text.strip())

    def _list_counts(self, element: Any) -> dict[int, int]:
        settings = _attributes(element)
        style = f"style {settings.get('style-name')}"
        earlier = settings.get("continue-list", style if settings.get("continue-numbering") == "true" else None)
        counts = self._counts.get(earlier, {}) if earlier else {}
        self._counts[style] = self._counts[settings.get("id", style)] = counts
        return counts

    def _list(self, element: Any, style: str, counts: dict[int, int], depth: int) -> Iterator[Part]:
        style = element.get(_TEXT + "style-name", style)
        for item in element:
            for place, child in enumerate(one for one in item if _name(one.tag) not in ("soft-page-break", "number")):
                if child.tag == _TEXT + "list":
                    yield from self._list(child, style, counts, min(depth + 1, _LEVELS - 1))
                elif place or item.tag == _TEXT + "list-header":
                    yield from self._paragraph(child, "", depth + 1)
                else:
                    own = style or self._settings(child).get("list-style-name", "-")
                    marker = self._marker(own, counts, depth, item.get(_TEXT + "start-value"))
                    yield from self._paragraph(child, marker, depth)

    def _marker(self, style: str, counts: dict[int, int], depth: int, start: str | None) -> str:
        levels = [self._levels.get((style, at), {}) for at in range(depth + 1)]
        counts[depth] = number(start, counts.get(depth, number(levels[-1].get("start-value"), 1) - 1) + 1)
        for at in range(_LEVELS):
            if at < depth:
                counts.setdefault(at, number(levels[at].get("start-value"), 1))
            elif at > depth:
                counts.pop(at, None)
        level = levels[-1]
        if "num-format" not in level:
            return bullet(in_font(level.get("bullet-char", ""), level.get("font"))) if style else ""
        shown = range(max(depth + 1 - number(level.get("display-levels"), 1), 0), depth + 1)
        numerals = ".".join(
            numeral(counts[at], levels[at]["num-format"]) for at in shown if levels[at].get("num-format")
        )
        return f"{level.get('num-prefix', '')}{numerals}{level.get('num-suffix', '')}".strip() if numerals else ""

    def _rows(self, table: Any) -> Iterator[list[Cell]]:
        for row in _own_rows(table):
            is_header, cells = row.getparent().tag == _TABLE + "table-header-rows", list[Cell]()
            for cell in row.iterchildren(_TABLE + "table-cell"):
                columns, rows, times = (
                    max(number(cell.get(f"{_TABLE}number-{name}"), 1), 1)
                    for name in ("columns-spanned", "rows-spanned", "columns-repeated")
                )
                text, is_label = cell_text(self.parts(cell)), is_header or self._is_bold(cell)
                cells += [Cell(text, is_label, columns, rows)] * min(times, MAX_COLUMNS + 1)
                check_size(len(cells), 0)
            times = number(row.get(_TABLE + "number-rows-repeated"), 1) if any(cell.text for cell in cells) else 1
            check_size(0, times * len(cells))
            yield from repeat(cells, times)


def _own_rows(table: Any) -> Iterator[Any]:
    """Not those of an inner table."""
    for one in table:
        yield from [one] if one.tag == _TABLE + "table-row" else _own_rows(one)


def _is_layout(table: Any) -> bool:
    def outline(cell: Any) -> str | None:
        return "".join(cell.itertext()).strip() if cell.find(f".//{table.tag}") is None else None

    rows = (list(map(outline, row.iterchildren(_TABLE + "table-cell"))) for row in _own_rows(table))
    return table.find(f".//{table.tag}") is not None and is_layout(list(rows))


def _run(text: str | None, style: _Settings) -> str:
    if not text or style.get("text-line-through-style", "none") != "none" or style.get("display") == "none":
        return ""
    text, position = in_font(re.sub(r"[ \t\r\n]+", " ", text), style.get("font")), style.get("text-position", "0")
    return Lowered(text) if position.startswith(("sub", "-")) else text if position[0] == "0" else Raised(text)
