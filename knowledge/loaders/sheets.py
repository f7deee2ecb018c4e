"""What every kind of workbook shares: how a cell is written, and a sheet as one table."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time

from .document import Part, list_some
from .tables import Span, merge_cells, numbered_table

_LITERALS = re.compile(r'"[^"]*"|\\.')
# A number format names its currency in brackets, as in [$CHF-807], or gives it as it is shown.
_CURRENCY = re.compile(
    r"(?<=\[\$)[^\]-]+|[€£¥￥₹₩]|(?<![A-Za-z])[A-Z]{1,2}\$|(?<!\[)\$|[万亿美欧港日]*元"
    r"|\b(?:USD|EUR|GBP|CNY|RMB|JPY|CHF|CAD|AUD|HKD|INR)\b"
)


def format_value(value: object, number_format: str = "") -> str:
    """Format a cell with its per cent or currency sign, which is part of its meaning."""
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if "%" in number_format:
        # A per cent sign in quotes is shown, but does not scale the number.
        return f"{value * (100 if '%' in _LITERALS.sub('', number_format) else 1):.12g}%"
    currency = found[0] if (found := _CURRENCY.search(number_format)) else ""
    sign, amount = "-" * (value < 0), f"{abs(value):.15g}"
    return f"{sign}{amount} {currency}" if currency.isalpha() else f"{sign}{currency}{amount}"


def sheet_part(title: str, rows: dict[int, list[str]], spans: Iterable[Span]) -> Part:
    """The rows are keyed by the numbers that the sheet shows."""
    merge_cells(rows, spans)
    text, numbers = numbered_table(rows.items())
    return Part(text, f'sheet "{title}"', "row", numbers, heading=title)


def text_box_parts(title: str, texts: Iterable[str]) -> list[Part]:
    text = "\n\n".join(filter(None, map(str.strip, texts)))
    return [Part(text, f'sheet "{title}", text box', heading=title)] if text else []


def cell_name(title: str, row: int, column: int) -> str:
    """Name a cell as a formula does. Rows count from 1, and columns from 0."""
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{title}!{letters}{row}"


def uncalculated_warning(cells: Sequence[str]) -> str:
    cure = "so open the workbook in a spreadsheet program and save it"
    return f"uncalculated: no value is stored for {list_some(cells)}, {cure}" if cells else ""
