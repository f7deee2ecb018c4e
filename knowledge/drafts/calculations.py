"""Work out the figures that a draft may have calculated: changes, shares and sums."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from .figures import Figure
from .lines import Fact
from .vocabulary import REVENUE

_IS_RATIO = re.compile(
    r"(?:%|cent) of|margin|ratio|rate\b|share of|account|represent|ma[dk]es? up|contribut|times"
    r"|\dx\b|\bper\b|return on|[占率倍]|比[例重]",
    re.IGNORECASE,
)
_IS_SUM = re.compile(
    r"\b(?:and|plus|combined|together|total\w*|both|in all|returned)\b|[共和与]|合计", re.IGNORECASE
)
_IS_REMAINDER = re.compile(
    r"\b(?:net (?:debt|cash|of)|free|less|minus|after|exclud\w+|than|gap|rest|remain\w+"
    r"|working capital|gross profit)\b|扣除",
    re.IGNORECASE,
)
TOTAL = re.compile("total|consolidated|合计|总", re.IGNORECASE)
_LEAST_SUMMAND = 0.03


class Calculation(NamedTuple):
    amount: float
    working: str
    inputs: tuple[Fact, ...]
    direction: int = 0


def movement(new: Fact, old: Fact) -> int:
    """Return which way a figure went, or 0 if its sign leaves that open to either reading."""
    ours, theirs = new.figure, old.figure
    if ours.is_negative != theirs.is_negative:
        return 0
    return (ours.amount > theirs.amount) - (ours.amount < theirs.amount)


def changes(figure: Figure, new: Fact, old: Fact | None) -> Iterator[Calculation]:
    """Yield the change between two facts, in the kind of unit that the figure has."""
    if old is None or new.figure.is_change or new.figure.is_share != old.figure.is_share:
        return
    now, then = new.figure, old.figure
    sign = 1 if now.is_negative == then.is_negative else -1
    working = f"{now.written} {'-' if sign > 0 else '+'} {then.written}"
    direction = movement(new, old)
    if figure.is_share == now.is_share:
        for ours, theirs in zip(now.amounts, then.amounts, strict=False):
            yield Calculation(abs(ours - sign * theirs), working, (new, old), direction)
    elif figure.is_share and then.amount:
        rate = abs(now.amount - sign * then.amount) / then.amount * 100
        yield Calculation(rate, f"({working}) / {then.written}", (new, old), direction)


def ratios(
    figure: Figure, text: str, parts: Sequence[Fact], wholes: Sequence[Fact]
) -> Iterator[Calculation]:
    """Yield each part's share of the totals in its column, and of the other wholes."""
    if figure.token.scale or not (_IS_RATIO.search(text) or figure.is_share):
        return
    for part in parts:
        for whole in dict.fromkeys([*_totals_of(part), *wholes]):
            over, under = part.figure, whole.figure
            if under.amount not in (0, over.amount) and not (over.is_share or under.is_share):
                ratio = over.amount / under.amount * (100 if figure.is_share else 1)
                yield Calculation(ratio, f"{over.written} / {under.written}", (part, whole))


def sums(figure: Figure, text: str, parts: Sequence[Fact]) -> Iterator[Calculation]:
    """Yield the sums and differences of unlike facts, if the sentence's words call for them."""
    alike = [
        fact
        for fact in parts
        if fact.figure.is_share == figure.is_share
        and fact.figure.amount >= _LEAST_SUMMAND * figure.amount
    ]
    for size in (2, 3) if _IS_SUM.search(text) else ():
        for terms in combinations([f for f in alike if f.figure.amount < figure.amount], size):
            if len({fact.figure.subject for fact in terms}) == size:
                working = " + ".join(fact.figure.written for fact in terms)
                yield Calculation(sum(fact.figure.amount for fact in terms), working, terms)
    for high, low in permutations(alike, 2) if _IS_REMAINDER.search(text) else ():
        if high.figure.amount > low.figure.amount and high.figure.subject != low.figure.subject:
            working = f"{high.figure.written} - {low.figure.written}"
            yield Calculation(high.figure.amount - low.figure.amount, working, (high, low))


def _totals_of(part: Fact) -> Iterator[Fact]:
    """Yield the revenue in a fact's column, and the first total below it."""
    yield from (other for other in part.column if other.figure.subject == REVENUE)
    below = part.column[part.column.index(part) + 1 :] if part.column else []
    yield from [other for other in below if other.cell and TOTAL.match(other.cell.row.label)][:1]
