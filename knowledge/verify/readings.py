"""Find where a source states a figure: in any spelling, at its table's scale, or more exactly."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from ..text.quantities import are_equal, is_rounded, units_agree
from ..text.units import CURRENCIES, converted, may_be_same
from ..text.wording import Token, Wording
from .periods import is_date
from .sources import Source
from .tables import Cell

Scaling = Literal["right", "lost", "assumed"]
"""`lost`: it has the source's digits without their scale. `assumed`: no scale is shown."""

_USUAL_POWERS = (3, 4, 6, 8, 9)
_SMALL_PRICE = 1000


@dataclass(frozen=True)
class Reading:
    source: Source
    token: Token
    cell: Cell | None
    power: int = 0
    """The scale of its table."""
    is_exact: bool = True
    scaling: Scaling = "right"


def find_readings(
    claim: Wording, figure: Token, sources: Sequence[Source], powers: Sequence[int] = ()
) -> list[Reading]:
    """`powers` are scales that the claim's context gives, as a heading "in millions" does."""
    own_powers = [0] if figure.scale else [0, *powers]
    return [
        reading
        for source in sources
        for stated in source.numbers.like(figure)
        if (reading := next(_readings(claim, figure, own_powers, source, stated), None))
    ]


def _readings(
    claim: Wording, figure: Token, own_powers: list[int], source: Source, stated: Token
) -> Iterator[Reading]:
    cell = source.cells.get(stated)
    if figure.per and stated.per and figure.per != stated.per:
        return
    if figure.value is None or stated.value is None or not units_agree(figure, stated):
        if are_equal(figure, stated):
            yield Reading(source, stated, cell)
        elif figure.unit and stated.unit and stated.value is not None:
            exact = converted(stated.value, stated.unit, figure.unit)
            if exact is not None and is_rounded(claim, figure, exact):
                yield Reading(source, stated, cell, is_exact=False)
        return
    if _is_other_currency(figure, cell) if cell else _measures_nothing(figure, stated, source):
        return
    for own_power in own_powers:
        for power in (cell.scale.powers if cell else ()) or (0,):
            if own_power == power and _is_same(figure, stated, cell):
                yield Reading(source, stated, cell, power)
            exact = stated.value.scaleb(power - own_power)
            if own_power != power and exact == figure.value:
                yield Reading(source, stated, cell, power)
            if not (stated.is_version and not cell) and is_rounded(claim, figure, exact):
                yield Reading(source, stated, cell, power, is_exact=False)
    if stated.digits and not (stated.is_in_name or stated.is_year):
        yield from _at_another_scale(claim, figure, source, stated)


def _is_same(figure: Token, stated: Token, cell: Cell | None) -> bool:
    """A row's label makes no version of its first cell."""
    is_tabled = cell is not None and len(cell.row.cells) > 1
    return are_equal(figure, stated) or (is_tabled and figure.key == stated.key)


def _at_another_scale(
    claim: Wording, figure: Token, source: Source, stated: Token
) -> Iterator[Reading]:
    cell = source.cells.get(stated)
    assert stated.value is not None
    if cell and cell.scale and are_equal(figure, stated):
        is_money = figure.unit is not None and figure.unit.measures in CURRENCIES
        if _may_be_excepted(cell) or (figure.unit and not is_money):
            yield Reading(source, stated, cell)
        else:
            yield Reading(source, stated, cell, cell.scale.powers[0], scaling="lost")
    elif stated.scale and not figure.scale and stated.digits == figure.digits:
        yield Reading(source, stated, cell, scaling="lost")
    elif figure.scale and not (stated.scale or (cell and cell.scale)):
        for power in _USUAL_POWERS if cell else source.powers:
            exact = stated.value.scaleb(power)
            if exact == figure.value or is_rounded(claim, figure, exact):
                yield Reading(source, stated, cell, power, exact == figure.value, "assumed")


def _may_be_excepted(cell: Cell) -> bool:
    """Whether it looks like one of the amounts per share that a unit line leaves out."""
    cents = cell.token.digits.partition(".")[2]
    return cell.scale.has_exceptions and len(cents) >= 2 and Decimal(cell.token.key) < _SMALL_PRICE


def _measures_nothing(figure: Token, stated: Token, source: Source) -> bool:
    """The 5 of "page 5", "Note 5", "May 5" or "5 stores" does not bear out "5%"."""
    if figure.unit is None or stated.unit or stated.scale or figure.is_year:
        return False
    body = source.body
    if stated not in body.places or stated.is_in_name or is_date(body, stated):
        return True
    at = body.places[stated]
    is_label = (
        at > 0
        and stated.gap == " "
        and re.search(r"\w [A-Z][a-z]+ \Z", body.plain[max(stated.start - 20, 0) : stated.start])
    )
    counts = any(t.is_content and t.gap == " " for t in body.tokens[at + 1 : at + 2])
    return bool(is_label) or (counts and figure.unit.measures in (*CURRENCIES, "share"))


def _is_other_currency(figure: Token, cell: Cell) -> bool:
    is_money = figure.unit is not None and figure.unit.measures in CURRENCIES
    return is_money and not cell.token.unit and not may_be_same(figure.unit, cell.scale.currency)
