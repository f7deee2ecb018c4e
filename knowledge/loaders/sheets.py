"""What every kind of workbook shares: a sheet as one table, and the names of its cells."""

from collections.abc import Iterable, Sequence

from .document import Part, list_some
from .tables import Span, merge_cells, numbered_table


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
