"""The value of a figure in a calculation, and how a result may be rounded and signed."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from ...text.quantities import is_rounded, last_digit_value, written_amount
from ...text.units import Unit, is_share, unit_factor
from ...text.wording import Token, Wording
from ..sources.source import Source
from ..sources.tables import Cell
from .expressions import Span

# A model's division is often wrong in the fourth digit, which misleads nobody and is allowed.
_SLACK = 1e-3
_FLOAT_ERROR = 1e-12
_SAYS_NEGATIVE = re.compile(
    r"\b(?:negative|minus|loss|lost|deficit|outflow|use[ds]?|spen[dt]|pa(?:id|y)|cost|expen"
    r"|charge|decreas|declin|fell|fall|drop|down|reduc|lower|less|below|shr[ai]nk|contract)"
    r"|[负亏损减降跌少低]|支出|流出",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Value:
    amount: float  # This is unsigned and in full: 4.49e9 for "$4.49 billion", and 0.25 for "25%".
    written: str
    unit: Unit | None = None
    power: int = 0  # The figure was shown at this scale, by a word or by its table.
    cites: frozenset[int] = frozenset()
    years: frozenset[int] = frozenset()
    is_negative: bool = False
    per: str = ""
    # These say where it came from, for showing it. No check depends on them.
    token: Token | None = field(default=None, compare=False)
    formula: str = field(default="", compare=False)
    inputs: tuple["Value", ...] = field(default=(), compare=False, repr=False)

    @staticmethod
    def of(token: Token, source: Source, cell: Cell | None, year: int | None = None) -> "Value":
        """Return the value of a source's number, at the scale of its table if it has a cell."""
        power = cell.scale.powers[0] if cell and cell.scale else 0
        amount, cites = written_amount(token) * 10**power, frozenset([source.number])
        years = cell.years if cell else frozenset([year] if year else [])
        is_negative, power = bool(cell and cell.is_negative), power or token.scale
        return Value(
            amount, token.written, token.unit, power, cites, years, is_negative, token.per, token
        )

    @property
    def is_share(self) -> bool:
        return is_share(self.unit)


def has_minus(wording: Wording, figure: Token) -> bool:
    """Return whether a minus sign precedes a figure. A dash between two numbers is not one."""
    return re.search(r"(?<![A-Za-z\d%)])[-−]\Z", wording.before(figure, 2)) is not None


def is_shown_negative(wording: Wording, figure: Token) -> bool:
    is_bracketed = wording.before(figure, 1) == "("
    return has_minus(wording, figure) or is_bracketed or says_negative(wording.plain)


def says_negative(text: str) -> bool:
    return _SAYS_NEGATIVE.search(text) is not None


def matches_result(claim: Wording, figure: Token, span: Span, is_inexact: bool = False) -> bool:
    """Return whether a figure is a fair rounding of a result in the span, ignoring signs."""
    value = float(figure.key)
    low, high = sorted(abs(end) / unit_factor(figure.unit) for end in span)
    nearest = min(max(value, low), high)
    error = abs(value - nearest)
    if error <= nearest * (_SLACK if is_inexact else _FLOAT_ERROR):
        return True
    if "." in figure.digits and error < float(last_digit_value(figure)) / 2 - _FLOAT_ERROR:
        return True
    return is_rounded(claim, figure, Decimal(f"{nearest:.12g}"))


def format_like(figure: Token, amount: float) -> str:
    """Format an amount with a figure's unit and scale, and at least its precision."""
    face = amount / unit_factor(figure.unit) / 10**figure.scale
    decimals = max(len(figure.digits.partition(".")[2]), 2 if abs(face) >= 1 else 4)
    digits = f"{abs(face):,.{decimals}f}".rstrip("0").rstrip(".")
    styled, count = re.subn(r"\d(?:[\d,.]*\d)?", digits, figure.written, count=1)
    return "-" * (face < 0) + (styled if count else digits)
