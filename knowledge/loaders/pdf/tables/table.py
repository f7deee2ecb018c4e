"""A table that has been read from a page, with the places of its columns."""

from dataclasses import dataclass, field

from ..spans import Span


@dataclass
class Column:
    left: float
    right: float
    rows: set[int] = field(default_factory=set)  # These rows have a cell here.
    figures: int = 0

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def overlap(self, other: "Span | Column") -> float:
        """Return the width that the two share, which is negative if they are apart."""
        return min(self.right, other.right) - max(self.left, other.left)


@dataclass
class Table:
    header: list[str]  # Each name is empty if the table has no header.
    rows: list[list[str]]
    columns: list[Column]
    notes: list[str]  # These lines go above the table, as a unit does that stood in the header.
    is_header_guessed: bool = False  # Nothing but its place marks the first row as the header.
