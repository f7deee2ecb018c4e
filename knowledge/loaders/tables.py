"""Write rows of cells as a Markdown table, the form that tables of every format are given."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from ..text.tables import as_cell, table_line
from .document import UnreadableError, as_paragraph

NumberedRow = tuple[int, Sequence[str]]
_Cells = dict[int, str]  # A row's cells that have text, by column.

MOST_CELLS = 10_000_000
_YEAR = re.compile(r"(?<![\d.,$€£¥])(?:19|20)\d\d(?![\d%]|[.,]\d)")
_FIGURE = re.compile(r"(?<![A-Za-z\d])\d")
_DEEPEST_HEADER = 4
_ROWS_COMPARED = 20
# A wider table becomes several, each with the first column. A longer cell becomes a paragraph.
_MOST_COLUMNS, _PART_COLUMNS = 60, 20
_LONGEST_CELL = 1_500


class Merged(str):
    """The text of a merged cell. The same object stands in every place that the cell covers."""


class Span(NamedTuple):
    """The first and last rows and columns of a merged cell. Columns count from 0."""

    top: int
    left: int
    bottom: int
    right: int


def merge_cells(rows: dict[int, list[str]], spans: Iterable[Span]) -> None:
    """Put each merged cell in every place that it covers. The rows are keyed in rising order."""
    numbers, width = [*rows], max(map(len, rows.values()), default=0)
    covered = 0
    for top, left, bottom, right in spans:
        if left < len(rows.get(top, ())) and rows[top][left].strip():
            merged, end = Merged(rows[top][left]), min(right + 1, width)
            inside = numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]
            limit_cells(covered := covered + len(inside) * (end - left))
            for number in inside:
                rows[number] += [""] * (end - len(rows[number]))
                rows[number][left:end] = [merged] * (end - left)


def limit_cells(count: int) -> None:
    """Merges, repeats and gaps let a tiny file stand for billions of cells."""
    if count > MOST_CELLS:
        raise UnreadableError(f"too large: it has over {MOST_CELLS:,} cells, so split it")


def has_figure(text: str) -> bool:
    """Check for a number that is neither a year nor part of a name such as Q1."""
    return bool(_FIGURE.search(_YEAR.sub("", text)))


def table_text(rows: Iterable[Sequence[str]], header_rows: int = 1) -> str:
    return numbered_table(enumerate(rows), header_rows)[0]


def numbered_table(rows: Iterable[NumberedRow], header_rows: int = 1) -> tuple[str, list[int]]:
    """Return the table without empty rows or columns, and each line's original row number.

    Each cell of a merge repeats its text, and a header of several rows is joined into one.
    """
    numbered = [(number, cells) for number, row in rows if (cells := _filled_cells(row))]
    grid = [cells for _, cells in numbered]
    if not grid:
        return "", []
    # Short rows at the top are the table's title or date, not its header.
    short = max(1, median([len(cells) for cells in grid]) / 2)
    top = next((at for at, cells in enumerate(grid) if len(cells) > short), 0)
    for at in range(max(top - 1, 0), top + 1):
        if _spread_groups(grid[at : at + _ROWS_COMPARED]):
            top = at
            break
    body, left = top + 1, min(map(min, grid[top:]))
    while body < min(len(grid) - 1, top + _DEEPEST_HEADER) and (
        body < header_rows or _continues_header(grid[body - 1 : body + _ROWS_COMPARED], left)
    ):
        body += 1
    labels = {
        at: " ".join(dict.fromkeys(row[at] for row in grid[top:body] if at in row))
        for at in _distinct_columns(grid[top:])
    }
    limit_cells(len(labels) * len(grid))
    titles = ((n, " ".join(dict.fromkeys(row.values()))) for n, row in numbered[:top])
    lines = [(n, as_paragraph(as_cell(title))) for n, title in titles]
    lines += _table_lines(numbered[top][0], labels, numbered[body:])
    return "\n".join(line for _, line in lines), [number for number, _ in lines]


def _table_lines(
    number: int, labels: _Cells, rows: list[tuple[int, _Cells]]
) -> Iterator[tuple[int, str]]:
    """A row is quoted whole, so one that is very wide or long is divided."""
    first, *others = labels
    width = _PART_COLUMNS if len(others) > _MOST_COLUMNS else _MOST_COLUMNS
    for start in range(0, len(others) or 1, width):
        columns = [first, *others[start : start + width]]
        if start:
            yield number, ""  # A blank line ends the table before this one.
        yield number, table_line(labels[at] for at in columns)
        yield number, "|" + " --- |" * len(columns)
        for at, row in rows:
            cells = (row.get(column, "") for column in columns)
            yield at, table_line(c if len(c) <= _LONGEST_CELL else "(see below)" for c in cells)
    for at, row in rows:
        for column, cell in row.items():
            if len(cell) > _LONGEST_CELL and column in labels:
                place = ", ".join(filter(None, [row.get(first, "")[:100], labels[column]]))
                yield from [(at, ""), (at, as_cell(f"{place}: {cell}"))]


def _filled_cells(row: Sequence[str]) -> _Cells:
    cells = {column: cell for column, cell in enumerate(row) if cell.strip()}
    # One cell merged across from the left edge is a title, and is written once.
    if all(_is_merged(cell, cells.get(0)) for cell in cells.values()):
        return {0: cells[0]} if cells else {}
    return cells


def _is_merged(cell: str | None, other: str | None) -> bool:
    return isinstance(cell, Merged) and cell is other


def _spread_groups(rows: list[_Cells]) -> bool:
    """Merge the first row's names over the gaps after them, which is how CSV keeps a merge."""
    above, below, *later = [*rows, {}]
    first_column = min(map(min, rows), default=0)
    groups = [at for at in above if at > first_column and at + 1 not in above]
    named = _named_columns(below, later)
    if len(groups) < 2 or not all(at + 1 in named for at in groups):
        return False
    for at in groups:
        above[at] = merged = Merged(above[at])
        while (at := at + 1) in below and at not in above:
            above[at] = merged
    return True


