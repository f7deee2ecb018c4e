"""Read Excel workbooks, each sheet as one table."""

import re
import warnings
from contextlib import closing
from datetime import datetime, time
from pathlib import Path
from typing import Any

from openpyxl.cell.rich_text import CellRichText
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries

from .document import Contents, Part, list_some, superscript
from .office import open_package
from .tables import Merged, numbered_table

_LITERALS = re.compile(r'"[^"]*"|\\.')
_CURRENCY = re.compile(r"[€£¥￥₹₩]|(?<!\[)\$")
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
                uncalculated += [
                    f"{sheet.title}!{at.decode()}" for at in _UNCALCULATED.findall(xml)
                ]
    cure = "so open the workbook in a spreadsheet program and save it"
    warning = f"uncalculated: no value is stored for {list_some(uncalculated)}, {cure}"
    return Contents(parts, warning if uncalculated else "")


def _sheet_part(sheet: Any, merges: list[str]) -> Part:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
    rows = [_row_cells(row) for row in sheet.iter_rows()]
    width = max(map(len, rows), default=0)
    for merge in merges:
        left, top, right, bottom = (edge or 1 for edge in range_boundaries(merge))
        if top <= len(rows) and left <= len(rows[top - 1]) and rows[top - 1][left - 1]:
            merged, right = Merged(rows[top - 1][left - 1]), min(right, width)
            for row in rows[top - 1 : bottom]:
                row += [""] * (right - len(row))
                row[left - 1 : right] = [merged] * (right - left + 1)
    text, numbers = numbered_table(enumerate(rows, 1))
    return Part(text, f'sheet "{sheet.title}"', "row", numbers, heading=sheet.title)


def _row_cells(row: Any) -> list[str]:
    cells = [_format_cell(cell) for cell in row]
    # A row can have thousands of empty cells that are only formatted.
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _run_text(run: Any) -> str:
    font = getattr(run, "font", None)
    if font and font.strike:
        return " "
    return superscript(str(run)) if font and font.vertAlign == "superscript" else str(run)


def _format_cell(cell: Any) -> str:
    """Format a cell with its per cent or currency sign, which is part of its meaning."""
    value = cell.value
    if isinstance(value, CellRichText):
        return "".join(map(_run_text, value))
    if value is None or cell.font.strike:
        return ""
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    style = cell.number_format or ""
    if "%" in _LITERALS.sub("", style):
        return f"{value * 100:.12g}%"
    currency = sign[0] if (sign := _CURRENCY.search(style)) else ""
    return f"{'-' * (value < 0)}{currency}{abs(value):.15g}"
