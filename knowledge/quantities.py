"""Whether a source bears out a number and its unit."""

from decimal import Decimal

from .sources import Source
from .terms import stem
from .units import DAYS, PERCENT
from .wording import Token, Wording

_ABOUT = "about around approximately roughly nearly almost some 约 近"
_ABOVE = "over more above least 超 逾"
_BELOW = "under less fewer below"
_HEDGES = {
    stem(word): direction
    for direction, words in ((0, _ABOUT), (1, _ABOVE), (-1, _BELOW))
    for word in words.split()
}
_ROUNDING_ERROR = Decimal("0.1")


def bears_out(source: Source, claim: Wording, number: Token) -> bool:
    """Whether it gives the number with the same unit or none, an equal quantity, or one near it."""
    if number.key in source.implied_numbers and (number.unit is None or "50" in number.key):
        return True
    return any(
        are_equal(number, stated) or is_rounded(claim, number, stated)
        for stated in source.stated_numbers
    )


def are_equal(number: Token, stated: Token) -> bool:
    return (
        number.amount == stated.amount
        or (number.key == stated.key and not (number.unit and stated.unit))
        or (number.key == stated.key and {number.unit, stated.unit} == DAYS)
        or _is_same_hour(number, stated)
        or _is_fraction(stated, number)
        or _is_short_year(number, stated)
        or _is_short_year(stated, number)
    )


def is_rounded(claim: Wording, number: Token, exact: Token) -> bool:
    """Whether the claim says "about 1.5 million" or "over 1.4 million" of 1,487,000."""
    if number.unit != exact.unit or number.is_year:
        return False
    at = claim.places[number]
    directions = [_HEDGES[key] for key in claim.keys[max(at - 2, 0) : at] if key in _HEDGES]
    if not directions or number.key.count(".") > 1 or exact.key.count(".") > 1:
        return False
    rounded, value = Decimal(number.key).normalize(), Decimal(exact.key)
    step = Decimal(1).scaleb(int(rounded.as_tuple().exponent))
    is_near = abs(value - rounded) < min(step, value * _ROUNDING_ERROR)
    return is_near and (value - rounded) * directions[-1] >= 0


def _is_same_hour(number: Token, stated: Token) -> bool:
    """5 pm is 17:00."""
    afternoon, other = (number, stated) if number.is_afternoon else (stated, number)
    return afternoon.is_afternoon and other.key == str(int(afternoon.key) + 12)


def _is_fraction(stated: Token, number: Token) -> bool:
    """A spreadsheet's 20% is read as 0.2."""
    is_bare = stated.unit is None and stated.key.startswith("0.") and stated.key.count(".") == 1
    return is_bare and number.unit == PERCENT and Decimal(stated.key) * 100 == Decimal(number.key)


def _is_short_year(short: Token, full: Token) -> bool:
    """The 95 of "1990-95"."""
    return full.is_year and short.gap in ("-", "–", "/", "'") and short.key.zfill(2) == full.key[2:]