def _named_columns(row: _Cells, later: list[_Cells]) -> set[int]:
    """Return the columns of figures that this row, if it has none itself, may give names to."""
    if any(map(has_figure, row.values())):
        return set()
    columns = {at: [cells[at] for cells in later if at in cells] for at in row}
    return {at for at, cells in columns.items() if cells and all(map(has_figure, cells))}


def _continues_header(rows: list[_Cells], first_column: int) -> bool:
    """Check whether the second row names columns, or their units, that the first leaves open."""
    above, below, *later = rows
    # A value such as "Yes" comes again further down its column, and a heading does not.
    recurs = any(
        row.get(at) == cell for row in later for at, cell in below.items() if at != first_column
    )
    if recurs or any(map(has_figure, below.values())):
        return False
    if any(
        first_column not in below or above.get(at) in (None, above.get(at - 1), above.get(at + 1))
        for at in _named_columns(below, later) - {first_column}
    ):
        return True
    divides = any(
        _is_merged(above[at], above.get(at + 1)) and below[at] is not below[at + 1]
        for at in above
        if at in below and at + 1 in below
    )
    # In a row of data, every column would have both a heading and a value of its own.
    is_even = first_column in above and above.keys() == below.keys()
    return divides and (not is_even or any(_is_merged(above[c], below[c]) for c in above))


def _distinct_columns(rows: list[_Cells]) -> list[int]:
    """List the columns, without those that only continue the merged cells to their left."""
    columns = sorted({column for cells in rows for column in cells})
    return columns[:1] + [
        at
        for left, at in pairwise(columns)
        if not all(_is_merged(cells[at], cells.get(left)) for cells in rows if at in cells)
    ]
