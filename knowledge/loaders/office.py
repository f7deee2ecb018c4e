"""Read Word, PowerPoint and Excel files. Each parser is imported only when it is needed."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from .document import Contents, Part, UnreadableError
from .tables import numbered_table, table_text

MAX_UNPACKED_MB = 100
# Encrypted Office files, like those from before 2007, start with this signature.
_OLD_CONTAINER = bytes.fromhex("d0cf11e0")
_LITERALS = re.compile(r'"[^"]*"|\\.')
_CURRENCY = re.compile(r"[€£¥￥₹₩]|(?<!\[)\$")


def read_docx(path: Path) -> Contents:
    import mammoth

    from .html import html_contents

    converted = mammoth.convert_to_html(
        _checked_zip(path),
        style_map="p[style-name='Title'] => h1:fresh",
        include_embedded_style_map=False,
        convert_image=lambda image: [],
    )
    return html_contents(converted.value)


def read_pptx(path: Path) -> Contents:
    from pptx import Presentation

    slides = enumerate(Presentation(_checked_zip(path)).slides, 1)
    return Contents([Part(_slide_text(slide), f"slide {number}") for number, slide in slides])


def read_xlsx(path: Path) -> Contents:
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        # openpyxl warns about features that it could not save, but nothing is saved here.
        warnings.filterwarnings("ignore", module="openpyxl")
        with closing(load_workbook(_checked_zip(path), read_only=True, data_only=True)) as book:
            return Contents([_sheet_part(sheet) for sheet in book.worksheets])


def _checked_zip(path: Path) -> BytesIO:
    data = path.read_bytes()
    if data.startswith(_OLD_CONTAINER):
        raise UnreadableError(
            f"locked: it needs a password or is in an old format, so save a plain {path.suffix}"
        )
    with ZipFile(BytesIO(data)) as package:
        unpacked = sum(item.file_size for item in package.infolist())
    if unpacked > MAX_UNPACKED_MB * 1_000_000:
        raise UnreadableError(f"too large: it unpacks to over {MAX_UNPACKED_MB} MB, so split it")
    return BytesIO(data)


def _slide_text(slide: Any) -> str:
    title = slide.shapes.title
    heading = " ".join(title.text.split()) if title is not None and title.has_text_frame else ""
    blocks = [f"# {heading}"] if heading else []
    blocks += _shape_texts(shape for shape in slide.shapes if not heading or shape != title)
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    if notes is not None:
        blocks.append(notes.text)
    return "\n\n".join(filter(None, (block.replace("\v", "\n").strip() for block in blocks)))


def _shape_texts(shapes: Any) -> Iterator[str]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _shape_texts(shape.shapes)
        elif shape.has_text_frame:
            yield from (paragraph.text for paragraph in shape.text_frame.paragraphs)
        elif getattr(shape, "has_table", False):
            yield table_text([cell.text for cell in row.cells] for row in shape.table.rows)


def _sheet_part(sheet: Any) -> Part:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
    rows = ([_format_cell(cell) for cell in row] for row in sheet.iter_rows())
    text, numbers = numbered_table(enumerate(rows, 1))
    return Part(text, f'sheet "{sheet.title}"', "row", numbers, heading=sheet.title)


def _format_cell(cell: Any) -> str:
    """Format a cell with its per cent or currency sign, which is part of its meaning."""
    value = cell.value
    if value is None:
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
