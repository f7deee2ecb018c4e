"""Find where a source states a figure: in any spelling, at its table's scale, or unrounded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from ...text.quantities import are_equal, is_rounded, units_agree
from ...text.units import CURRENCIES, convert, units_compatible
from ...text.wording import Token, Wording
from .source import Source, Sources
from .tables import Cell

Powers = Sequence[int]
Scaling = Literal["right", "lost", "assumed"]
"""A scale is `lost` if the claim omits the source's, and `assumed` if the source shows none."""

_USUAL_POWERS = (3, 4, 6, 8, 9)
_SMALL_PRICE = 1000
_LABEL = re.compile(r"\w [A-Z][a-z]+ \Z")


@dataclass(frozen=True)
class FigureMatch:
    source: Source
    token: Token
    cell: Cell | None
    power: int = 0  # The source's number was multiplied by this power of ten.
    is_exact: bool = True
    scaling: Scaling = "right"


Matches = list[FigureMatch]


def find_matches(claim: Wording, figure: Token, sources: Sources, powers: Powers) -> Matches:
    """Find every match. `powers` are the scales of the claim's context, such as "in millions"."""
    own_powers = [0] if figure.scale else [0, *powers]
    return [
        match
        for source in sources
        for stated in source.numbers.candidates(figure)
        if (match := next(_matches(claim, figure, own_powers, source, stated), None))
    ]


def _matches(
    claim: Wording, figure: Token, own_powers: Powers, source: Source, stated: Token
) -> Iterator[FigureMatch]:
    cell = source.cells.get(stated)
    if figure.per and stated.per and figure.per != stated.per:
        return
    if figure.value is None or stated.value is None or not units_agree(figure, stated):
        if are_equal(figure, stated):
            yield FigureMatch(source, stated, cell)
        elif figure.unit and stated.unit and stated.value is not None:
            exact = convert(stated.value, stated.unit, figure.unit)
            if exact is not None and is_rounded(claim, figure, exact):
                yield FigureMatch(source, stated, cell, is_exact=False)
        return
    if cell is None and _is_unitless(figure, stated, source):
        return
    currency = cell.scale.currency if cell and not stated.unit else None
    if figure.is_money and not units_compatible(figure.unit, currency):
        return
    # A row's first cell follows a label, but is not a version number as "Python 3.10" is.
    is_in_row = cell is not None and len(cell.row.cells) > 1
    is_same = are_equal(figure, stated) or (is_in_row and figure.key == stated.key)
    for own_power in own_powers:
        for power in (cell.scale.powers if cell else ()) or (0,):
            exact = stated.value.scaleb(power - own_power)
            if is_same if own_power == power else exact == figure.value:
                yield FigureMatch(source, stated, cell, power)
            if not (stated.is_version and not cell) and is_rounded(claim, figure, exact):
                yield FigureMatch(source, stated, cell, power, is_exact=False)
    if stated.digits and not (stated.is_in_name or stated.is_year):
        yield from _at_another_scale(claim, figure, source, stated)


def _at_another_scale(
    claim: Wording, figure: Token, source: Source, stated: Token
) -> Iterator[FigureMatch]:
    """Match digits whose scale the claim drops or adds, so that the fault can be named."""
    cell = source.cells.get(stated)
    assert stated.value is not None
    if cell and cell.scale and are_equal(figure, stated):
        if _may_be_per_share(cell) or (figure.unit and not figure.is_money):
            yield FigureMatch(source, stated, cell)
        else:
            yield FigureMatch(source, stated, cell, cell.scale.powers[0], scaling="lost")
    elif stated.scale and not figure.scale and stated.digits == figure.digits:
        yield FigureMatch(source, stated, cell, scaling="lost")
    elif figure.scale and not (stated.scale or (cell and cell.scale)):
        for power in _USUAL_POWERS if cell else source.powers:
            exact = stated.value.scaleb(power)
            if exact == figure.value or is_rounded(claim, figure, exact):
                yield FigureMatch(source, stated, cell, power, exact == figure.value, "assumed")


def _may_be_per_share(cell: Cell) -> bool:
    """Return whether a cell looks exempt under "in millions, except per-share amounts"."""
    cents = cell.token.digits.partition(".")[2]
    return cell.scale.has_exceptions and len(cents) >= 2 and Decimal(cell.token.key) < _SMALL_PRICE


def _is_unitless(figure: Token, stated: Token, source: Source) -> bool:
    """Return whether a bare number lacks the figure's unit: "page 5" does not support "5%"."""
    if figure.unit is None or stated.unit or stated.scale or figure.is_year:
        return False
    body = source.body
    if stated not in body.places or stated.is_in_name or body.is_date(stated):
        return True
    at = body.places[stated]
    is_label = at > 0 and stated.gap == " " and _LABEL.search(body.before(stated, 20))
    counts = any(t.is_content and t.gap == " " for t in body.tokens[at + 1 : at + 2])
    return bool(is_label) or (counts and figure.unit.measures in (*CURRENCIES, "share"))
