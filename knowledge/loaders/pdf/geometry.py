"""Convert a PDF's coordinates to those of the page as it is read, whichever way it is turned."""

from dataclasses import dataclass
from typing import Any

Box = tuple[Any, Any, Any, Any]
"""Two opposite corners, as x, y, x, y. Each is a number, or an array of numbers."""


@dataclass(frozen=True)
class Frame:
    bounds: Box
    turns: int  # The text is turned anticlockwise by this many right angles.

    @property
    def height(self) -> float:
        left, bottom, right, top = self.bounds
        return right - left if self.turns % 2 else top - bottom

    def point(self, x: Any, y: Any) -> tuple[Any, Any]:
        left, bottom, right, top = self.bounds
        match self.turns:
            case 0:
                return x - left, top - y
            case 1:
                return y - bottom, x - left
            case 2:
                return right - x, y - bottom
            case _:
                return top - y, right - x

    def box(self, left: Any, bottom: Any, right: Any, top: Any) -> Box:
        """Return the left, top, right and bottom of a box."""
        corners = [(left, top), (left, bottom), (right, bottom), (right, top)]
        return (*self.point(*corners[self.turns]), *self.point(*corners[self.turns - 2]))
