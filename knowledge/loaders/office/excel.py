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
from ..packages import COMPATIBILITY, open_package, parse_xml
from ..runs import Run, shown_text
from ..sheets import format_value, sheet_part, text_box_parts, uncalculated_warning
from ..tables import Span
from .drawings import text_in

# openpyxl's streaming mode reports neither of these, and its other mode holds every cell in memory.
_MERGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]* t="str")[^>]*>'
    rb"<f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>"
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
        with closing(reader.wb) as book:
            for sheet in book.worksheets:
                xml = reader.archive.read(files[sheet.title])
                parts.append(_sheet_part(sheet, [found.decode() for found in _MERGE.findall(xml)]))
                parts += text_box_parts(
                    sheet.title, _drawn_texts(reader.archive, files[sheet.title])
                )
                uncalculated += [
                    f"{sheet.title}!{at.decode()}" for at in _UNCALCULATED.findall(xml)
                ]
    return Contents(parts, uncalculated_warning(uncalculated))


def _sheet_part(sheet: Any, merges: list[str]) -> Part:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
    rows = {number: _row_cells(row) for number, row in enumerate(sheet.iter_rows(), 1)}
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


def _row_cells(row: Any) -> list[str]:
    cells = [_format_cell(cell) for cell in row]
    # A row can have thousands of empty cells that are only formatted.
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _run(piece: Any) -> Run:
    font = getattr(piece, "font", None)
    return Run(
        str(piece), bool(font and font.strike), bool(font and font.vertAlign == "superscript")
    )


def _format_cell(cell: Any) -> str:
    if isinstance(cell.value, CellRichText):
        return shown_text(map(_run, cell.value))
    if cell.value is None or cell.font.strike:
        return ""
    return format_value(cell.value, cell.number_format or "")
