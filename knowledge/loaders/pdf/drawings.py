"""Find what a page draws besides text: rules, which divide cells or strike words, and pictures."""

from collections.abc import Iterable
from ctypes import c_float, c_int
from dataclasses import dataclass, field
from typing import Any

from pypdfium2 import PdfMatrix, PdfPage, raw

from .geometry import Box, Frame
from .native import objects_other_than_text
from .spans import Rule

_THICKEST_RULE, _SHORTEST_RULE, _WIDEST_JOINT = 3.0, 3.0, 1.5
_OFF_PAGE = 20
_DEEPEST_GROUP = 8
_MOST_SEGMENTS = 2000


@dataclass
class Drawings:
    horizontal: list[Rule] = field(default_factory=list)
    upright: list[Rule] = field(default_factory=list)
    picture_area: float = 0.0
    shapes: int = 0  # Text that was converted to outlines is drawn as very many shapes.


def find_drawings(page: PdfPage, frame: Frame) -> Drawings:
    found = Drawings()
    _collect(objects_other_than_text(page.raw), None, frame, found, depth=0)
    found.horizontal, found.upright = _connected(found.horizontal), _connected(found.upright)
    # A line that runs far off the page is cut to something else, such as an underline's end.
    found.upright = [
        r for r in found.upright if -_OFF_PAGE < r.start < r.end < frame.height + _OFF_PAGE
    ]
    return found


def _collect(
    objects: Iterable[Any], matrix: PdfMatrix | None, frame: Frame, found: Drawings, depth: int
) -> None:
    edges = [c_float() for _ in range(4)]
    fill, is_stroked = c_int(), c_int()
    for drawn in objects:
        kind = raw.FPDFPageObj_GetType(drawn)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_GROUP:
            count = raw.FPDFFormObj_CountObjects(drawn)
            inner = (raw.FPDFFormObj_GetObject(drawn, at) for at in range(count))
            _collect(inner, _matrix_of(drawn, matrix), frame, found, depth + 1)
        elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            raw.FPDFPageObj_GetBounds(drawn, *edges)
            bounds: Any = [edge.value for edge in edges]
            left, top, right, bottom = frame.box(*(matrix.on_rect(*bounds) if matrix else bounds))
            if _add_rule((left, top, right, bottom), found):
                continue
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                found.picture_area += (right - left) * (bottom - top)
                continue
            found.shapes += 1
            if raw.FPDFPath_GetDrawMode(drawn, fill, is_stroked) and is_stroked.value:
                _add_outline(drawn, _matrix_of(drawn, matrix), frame, found)


def _matrix_of(drawn: Any, outer: PdfMatrix | None) -> PdfMatrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(drawn, own)
    return PdfMatrix.from_raw(own).multiply(outer or PdfMatrix())


def _add_rule(box: Box, found: Drawings) -> bool:
    """Record a thin box as a rule, and return whether it was thin."""
    left, top, right, bottom = box
    width, height = right - left, bottom - top
    if height <= _THICKEST_RULE and width >= height:
        found.horizontal.append(Rule(round(top + bottom) / 2, left, right))
    elif width <= _THICKEST_RULE:
        found.upright.append(Rule(round(left + right) / 2, top, bottom))
    return min(width, height) <= _THICKEST_RULE


def _add_outline(path: Any, matrix: PdfMatrix, frame: Frame, found: Drawings) -> None:
    """Record the straight sides of a box, or the lines of a grid that is drawn as one path."""
    x, y = c_float(), c_float()
    last = None
    for at in range(min(raw.FPDFPath_CountSegments(path), _MOST_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point = frame.point(*matrix.on_point(x.value, y.value))
        if last and raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
            (left, right), (top, bottom) = (sorted(pair) for pair in zip(last, point, strict=True))
            _add_rule((left, top, right, bottom), found)
        last = point


def _connected(pieces: list[Rule]) -> list[Rule]:
    """Join the pieces of each line, which is often drawn one cell at a time."""
    rules: list[Rule] = []
    for piece in sorted(pieces):
        if rules and rules[-1].at == piece.at and piece.start - rules[-1].end <= _WIDEST_JOINT:
            rules[-1] = Rule(piece.at, rules[-1].start, max(piece.end, rules[-1].end))
        else:
            rules.append(piece)
    return [rule for rule in rules if rule.end - rule.start >= _SHORTEST_RULE]
