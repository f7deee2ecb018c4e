"""Read Excel workbooks, each sheet as one table."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]
from openpyxl.cell.rich_text import CellRichText
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries

from ..document import Contents, Part
from ..number_formats import format_value
from ..packages import COMPATIBILITY, open_package, parse_xml
from ..runs import Run, shown_text
from ..sheets import sheet_part, text_box_parts, uncalculated_warning
from ..tables import Span, limit_cells
from .drawings import text_in

# openpyxl's streaming mode reports neither of these, and its other mode holds every cell in memory.
_MERGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(
    rb'<c r="([A-Z]+\d+)"([^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>'
)


def read_xlsx(path: Path) -> Contents:
    reader = ExcelReader(open_package(path), read_only=True, data_only=True, rich_text=True)
    parts: list[Part] = []
    uncalculated: list[str] = []
    with warnings.catch_warnings():
        # openpyxl warns about features that it could not save, but nothing is saved here.
        warnings.filterwarnings("ignore", module="openpyxl")
        reader.read()
        files = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        settings = reader.archive.read(reader.parser.workbook_part_name)
        awaits_calculation = bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings))
        with closing(reader.wb) as book:
            for sheet in book.worksheets:
                xml = reader.archive.read(files[sheet.title])
                unknown = _uncalculated(xml, awaits_calculation)
                merges = [found.decode() for found in _MERGE.findall(xml)]
                parts.append(_sheet_part(sheet, merges, {*unknown}))
                parts += text_box_parts(
                    sheet.title, _drawn_texts(reader.archive, files[sheet.title])
                )
                uncalculated += [f"{sheet.title}!{cell}" for cell in unknown]
    return Contents(parts, uncalculated_warning(uncalculated))


def _uncalculated(xml: bytes, awaits_calculation: bool) -> list[str]:
    """Some scripts store no value for a formula, and others store 0 until Excel opens the file."""
    formulas = _FORMULA.findall(xml)
    is_zeroed = awaits_calculation and all(value in (b"", b"0") for *_, value in formulas)
    return [
        cell.decode()
        for cell, attributes, value in formulas
        if is_zeroed or not (value or b't="str"' in attributes)
    ]


def _sheet_part(sheet: Any, merges: list[str], uncalculated: set[str]) -> Part:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
    rows: dict[int, list[str]] = {}
    count = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        rows[number] = _row_cells(row, uncalculated)
        limit_cells(count := count + len(rows[number]))
    edges = ([edge or 1 for edge in range_boundaries(merge)] for merge in merges)
    spans = [Span(top, left - 1, bottom, right - 1) for left, top, right, bottom in edges]
    return sheet_part(sheet.title, rows, spans)


def _drawn_texts(package: ZipFile, sheet_file: str) -> Iterator[str]:
    if (links := get_rels_path(sheet_file)) in package.namelist():
        for link in get_dependents(package, links):
            if link.Type.endswith("/drawing"):
                drawing = parse_xml(package, link.target)
                # Checkboxes and buttons are stored in two forms, and their state is in neither.
                etree.strip_elements(drawing, f"{COMPATIBILITY}AlternateContent")
                yield text_in(drawing)


def _row_cells(row: Any, uncalculated: set[str]) -> list[str]:
    cells = [
        "" if cell.value == 0 and cell.coordinate in uncalculated else _format_cell(cell)
        for cell in row
    ]
    # A row can have thousands of empty cells that are only formatted.
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _format_cell(cell: Any) -> str:
    if cell.value is None:
        return ""
    if isinstance(cell.value, CellRichText):
        return shown_text(_run(str(one), getattr(one, "font", cell.font)) for one in cell.value)
    return shown_text([_run(format_value(cell.value, cell.number_format or ""), cell.font)]).strip()


def _run(text: str, font: Any) -> Run:
    name = getattr(font, "rFont", None) or font.name
    return Run(text, bool(font.strike), font.vertAlign == "superscript", name)
