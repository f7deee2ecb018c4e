"""Write rows of cells as a Markdown table, the form that tables of every format are given."""

from collections.abc import Iterable, Sequence
from statistics import median

NumberedRow = tuple[int, Sequence[str]]


def table_text(rows: Iterable[Sequence[str]]) -> str:
    return numbered_table(enumerate(rows))[0]


def numbered_table(rows: Iterable[NumberedRow]) -> tuple[str, list[int]]:
    """Return the table without empty rows or columns, and each line's original row number."""
    filled = [(number, cells) for number, row in rows if (cells := _filled_cells(row))]
    # Short rows at the top are the table's title or date, not its header.
    short = max(1, median([len(cells) for _, cells in filled] or [0]) / 2)
    header_at = next((at for at, (_, cells) in enumerate(filled) if len(cells) > short), 0)
    lines = [(number, " ".join(cells.values())) for number, cells in filled[:header_at]]
    columns = sorted({column for _, cells in filled[header_at:] for column in cells})
    for at, (number, cells) in enumerate(filled[header_at:]):
        lines.append((number, f"| {' | '.join(cells.get(column, '') for column in columns)} |"))
        if at == 0:
            lines.append((number, "|" + " --- |" * len(columns)))
    return "\n".join(line for _, line in lines), [number for number, _ in lines]


def _filled_cells(row: Sequence[str]) -> dict[int, str]:
    return {
        column: " ".join(words).replace("|", "\\|")
        for column, cell in enumerate(row)
        if (words := cell.split())
    }
