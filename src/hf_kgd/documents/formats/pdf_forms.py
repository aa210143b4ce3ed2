"""A PDF's annotations: the values of a form, each joined to its label, and the lines that strike text out."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from ...errors import InputError
from .inline import BOXES
from .pdf_drawings import Drawings
from .pdf_lines import Line, Word

MAX_ANNOTATIONS = 2000  # on a page

_HIDDEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_BOX_TYPES = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_LIST_TYPES = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_PASSWORD = 1 << 13


class Field(NamedTuple):
    """`top` and `bottom` count down the page, as `Line.y` does."""

    value: str
    name: str
    is_box: bool
    left: float
    right: float
    top: float
    bottom: float


def read_annotations(page: pypdfium2.PdfPage, drawings: Drawings) -> list[Field]:
    """The fields. Marks that strike text out go into `drawings`."""
    if (count := pdfium.FPDFPage_GetAnnotCount(page.raw)) > MAX_ANNOTATIONS:
        raise InputError(f"a page has more than {MAX_ANNOTATIONS:,} fields and notes, which is the limit. Flatten it.")
    fields = []
    for number in range(count):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, number)
        kind = None if pdfium.FPDFAnnot_GetFlags(annotation) & _HIDDEN else pdfium.FPDFAnnot_GetSubtype(annotation)
        if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
            for quad in _quads(annotation):
                across, up = (quad.x1, quad.x2, quad.x3), (quad.y1, quad.y2, quad.y3)
                drawings.add_rule(min(across), max(across), min(up) + 0.45 * (max(up) - min(up)))
        elif kind == pdfium.FPDF_ANNOT_FREETEXT:  # Forms without fields are filled in with these.
            fields.append(_field(annotation, _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")))
        elif kind == pdfium.FPDF_ANNOT_WIDGET and page.pdf.formenv:
            fields += _widget(page.pdf.formenv.raw, annotation)
        pdfium.FPDFPage_CloseAnnot(annotation)
    return fields


def with_fields(lines: list[Line], fields: list[Field], page: int) -> list[Line]:
    """A label stands to the left of its field or above it, and to the right of a box to tick."""
    beside: dict[Line, list[Field]] = {}
    alone = []
    for field in fields:
        level = [line for line in lines if field.top < line.y - 0.3 * line.size < field.bottom]
        ahead = [line for line in level if field.is_box and line.right > field.right > line.left - 3 * line.size]
        if near := ahead or [line for line in level if line.left < field.left]:
            beside.setdefault(max(near, key=lambda line: line.left), []).append(field)
        elif field.value:
            alone.append(field)
    read = {line: list(_parted(line, beside[line])) if line in beside else [line] for line in lines}
    for field in sorted(alone, key=lambda field: (field.top, field.left)):
        above = [
            line for line in lines if line.y < field.bottom and line.left < field.right and line.right > field.left
        ]
        last = max(above or lines, key=lambda line: line.y, default=None)
        value = Line([Word(field.value, field.left, field.right)], field.bottom, last.size if last else 10, False, page)
        if above and last and field.top - last.y < 2.5 * last.size and last not in beside:
            label = [word for word in last.words if field.left - last.size < word.left < field.right] or last.words
            rest = [replace(one, words=kept) for one in read[last][:1] if (kept := _without(one, label))]
            read[last] = [*rest, *(one for one in read[last] if one.is_field), _labelled(last, label, field)]
        else:
            name = [Word(field.name, field.left, field.left)] if field.name else []
            read.setdefault(last or value, []).append(_labelled(value, name, field))
    result = [line for group in read.values() for line in group]
    # A form stores its labels apart from its text, so only their places give the order.
    return sorted(result, key=lambda line: round(line.y / 4)) if 3 * len(fields) > len(lines) else result


def _without(line: Line, words: list[Word]) -> list[Word]:
    return [] if line.is_field else [word for word in line.words if word not in words]


def _parted(line: Line, fields: list[Field]) -> Iterator[Line]:
    """A line for each field. Boxes stay on the line of their question."""
    words = [word for word in line.words if word.text.strip("_.…")]  # the blanks to write on
    boxes = [Word(field.value, field.left, field.right) for field in fields if field.is_box]
    words = sorted([*words, *boxes], key=lambda word: word.left)
    for field in sorted((field for field in fields if not field.is_box), key=lambda field: field.left):
        label = [word for word in words if word.left < field.left]
        words = words[len(label) :]
        if label or field.value:
            yield _labelled(line, label, field)
    if words:
        yield replace(line, words=words, is_field=True)


def _labelled(line: Line, label: list[Word], field: Field) -> Line:
    if field.value and label:
        last = label[-1].text.rstrip("_")
        label = [*label[:-1], label[-1]._replace(text=last if last.endswith((":", "?")) else f"{last}:")]
    value = [Word(field.value, field.left, field.right)] if field.value else []
    return replace(line, words=[*label, *value], is_field=True)


def _widget(form: Any, annotation: Any) -> Iterator[Field]:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _BOX_TYPES:
        value = BOXES[bool(pdfium.FPDFAnnot_IsChecked(form, annotation))]
    elif kind == pdfium.FPDF_FORMFIELD_TEXTFIELD and pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        value = ""
    elif kind == pdfium.FPDF_FORMFIELD_TEXTFIELD or kind in _LIST_TYPES:
        # A list shows the label of its choice, and stores a code.
        options = range(pdfium.FPDFAnnot_GetOptionCount(form, annotation) if kind in _LIST_TYPES else 0)
        chosen = (at for at in options if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, at))
        value = "; ".join(_string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, at) for at in chosen)
        value = value or _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)
    else:
        return
    name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    name = name or _string(pdfium.FPDFAnnot_GetFormFieldName, form, annotation).rpartition(".")[2]
    yield _field(annotation, value, name, kind in _BOX_TYPES)


def _field(annotation: Any, value: str, name: str = "", is_box: bool = False) -> Field:
    pdfium.FPDFAnnot_GetRect(annotation, box := pdfium.FS_RECTF())
    return Field(value, name, is_box, *sorted((box.left, box.right)), *sorted((-box.top, -box.bottom)))


def _quads(annotation: Any) -> Iterator[Any]:
    for number in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, number, quad := pdfium.FS_QUADPOINTSF())
        yield quad


def _string(function: Callable[..., int], *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())
