"""Read `.ods` workbooks, each sheet as one table."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from ..document import Contents, Part
from ..number_formats import format_value
from ..sheets import cell_name, sheet_part, text_box_parts, uncalculated_warning
from .grid import GridReader, count
from .number_styles import number_format
from .package import DRAW, OFFICE, TABLE, Package
from .paragraphs import PARAGRAPHS, Paragraphs, is_struck

_KIND_IN_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"


def read_ods(path: Path) -> Contents:
    package = Package(path)
    paragraphs, grids = Paragraphs(package), GridReader()
    parts: list[Part] = []
    uncalculated: list[str] = []
    for table in package.body.iterchildren(f"{TABLE}table"):
        sheet = _Sheet(table, package, paragraphs)
        grid = grids.read(table, sheet.cell_text, "")
        parts.append(sheet_part(sheet.title, grid.rows, grid.spans))
        parts += text_box_parts(sheet.title, sheet.drawn_texts())
        uncalculated += sheet.uncalculated
    return Contents(parts, uncalculated_warning(uncalculated))


class _Sheet:
    def __init__(self, table: Any, package: Package, paragraphs: Paragraphs) -> None:
        self._table, self._paragraphs = table, paragraphs
        self._number_format = cache(partial(number_format, package))
        self.title = table.get(f"{TABLE}name", "")
        self.uncalculated: list[str] = []
        columns = [*table.iter(f"{TABLE}table-column")]
        self._column_ends = [*accumulate(count(column, "columns-repeated") for column in columns)]
        self._column_styles = [*(c.get(f"{TABLE}default-cell-style-name") for c in columns), None]

    def cell_text(self, cell: Any, row: int, column: int) -> str:
        lines = [*cell.iterchildren(*PARAGRAPHS)]
        if not lines and cell.get(f"{OFFICE}value-type") is None:
            if cell.get(f"{TABLE}formula"):
                self.uncalculated.append(cell_name(self.title, row, column))
            return ""
        style = (
            cell.get(f"{TABLE}style-name")
            or cell.getparent().get(f"{TABLE}default-cell-style-name")
            or self._column_styles[bisect_right(self._column_ends, column)]
        )
        look = self._paragraphs.look("table-cell", style)
        shown = " ".join(self._paragraphs.text(line, look)[0] for line in lines).strip()
        value = _stored_value(cell, shown, self._number_format(style))
        return shown if value is None else "" if is_struck(look) else value

    def drawn_texts(self) -> Iterator[str]:
        for drawing in self._table.iter(f"{DRAW}*"):
            yield self._paragraphs.control_text(drawing)
            for line in drawing.iterchildren(*PARAGRAPHS):
                yield self._paragraphs.text(line, {})[0]


def _stored_value(cell: Any, shown: str, code: str) -> str | None:
    """What a cell shows may be rounded, or a date in any order, so the value itself is written."""
    kind = cell.get(_KIND_IN_CALC) or cell.get(f"{OFFICE}value-type")
    with suppress(ValueError):
        if kind == "date":
            return format_value(datetime.fromisoformat(cell.get(f"{OFFICE}date-value", "")))
        if shown in ("TRUE", "FALSE") and kind == "float":
            return shown.title()
        if kind == "boolean":
            return format_value(cell.get(f"{OFFICE}boolean-value") == "true")
        if kind in ("float", "currency", "percentage"):
            # A cell that has no number style shows the sign of its kind.
            currency = "General [$" + cell.get(f"{OFFICE}currency", "") + "]"
            code = code or {"percentage": "0%", "currency": currency}.get(kind, "")
            return format_value(float(cell.get(f"{OFFICE}value", "")), code)
    return None if shown else cell.get(f"{OFFICE}string-value", cell.get(f"{OFFICE}time-value"))
