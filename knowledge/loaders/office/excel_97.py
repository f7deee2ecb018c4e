"""Read Excel's `.xls` workbooks, each sheet as one table."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import StringIO
from itertools import pairwise
from pathlib import Path
from typing import Any

import xlrd
from olefile import OleFileIO
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from ..document import LOCKED, Contents, Part, UnreadableError
from ..number_formats import format_value
from ..real_formats import COMPOUND_FILE
from ..runs import Run, shown_text
from ..sheets import cell_name, sheet_part, text_box_parts, uncalculated_warning
from ..tables import Span

# These are kinds of record, and of drawn object, in Microsoft's specification [MS-XLS].
_FORMULA, _END, _PASSWORD, _CONTINUE, _OBJECT = 0x06, 0x0A, 0x2F, 0x3C, 0x5D
_TEXT, _BEGIN, _WORKSHEET, _COMMENT = 0x1B6, 0x809, 0x10, 0x19
_CONTROLS = range(0x07, 0x15)
_CHECKBOXES = (0x0B, 0x0C)
_EMPTY_RESULT = b"\3\0\0\0\0\0\xff\xff"
_SUPERSCRIPT = 1


@dataclass
class _Extras:
    """What a sheet holds that xlrd does not report."""

    text_boxes: list[str] = field(default_factory=list)
    results: dict[tuple[int, int], bytes] = field(default_factory=dict)  # These are of formulas.


def read_xls(path: Path) -> Contents:
    stream = _workbook_stream(path)
    extras = _extras_by_sheet(stream)
    book = xlrd.open_workbook(
        file_contents=stream, formatting_info=True, ragged_rows=True, logfile=StringIO()
    )
    parts: list[Part] = []
    formulas: list[str] = []
    for at, sheet in enumerate(book.sheets()):
        rows = {
            row + 1: [_format_cell(sheet, row, column) for column in range(sheet.row_len(row))]
            for row in range(sheet.nrows)
        }
        spans = [
            Span(top + 1, left, end, right - 1) for top, end, left, right in sheet.merged_cells
        ]
        parts.append(sheet_part(sheet.name, rows, spans))
        parts += text_box_parts(sheet.name, extras[at].text_boxes)
        formulas += [cell_name(sheet.name, row + 1, column) for row, column in extras[at].results]
    # A script stores the empty text for every formula, and a spreadsheet program only for a few.
    results = {result for extra in extras.values() for result in extra.results.values()}
    return Contents(parts, uncalculated_warning(formulas if results == {_EMPTY_RESULT} else []))


def _workbook_stream(path: Path) -> bytes:
    data = path.read_bytes()
    if not data.startswith(COMPOUND_FILE):
        return data
    with OleFileIO(str(path)) as container:
        return container.openstream("Workbook" if container.exists("Workbook") else "Book").read()


def _format_cell(sheet: Any, row: int, column: int) -> str:
    book, kind, value = sheet.book, sheet.cell_type(row, column), sheet.cell_value(row, column)
    if value == "":
        return ""
    style = book.xf_list[sheet.cell_xf_index(row, column)]
    known = book.format_map.get(style.format_key)
    number_format = (known and known.format_str) or ""
    if kind == xlrd.XL_CELL_DATE:
        value = _date(value, number_format, MAC_EPOCH if book.datemode else WINDOWS_EPOCH)
    elif kind == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif kind == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code.get(value, "#VALUE!")
    text = format_value(value, number_format)
    # Fonts start at offsets that count UTF-16 units, of which a rare character takes two.
    units = text.encode("utf-16-le", errors="replace")
    changes = sheet.rich_text_runlist_map.get((row, column), [])
    runs = []
    for (start, number), (end, _) in pairwise([(0, style.font_index), *changes, (len(units), 0)]):
        piece = units[2 * start : 2 * end].decode("utf-16-le", errors="replace")
        font = book.font_list[number] if number < len(book.font_list) else None
        runs.append(
            Run(piece, font.struck_out, font.escapement == _SUPERSCRIPT, font.name)
            if font
            else Run(piece)
        )
    return shown_text(runs)


def _date(serial: float, number_format: str, epoch: Any) -> object:
    try:
        return from_excel(serial, epoch, timedelta=is_timedelta_format(number_format))
    except (OverflowError, ValueError):
        return "#VALUE!"


def _extras_by_sheet(stream: bytes) -> dict[int, _Extras]:
    sheets: dict[int, _Extras] = defaultdict(_Extras)
    extras, depth, drawn = _Extras(), 0, b""
    for kind, (data, *continued) in _records(stream):
        if kind == _PASSWORD:
            raise UnreadableError(LOCKED)
        if kind == _BEGIN:
            # A chart begins and ends inside the sheet that shows it.
            if depth == 0:
                extras = sheets[len(sheets)] if _short(data, 2) == _WORKSHEET else _Extras()
            depth += 1
        elif kind == _END:
            depth -= 1
        elif kind == _FORMULA:
            extras.results[_short(data, 0), _short(data, 2)] = data[6:14]
        elif kind == _OBJECT:
            drawn = data
        elif kind == _TEXT:
            extras.text_boxes.append(_label(drawn, _drawn_text(_short(data, 10), continued)))
    return sheets


def _label(drawn: bytes, text: str) -> str:
    kind = _short(drawn, 4)
    if kind in _CHECKBOXES:
        return f"{'☑' if _short(drawn, 26) == 1 else '☐'} {text}"
    return "" if kind == _COMMENT or kind in _CONTROLS else text


def _drawn_text(length: int, pieces: list[bytes]) -> str:
    """The text comes in pieces, each in its own encoding, and then come the fonts of its runs."""
    text = ""
    for piece in pieces:
        if length <= 0:
            break
        is_wide = piece[0] & 1
        text += piece[1:].decode("utf-16-le" if is_wide else "latin-1", errors="replace")
        length -= (len(piece) - 1) // (2 if is_wide else 1)
    return text


def _records(stream: bytes) -> Iterator[tuple[int, list[bytes]]]:
    """Yield the kind of each record, and its data with that of the records that continue it."""
    at, kind, pieces = 0, 0, [b""]
    while at + 4 <= len(stream):
        next_kind, size = struct.unpack_from("<HH", stream, at)
        if next_kind != _CONTINUE:
            yield kind, pieces
            kind, pieces = next_kind, []
        pieces.append(stream[at + 4 : at + 4 + size])
        at += 4 + size
    yield kind, pieces


def _short(data: bytes, at: int) -> int:
    return int.from_bytes(data[at : at + 2], "little")
