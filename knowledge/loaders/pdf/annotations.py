"""Read what people add on top of a page: values in forms, typed notes, and strokes through text."""

from collections.abc import Callable, Iterator
from ctypes import POINTER, c_ushort, cast, create_string_buffer
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pypdfium2 import PdfPage, raw

from .geometry import Box, Frame
from .spans import Row, Rule, Span

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED, _EMPTY = "☑", "☐"
_TYPE_SIZE = 10.0


@dataclass
class Annotations:
    values: list[tuple[str, Box]] = field(default_factory=list)
    strokes: list[Rule] = field(default_factory=list)


def find_annotations(page: PdfPage, frame: Frame) -> Annotations:
    found = Annotations()
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        kind, rect = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
        if raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            pass
        elif kind == raw.FPDF_ANNOT_STRIKEOUT:
            found.strokes += _strokes(annotation, frame)
        elif text := " ".join(_value(page, annotation, kind).split()):
            raw.FPDFAnnot_GetRect(annotation, rect)
            low, high = sorted((rect.bottom, rect.top))
            found.values.append((text, frame.box(rect.left, low, rect.right, high)))
        raw.FPDFPage_CloseAnnot(annotation)
    return found


def with_values(rows: list[Row], values: list[tuple[str, Box]]) -> list[Row]:
    """Put each value in its place, joined to its label if one stands beside it."""
    for text, (left, top, right, bottom) in sorted(values, key=lambda value: value[1]):
        level = [row for row in rows if top <= row.baseline - row.size / 3 <= bottom]
        if not level:
            rows = [*rows, Row([Span(text, left, right, (top + bottom) / 2 + 3, _TYPE_SIZE)])]
            continue
        row = level[0]
        before = [span for span in row.spans if span.left < left]
        after = row.spans[len(before) :]
        if text in (_TICKED, _EMPTY) and after and after[0].left - right < 2 * row.size:
            after[0].text, after[0].left = f"{text} {after[0].text}", left
        elif before and before[-1].text.rstrip("_ ").endswith((":", "：")):
            before[-1].text, before[-1].right = f"{before[-1].text.rstrip('_ ')} {text}", right
            before[-1].is_bold = False
        else:
            before.append(Span(text, left, right, row.baseline, row.size, row.spans[0].order))
        rows = [Row(before + after) if other is row else other for other in rows]
    return sorted(rows, key=lambda row: row.baseline)


def _value(page: PdfPage, annotation: Any, kind: int) -> str:
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    if kind != raw.FPDF_ANNOT_WIDGET or not page.formenv:
        return ""
    if raw.FPDFAnnot_GetFormFieldType(page.formenv, annotation) in _BOXES:
        return _TICKED if raw.FPDFAnnot_IsChecked(page.formenv, annotation) else _EMPTY
    if raw.FPDFAnnot_GetFormFieldFlags(page.formenv, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    # A list stores a code for the option that it shows.
    options = range(raw.FPDFAnnot_GetOptionCount(page.formenv, annotation))
    chosen = [at for at in options if raw.FPDFAnnot_IsOptionSelected(page.formenv, annotation, at)]
    labels = [
        _string(partial(raw.FPDFAnnot_GetOptionLabel, page.formenv, annotation, at))
        for at in chosen
    ]
    value = _string(partial(raw.FPDFAnnot_GetFormFieldValue, page.formenv, annotation))
    return ", ".join(labels) or value


def _string(read_into: Callable[[Any, int], int]) -> str:
    buffer = create_string_buffer(read_into(None, 0))
    read_into(cast(buffer, POINTER(c_ushort)), len(buffer))
    return buffer.raw.decode("utf-16-le", errors="replace").rstrip("\0")


def _strokes(annotation: Any, frame: Frame) -> Iterator[Rule]:
    quad = raw.FS_QUADPOINTSF()
    for at in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, at, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        left, top, right, bottom = frame.box(min(xs), min(ys), max(xs), max(ys))
        yield Rule((top + bottom) / 2, left, right)
