"""Decide whether two numbers state the same quantity, exactly or after rounding."""

from decimal import Decimal

from .terms import stem
from .units import PERCENT, unit_factor, units_compatible
from .wording import Token, Wording

_ABOUT = "about around approximately approx roughly nearly almost some circa 约 近 左右"
_ABOVE = "over more above least exceed 超 逾"
_BELOW = "under less fewer below"
_HEDGES = {
    stem(word): direction
    for direction, words in ((0, _ABOUT), (1, _ABOVE), (-1, _BELOW))
    for word in words.split()
}
_MOST_ROUNDING = Decimal("0.05")
_MOST_HEDGED_ROUNDING = Decimal("0.1")


def are_equal(number: Token, stated: Token) -> bool:
    if number.is_version or stated.is_version:
        return _is_same_version(number, stated)
    return (
        number.amount == stated.amount
        or (number.key == stated.key and units_agree(number, stated))
        or _is_same_hour(number, stated)
        or _is_fraction(stated, number)
        or _is_fraction(number, stated)
        or _is_short_year(number, stated)
        or _is_short_year(stated, number)
    )


def units_agree(number: Token, stated: Token) -> bool:
    is_yen = {token.unit.measures for token in (number, stated) if token.unit} == {"yuan", "yen"}
    return units_compatible(number.unit, stated.unit) or (
        is_yen and "¥" in number.written + stated.written
    )


def last_digit_value(number: Token) -> Decimal:
    """Return the place value of the number's last digit: 10,000 for "4.49 million"."""
    decimals = (number.digits or number.key).partition(".")[2]
    return Decimal(1).scaleb(number.scale - len(decimals))


def written_amount(token: Token) -> float:
    return float(token.key) * unit_factor(token.unit)


def is_rounded(claim: Wording, number: Token, exact: Decimal | int) -> bool:
    """Return whether `number` fairly rounds `exact`, given any hedge such as "about"."""
    value = number.value
    if value is None or number.is_year or number.is_version or number.is_in_name:
        return False
    error = exact - value
    if abs(error) > exact * _MOST_HEDGED_ROUNDING:
        return False
    if (direction := _hedge_direction(claim, number)) is None:
        is_all = number.unit == PERCENT and value == 100  # 99.9% must not round to 100%.
        return not is_all and abs(error) <= min(
            last_digit_value(number) / 2, exact * _MOST_ROUNDING
        )
    # In "about 1,500", the trailing zeros are not significant.
    last_nonzero_place = Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))
    step = last_digit_value(number) if "." in number.digits else last_nonzero_place
    return abs(error) < step and error * direction >= 0


def _hedge_direction(claim: Wording, number: Token) -> int | None:
    """Return 1 after "over", -1 after "under", 0 after "about", and None with no hedge."""
    at = claim.places[number]
    directions = [_HEDGES[key] for key in claim.keys[max(at - 2, 0) : at] if key in _HEDGES]
    if directions:
        return directions[-1]
    before, after = claim.before(number).rstrip("* "), claim.plain[number.end : number.end + 2]
    return 0 if before.endswith(("~", "≈")) or after.startswith(("左右", "多", "余")) else None


def _is_same_version(number: Token, stated: Token) -> bool:
    """Match "Python 3" with "Python 3.10", but not "Python 3.1" with "Python 3.10"."""
    if number.unit or stated.unit:
        return number.key == stated.key
    return f"{stated.digits}.".startswith(f"{number.digits or number.key}.") or (
        number.digits == f"{stated.digits}.0"
    )


def _is_same_hour(number: Token, stated: Token) -> bool:
    """Match "5 pm" with "17:00"."""
    afternoon, other = (number, stated) if number.is_afternoon else (stated, number)
    return afternoon.is_afternoon and other.key == str(int(afternoon.key) + 12)


def _is_fraction(stated: Token, number: Token) -> bool:
    """Match "20%" with the 0.2 that a spreadsheet stores."""
    is_bare = stated.unit is None and stated.value is not None and stated.value < 1
    return is_bare and number.unit == PERCENT and Decimal(stated.key) * 100 == number.value


def _is_short_year(short: Token, full: Token) -> bool:
    """Match the 95 of "1990-95" with 1995."""
    return full.is_year and short.gap in ("-", "–", "/", "'") and short.key.zfill(2) == full.key[2:]
