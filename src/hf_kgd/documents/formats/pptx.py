"""PowerPoint decks, through python-pptx. Each slide is a page, under its title."""

import re
from collections.abc import Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape
from xlfmt import format_value

from .archives import number, opened, parsed, transitional
from .blocks import Part, Unread, one_line
from .equations import OFFICE_MATH, office_math_text
from .inline import Lowered, Raised, in_font, joined, opening_marks, squeezed
from .lists import bullet, numeral, paragraph
from .table_headers import Cell
from .tables import cell_text, check_size, table_parts
from .titles import is_title

_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_CHOICE = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Choice"
_DIAGRAM = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}relIds"
_DIAGRAM_DATA = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}dm"
_RUNNING = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.SLIDE_NUMBER)
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_ENDINGS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def pptx_parts(content: bytes) -> Iterator[Part | Unread]:
    hidden, seen = [], set()
    with opened(content, ".pptx") as archive:
        for page, slide in enumerate(pptx.Presentation(transitional(archive)).slides, 1):
            if slide.element.get("show") in ("0", "false"):
                hidden.append(str(page))
            elif slide.part not in seen:
                seen.add(slide.part)
                yield from (part._replace(pages=((0, page),)) for part in _slide(slide, page))
    if hidden:
        yield Unread(f"hidden slides are not read: {', '.join(hidden)}. Unhide them if they should be.")


def _slide(slide: Any, page: int) -> Iterator[Part]:
    title = slide.shapes.title
    marks = opening_marks(map(_run, one) for one in slide.element.iter(_A + "p"))
    heading = "" if title is None else one_line(" ".join(part.text for part in _paragraphs(title.element, marks)))
    parts = list(_shapes([shape for shape in slide.shapes if shape != title], marks))
    for choice in slide.element.iterfind(f"*/*/*/{_CHOICE}"):  # Shapes with equations, which python-pptx skips.
        parts += _paragraphs(choice, marks)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
        parts += _paragraphs(notes.element, marks)
    if heading or any(part.text for part in parts):
        yield Part(heading or f"Slide {page}", "heading")
    # Many titles state the slide's point, and a heading cannot be an answer.
    if len(heading.split()) > 3 and not is_title(heading.rstrip(":")) and any(part.text for part in parts):
        yield Part(heading)
    yield from parts


def _shapes(shapes: list[Any], marks: set[str]) -> Iterator[Part]:
    """From the top down. The file lists them from the back to the front."""
    for shape in sorted(shapes, key=lambda shape: (round((shape.top or 0) / 200_000), shape.left or 0)):
        kind = shape.placeholder_format.type if shape.is_placeholder else None
        if kind in _RUNNING or shape.element.xpath("*/p:cNvPr[@hidden='1' or @hidden='true']"):
            continue
        if isinstance(shape, GroupShape):
            yield from _shapes(list(shape.shapes), marks)
        elif getattr(shape, "has_table", False):
            yield from table_parts(_rows(shape.table, marks))
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart, marks)
        elif (diagram := shape.element.find(f".//{_DIAGRAM}")) is not None:
            yield from _paragraphs(
                parsed(shape.part.related_part(diagram.get(_DIAGRAM_DATA)).blob), marks, has_bullets=True
            )
        else:
            yield from _paragraphs(
                shape.element, marks, has_bullets=kind in (PP_PLACEHOLDER.OBJECT, PP_PLACEHOLDER.BODY)
            )


def _paragraphs(shape: Any, marks: set[str], has_bullets: bool = False) -> Iterator[Part]:
    """`marks` are those with which the slide's typed notes open."""
    counts: dict[int, int] = {}
    for element in shape.iter(_A + "p"):
        if not (text := squeezed(joined(map(_run, element), marks))):
            continue
        settings = {one.tag[len(_A) :]: one for one in element.iterfind(f"{_A}pPr/*")}
        depth = min(max((number(one.get("lvl"), 0) for one in element.iterfind(_A + "pPr")), default=0), 8)
        counts = {at: count for at, count in counts.items() if at < depth + ("buAutoNum" in settings)}
        marker = "-" * (has_bullets and "buNone" not in settings)
        if (automatic := settings.get("buAutoNum")) is not None:
            counts[depth], style = counts.get(depth, number(automatic.get("startAt"), 1) - 1) + 1, automatic.get("type")
            pattern = next((pattern for ending, pattern in _ENDINGS.items() if style.endswith(ending)), "{}.")
            marker = pattern.format(numeral(counts[depth], _NUMERALS.get(style[:7], "1")))
        elif "buChar" in settings:
            font = settings["buFont"].get("typeface") if "buFont" in settings else None
            marker = bullet(in_font(settings["buChar"].get("char", ""), font))
        yield paragraph(text, marker, depth)


def _run(element: Any) -> str:
    if element.tag == _A + "br":
        return "\n"
    if element.find(f".//{OFFICE_MATH}oMath") is not None:
        return office_math_text(element)
    text = element.findtext(_A + "t") or ""
    if (settings := element.find(_A + "rPr")) is None:
        return text
    if settings.get("strike", "noStrike") != "noStrike":
        return ""
    for font in settings.iterchildren(_A + "latin"):
        text = in_font(text, font.get("typeface"))
    for font in settings.iterchildren(_A + "sym"):  # It draws only the private codes.
        text = "".join(in_font(one, font.get("typeface")) if "\uf000" <= one <= "\uf0ff" else one for one in text)
    shift = float(settings.get("baseline", "0").rstrip("%"))
    return Raised(text) if shift > 0 else Lowered(text) if shift < 0 else text


def _rows(table: Any, marks: set[str]) -> Iterator[list[Cell]]:
    for place, row in enumerate(table.rows):
        yield [
            Cell(
                cell_text(_paragraphs(cell._tc, marks)),
                (not place and table.first_row) or (not column and table.first_col),
                max(cell.span_width, 1),
                cell.span_height,
            )
            for column, cell in enumerate(row.cells)
            if not cell.is_spanned
        ]


def _chart(chart: Any, marks: set[str]) -> Iterator[Part]:
    """Its titles, and the numbers that it draws as a table."""
    yield from _paragraphs(chart.element, marks)
    for plot in chart.element.xpath("c:chart/c:plotArea/*[c:ser/c:cat]"):
        series = plot.findall("{*}ser")
        labels = _points(series[0].find("{*}cat"))
        columns = [_points(one.find("{*}val")) for one in series]
        check_size(len(columns), len(columns) * len(labels))
        names = [Cell(one_line(one.findtext("{*}tx//{*}v") or "Value"), is_header=True) for one in series]
        rows = ([Cell(label), *(Cell(column.get(at, "")) for column in columns)] for at, label in labels.items())
        yield from table_parts([[Cell(""), *names], *rows])


def _points(values: Any) -> dict[str, str]:
    if values is None:
        return {}
    code, points = values.findtext(".//{*}formatCode"), dict[str, str]()
    for point in values.iter("{*}pt"):
        text = one_line(point.findtext("{*}v") or "")
        is_number = code and re.fullmatch(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,2})?", text)
        points.setdefault(point.get("idx"), one_line(format_value(float(text), code)) if is_number else text)
    return points
