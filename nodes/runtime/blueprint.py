"""What a pattern records of how its members run."""

from dataclasses import dataclass
from math import inf
from typing import Literal

from .member import Member

Order = Literal["in_turn", "together", "one_of", "in_waves", "each_item", "overlapping"]
"""With `one_of` and `in_waves` the counts are for the group, and otherwise for each member."""


@dataclass(frozen=True)
class Phase:
    """How often some members can run when none fails: what a cost is estimated from."""

    members: tuple[Member, ...]
    least: int
    most: int
    order: Order
    reads: int | None = None
    """The most of this graph's other results that one of them is shown. By default all."""
    material: int = 0
    """The most tokens that it is shown beside those, such as evidence."""
    items: int | None = None
    """With `each_item`: their cap, if the graph has one."""
    group_characters: int | None = None
    """It reduces this much at a time, and so may run more often."""

    @property
    def most_runs(self) -> float:
        """An upper bound, over all its members."""
        items = (self.items or inf) if self.order == "each_item" else 1
        return self.most and self.most * len(self.members) * items
