"""Decide whether a draft's figure fairly states an exact amount."""

import re
from dataclasses import dataclass
from decimal import Decimal

from ..text.units import convert
from .figures import Figure

_ABOUT = r"about|around|approx\w*\.?|roughly|nearly|almost|some|close to|circa|[~≈约近]"
_ABOVE = r"over|more than|above|at least|exceed\w*|topp\w+|(?:sur)?passed|north of|超过?|逾"
_BELOW = r"under|less than|fewer than|below|shy of|short of|不[到足]"
_HEDGE = re.compile(rf"(?:{_ABOUT}|(?P<above>{_ABOVE})|(?P<below>{_BELOW})) ?$", re.IGNORECASE)
_MOST_ROUNDING, _MOST_HEDGED, _LEAST_HEDGED = 0.05, 0.1, 0.01
_FLOAT_ERROR, _HALF = 1e-9, 0.5


@dataclass(frozen=True)
class Range:
    """The exact amounts that a figure may stand for, as multiples of it."""

    figure: Figure
    low: float
    high: float

    @staticmethod
    def of(figure: Figure, text: str) -> "Range":
        token = figure.token
        face = Decimal(token.digits or token.key)
        if not face:
            return Range(figure, 1, 1)
        last_digit = float(Decimal(1).scaleb(int(face.as_tuple().exponent)) / face)
        # The zeros of "1,500" may or may not be significant.
        last_nonzero = float(Decimal(1).scaleb(int(face.normalize().as_tuple().exponent)) / face)
        step = last_digit if "." in token.digits else last_nonzero
        hedge = _HEDGE.search(text[: text.find(token.written)]) if token.written in text else None
        if hedge or re.search(rf"{re.escape(token.written)}(?:左右|[多余+])", text):
            slack = max(min(step, _MOST_HEDGED), last_digit / 2, _LEAST_HEDGED)
            if hedge and hedge.lastgroup:
                slack = max(slack, _MOST_ROUNDING)
                return Range(figure, *((1, 1 + slack) if hedge["above"] else (1 - slack, 1)))
            return Range(figure, 1 - slack, 1 + slack)
        is_round = step < _MOST_ROUNDING * 2 and not figure.is_share and face >= 1000
        slack = (step if is_round else last_digit) / 2
        is_counted = not (figure.is_share or token.scale or "." in token.digits or face >= 1000)
        slack = min(slack, _MOST_ROUNDING) if is_counted else slack
        return Range(figure, 1 - slack, 1 + slack)

    @property
    def width(self) -> float:
        """An unrelated amount falls in a wider range by chance more often."""
        return self.high - self.low

    def has(self, amount: float) -> bool:
        if self.figure.is_share and not self.figure.amount:
            return abs(amount) <= _HALF
        low, high = self.low - _FLOAT_ERROR, self.high + _FLOAT_ERROR
        return any(own * low <= abs(amount) <= own * high for own in self.figure.amounts)

    def admits(self, stated: Figure) -> bool:
        """Check a document's figure, in whatever unit and at its table's scale."""
        ours = self.figure
        if ours.token.per and stated.token.per and ours.token.per != stated.token.per:
            return False
        if ours.is_share and not stated.measures:  # A spreadsheet stores 20% as 0.2.
            return stated.amount < 1 and self.has(stated.amount * 100)
        if ours.is_money and not stated.measures and len(stated.amounts) > 1:
            return any(map(self.has, _as_money(stated)))
        if not ours.measures and stated.measures and not stated.is_money:
            return not stated.is_share and self.has(float(stated.token.key))
        if are_comparable(ours, stated):
            if stated.lacks_scale and ours.token.scale and ours.token.digits == stated.token.digits:
                return True
            return any(map(self.has, stated.amounts))
        unit, theirs = ours.token.unit, stated.token.unit
        value = convert(Decimal(stated.token.key), theirs, unit) if unit and theirs else None
        return unit is not None and value is not None and self.has(float(value * unit.size))


def are_comparable(ours: Figure, theirs: Figure) -> bool:
    if ours.measures and theirs.measures:
        return ours.measures == theirs.measures
    return not (ours.is_share or theirs.is_share)


def _as_money(stated: Figure) -> tuple[float, ...]:
    """Under "in millions", only an amount with cents can be exempt from the scale."""
    is_unscaled = stated.amounts[-1] == float(stated.token.key)
    has_cents = len(stated.token.digits.partition(".")[2]) >= 2
    return stated.amounts[:-1] if is_unscaled and not has_cents else stated.amounts
