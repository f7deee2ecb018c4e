"""Assemble an RTF table, which is only a series of rows that each give the edges of their cells."""

from bisect import bisect_left
from dataclasses import dataclass, field

from ..blocks import Block, Cell, table_blocks
from ..tables import Span
from .syntax import Word

_SAME_EDGE = 60  # Edges within this many twips, about a millimetre, are one.


@dataclass
class RowLayout:
    left: int = 0
    edges: list[int] = field(default_factory=list)  # These are the right edges of the cells.
    joined_above: set[int] = field(default_factory=set)
    joined_left: set[int] = field(default_factory=set)
    is_header: bool = False

    def apply(self, word: Word) -> None:
        if word.name == "cellx":
            self.edges.append(word.number or 0)
        elif word.name == "clvmrg":
            self.joined_above.add(len(self.edges))
        elif word.name == "clmrg":
            self.joined_left.add(len(self.edges))
        elif word.name == "trleft":
            self.left = word.number or 0
        elif word.name == "trhdr":
            self.is_header = True


@dataclass
class Table:
    rows: list[tuple[RowLayout, list[Cell]]] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)  # These belong to the unfinished row.
    blocks: list[Block] = field(default_factory=list)  # These belong to the unfinished cell.

    def end_cell(self) -> None:
        self.cells.append(self.blocks)
        self.blocks = []

    def end_row(self, layout: RowLayout) -> None:
        self.rows.append((layout, self.cells))
        self.cells = []

    def finish(self) -> list[Block]:
        grid: dict[int, list[Cell]] = {}
        spans: dict[tuple[int, int], Span] = {}  # Each is keyed by its top left corner.
        above: dict[int, tuple[int, int]] = {}  # Each column maps to the corner that covers it.
        for at, ((layout, cells), columns) in enumerate(
            zip(self.rows, self._columns(), strict=True)
        ):
            row = grid[at] = []
            corner = None
            for number, (cell, (left, right)) in enumerate(zip(cells, columns, strict=True)):
                if number in layout.joined_above and left in above:
                    corner = above[left]
                elif number not in layout.joined_left or corner is None:
                    corner = (at, left)
                    row += [*[()] * (left - len(row)), cell]
                spans[corner] = Span(*corner, at, right)
                above[left] = corner
        merged = [span for corner, span in spans.items() if (span.bottom, span.right) != corner]
        header_rows = sum(layout.is_header for layout, _ in self.rows)
        unfinished = [block for cell in [*self.cells, self.blocks] for block in cell]
        return table_blocks(grid, merged, header_rows) + unfinished

    def _columns(self) -> list[list[tuple[int, int]]]:
        """Find the first and last column of each cell. A merged cell is simply a wider one."""
        counts = [len(cells) for _, cells in self.rows]
        if len(set(counts)) < 2 or any(len(row.edges) < len(cells) for row, cells in self.rows):
            return [[(at, at) for at in range(count)] for count in counts]
        # Rows are often a little out of line, so the fullest one sets the columns.
        fullest = self.rows[counts.index(max(counts))][0]
        edges = fullest.edges
        found: list[list[tuple[int, int]]] = []
        for layout, cells in self.rows:
            left = bisect_left(edges, layout.left + _SAME_EDGE)
            found.append([])
            for edge in layout.edges[: len(cells)]:
                right = max(left, bisect_left(edges, edge + _SAME_EDGE) - 1)
                found[-1].append((left, right))
                left = right + 1
        return found
