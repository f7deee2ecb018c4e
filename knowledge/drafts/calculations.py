"""Work out the figures that a draft may have calculated: changes, shares and sums."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from .figures import Figure
from .lines import Fact
from .vocabulary import REVENUE

_IS_RATIO = re.compile(
    r"(?:%|cent) of|margin|ratio|rate\b|share of|account|represent|ma[dk]es? up|times|\dx\b|\bper\b"
    r"|return on|[占率倍]|比[例重]",
    re.IGNORECASE,
)
_IS_SUM = re.compile(r"\b(?:and|plus|combined|together|total\w*|both|in all|returned)\b|[共和与]|合计", re.I)
_IS_REMAINDER = re.compile(r"\b(?:net|free|less|minus|after|exclud\w+|than|gap|rest|working)\b|扣除", re.I)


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
    if old is None or new.figure.is_change:
        return
    now, then = new.figure, old.figure
    sign = 1 if now.is_negative == then.is_negative else -1
    working, direction = f"{now.written} - {then.written}", movement(new, old)
    if figure.is_share == now.is_share:
        for ours, theirs in zip(now.amounts, then.amounts, strict=False):
            yield Calculation(abs(ours - sign * theirs), working, (new, old), direction)
    elif figure.is_share and then.amount:
        rate = abs(now.amount - sign * then.amount) / then.amount * 100
        yield Calculation(rate, f"({working}) / {then.written}", (new, old), direction)


def combinations_of(
    figure: Figure, text: str, parts: Sequence[Fact], wholes: Sequence[Fact]
) -> Iterator[Calculation]:
    """Yield the ratios, sums and differences of facts that the sentence's words allow."""
    parts = [fact for fact in parts if not fact.figure.is_change]
    if _IS_RATIO.search(text) and not figure.token.scale:
        for part in (fact for fact in parts if not fact.figure.is_share):
            for whole in dict.fromkeys([*_totals_of(part), *wholes, *parts]):
                if whole is not part and whole.figure.amount and not whole.figure.is_share:
                    ratio = part.figure.amount / whole.figure.amount
                    working = f"{part.figure.written} / {whole.figure.written}"
                    yield Calculation(ratio * (100 if figure.is_share else 1), working, (part, whole))
    alike = [fact for fact in parts if fact.figure.is_share == figure.is_share]
    for size in (2, 3) if _IS_SUM.search(text) else ():
        for terms in combinations(alike, size):
            if len({fact.figure.subject for fact in terms}) == size:
                working = " + ".join(fact.figure.written for fact in terms)
                yield Calculation(sum(fact.figure.amount for fact in terms), working, terms)
    for high, low in permutations(alike, 2) if _IS_REMAINDER.search(text) else ():
        if high.figure.amount > low.figure.amount and high.figure.subject != low.figure.subject:
            working = f"{high.figure.written} - {low.figure.written}"
            yield Calculation(high.figure.amount - low.figure.amount, working, (high, low))


def _totals_of(part: Fact) -> Iterator[Fact]:
    """Yield the totals and the revenue in a fact's column."""
    for other in part.column:
        label = other.cell.row.label.lower() if other.cell else ""
        if other.figure.subject == REVENUE or re.match("total|consolidated|合计|总", label):
            yield other
