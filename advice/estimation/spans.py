"""Ranges of spending, and how they add up."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

CHARACTERS_IN_A_TOKEN = 4


class Amount(NamedTuple):
    calls: float = 0
    tokens: float = 0
    cost: float = 0
    depth: float = 0
    """The number of model calls that must follow one another."""

    def times(self, runs: float, *, in_depth: int | None = None) -> "Amount":
        deep = runs if in_depth is None else in_depth
        return Amount(self.calls * runs, self.tokens * runs, self.cost * runs, self.depth * deep)


class Span(NamedTuple):
    least: Amount = Amount()
    most: Amount = Amount()
    result: int = 0
    """The most tokens in the result."""


def fieldwise(choose: Callable[[Iterable[float]], float], amounts: Iterable[Amount]) -> Amount:
    return Amount(*map(choose, zip(*amounts, strict=True)))


def one_after_another(amounts: Iterable[Amount]) -> Amount:
    return fieldwise(sum, amounts)


def side_by_side(amounts: Iterable[Amount]) -> Amount:
    amounts = list(amounts)
    return fieldwise(sum, amounts)._replace(depth=fieldwise(max, amounts).depth)
