"""Walk an OpenDocument table, whose rows and cells can each stand for many that are alike."""

from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from ..document import UnreadableError
from ..tables import Span, limit_cells
from .package import TABLE

MOST_CHARACTERS = 100_000_000
_ROW_GROUPS = [f"{TABLE}table-{name}" for name in ("header-rows", "rows", "row-group")]

Value = TypeVar("Value", bound=Sized)


@dataclass
class Grid(Generic[Value]):
    """A table's rows that are not empty, by their number from 1, without empty cells at the end."""

    rows: dict[int, list[Value]] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)


class GridReader:
    """Repeats let a tiny file stand for billions of cells, so all its tables share a limit."""

    def __init__(self) -> None:
        self._cells = self._characters = 0

    def read(
        self, table: Any, read_cell: Callable[[Any, int, int], Value], empty: Value
    ) -> Grid[Value]:
        """`read_cell` is given a cell, with the row and column of its first repeat."""
        grid: Grid[Value] = Grid()
        number = 1
        for row in _rows(table):
            height = count(row, "rows-repeated")
            values: list[Value] = []
            column = 0
            for cell in row.iterchildren(f"{TABLE}table-cell", f"{TABLE}covered-table-cell"):
                width = count(cell, "columns-repeated")
                is_shown = cell.tag == f"{TABLE}table-cell" and (len(cell) or len(cell.attrib))
                if is_shown and (value := read_cell(cell, number, column)):
                    tall, wide = count(cell, "rows-spanned"), count(cell, "columns-spanned")
                    added = column + width - len(values)
                    self._spend(added * height, len(str(value)) * width * height)
                    values += [empty] * (column - len(values)) + [value] * width
                    if tall > 1 or wide > 1:
                        grid.spans.append(
                            Span(number, column, number + tall - 1, column + wide - 1)
                        )
                column += width
            if values:
                grid.rows |= {number + at: values.copy() for at in range(height)}
            number += height
        return grid

    def _spend(self, cells: int, characters: int) -> None:
        self._cells += cells
        self._characters += characters
        limit_cells(self._cells)
        if self._characters > MOST_CHARACTERS:
            raise UnreadableError(
                f"too large: its tables have over {MOST_CHARACTERS:,} characters, so split it"
            )


def count(element: Any, name: str) -> int:
    return max(1, int(element.get(f"{TABLE}number-{name}", 1)))


def _rows(group: Any) -> Iterator[Any]:
    for child in group.iterchildren(f"{TABLE}table-row", *_ROW_GROUPS):
        yield from _rows(child) if child.tag in _ROW_GROUPS else [child]
