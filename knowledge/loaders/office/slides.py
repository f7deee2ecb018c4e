"""Read PowerPoint files, each slide in the order in which a person reads it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from pptx import Presentation

from ..document import Contents, Part
from ..packages import open_package, prefer_modern_markup
from ..tables import Merged, has_figure, table_text
from .drawings import DRAWING, text_in

_LONGEST_LABEL = 60


@dataclass(frozen=True)
class _Box:
    text: str
    left: float
    top: float
    width: float
    height: float


def read_pptx(path: Path) -> Contents:
    slides = enumerate(Presentation(open_package(path)).slides, 1)
    return Contents([Part(_slide_text(slide), f"slide {number}") for number, slide in slides])


def _slide_text(slide: Any) -> str:
    prefer_modern_markup(slide.element)
    title = slide.shapes.title
    heading = "" if title is None else " ".join(text_in(title.element).split())
    boxes = [*_boxes(shape for shape in slide.shapes if not heading or shape != title)]
    blocks = [f"# {heading}" if heading else "", *_in_reading_order(boxes)]
    notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
    return "\n\n".join(filter(None, [*blocks, "" if notes is None else text_in(notes.element)]))


def _boxes(shapes: Any) -> Iterator[_Box]:
    for shape in shapes:
        left, top, width, height = (
            n or 0 for n in (shape.left, shape.top, shape.width, shape.height)
        )
        if hasattr(shape, "shapes"):
            # A group's shapes have coordinates of their own, which the group moves and stretches.
            inner = shape.element.grpSpPr.get_or_add_xfrm()
            origin, size = inner.get_or_add_chOff(), inner.get_or_add_chExt()
            wide, tall = width / size.cx if size.cx else 1, height / size.cy if size.cy else 1
            for box in _boxes(shape.shapes):
                x, y = left + (box.left - origin.x) * wide, top + (box.top - origin.y) * tall
                yield _Box(box.text, x, y, box.width * wide, box.height * tall)
            continue
        text = _table(shape) if getattr(shape, "has_table", False) else text_in(shape.element)
        if text:
            yield _Box(text, left, top, width, height)


def _in_reading_order(boxes: list[_Box]) -> list[str]:
    """Read from the top down, except that boxes aligned in a grid keep their pairing."""
    rows = _split(boxes, "top", "height")
    if len(rows) < 2:
        columns = _split(boxes, "left", "width")
        if len(columns) < 2:
            return [box.text for box in sorted(boxes, key=lambda box: (box.top, box.left))]
        return [text for column in columns for text in _in_reading_order(column)]
    blocks: list[str] = []
    for count, alike in groupby(rows, len):
        grid = [sorted(row, key=lambda box: box.left) for row in alike]
        columns = _split([box for row in grid for box in row], "left", "width")
        if (
            count > 1
            and len(grid) > 1
            and [len(column) for column in columns] == [len(grid)] * count
        ):
            blocks += _read_grid([[box.text for box in row] for row in grid])
        else:
            blocks += [text for row in grid for text in _in_reading_order(row)]
    return blocks


def _split(boxes: list[_Box], start: str, size: str) -> list[list[_Box]]:
    """Cut at each gap along one axis. Boxes have padding, so a slight overlap is a gap too."""
    groups: list[list[_Box]] = []
    end = 0.0
    for box in sorted(boxes, key=lambda box: getattr(box, start)):
        first, length = getattr(box, start), getattr(box, size)
        if not groups or first + length * 0.2 >= end:
            groups.append([])
            end = first
        groups[-1].append(box)
        end = max(end, first + length * 0.8)
    return groups


def _read_grid(rows: list[list[str]]) -> list[str]:
    columns = list(zip(*rows, strict=True))
    if any(len(text) > _LONGEST_LABEL or "\n" in text for row in rows for text in row):
        return [text for column in columns for text in column]
    figures = [[has_figure(text) for text in row] for row in rows]
    if any(figures[0]) and not any(row[0] for row in figures):
        return [": ".join(row) for row in rows]
    # Each figure has its label above it or below it, in one or more rows of cards.
    if len(rows) % 2 == 0 and all(all(row) != all(figures[0]) for row in figures[1::2]):
        pairs = zip(rows[::2], rows[1::2], strict=True)
        return [": ".join(card) for pair in pairs for card in zip(*pair, strict=True)]
    if any(map(any, figures)):
        return [table_text(rows)]
    return [text for column in columns for text in column]


def _table(shape: Any) -> str:
    table = shape.table
    rows = shape.element.iter(f"{DRAWING}tr")
    grid = [[text_in(cell) for cell in row.findall(f"{DRAWING}tc")] for row in rows]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            if cell.is_merge_origin:
                merged = Merged(grid[top][left])
                for covered in grid[top : top + cell.span_height]:
                    covered[left : left + cell.span_width] = [merged] * cell.span_width
    return table_text(grid)
