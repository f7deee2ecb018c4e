"""A figure of a draft or a document, with what it measures and for when."""

import re
from dataclasses import dataclass, field

from ..text.units import CURRENCIES
from ..text.wording import Token
from .periods import Period
from .vocabulary import Terms

SHARE = "share"
_LOOSE_UNIT = re.compile(
    r"[ -]?(?:(?P<cents>cents?\b|¢)|(?:percentage )?(?:points?|pts?|pp)\b|(bps?\b))"
)
MOST_FIGURES = 60


@dataclass(eq=False)
class Figure:
    token: Token
    written: str
    amounts: tuple[float, ...]  # It has several if its table's scale may or may not apply.
    measures: str  # This is what its unit measures, or "" for a bare number.
    subject: Terms  # These are the words of its clause, or its row and column.
    context: Terms = frozenset()  # These stand further off.
    period: Period = field(default_factory=Period)
    is_change: bool = False
    is_base: bool = False  # It is what another figure is compared with: "up from 200".
    direction: int = 0  # This is 1 if it rose and -1 if it fell.
    is_negative: bool = False
    lacks_scale: bool = False  # Its table's scale is given nowhere, as in an excerpt.
    part: Terms = frozenset()  # A table's figure may be for only this part of the business.
    whose: Terms = frozenset()  # An earlier figure was of this, and so this one may be.
    counts: Terms = frozenset()  # These words follow a number with no unit: "597 stores".
    leader: "Figure | None" = None  # It takes its subject from this one: "rose 5% to 210".

    @property
    def amount(self) -> float:
        return self.amounts[0]

    @property
    def is_share(self) -> bool:
        return self.measures == SHARE

    @property
    def is_money(self) -> bool:
        return self.measures in CURRENCIES


def measured(token: Token, following: str, subject: Terms) -> Figure:
    """Make a figure of a number, whose amount is in the smallest unit of its kind."""
    unit, amount, written = token.unit, float(token.key), token.written
    measures = unit.measures if unit else ""
    amount *= float(unit.size) if unit else 1
    if not unit and (loose := _LOOSE_UNIT.match(following)):
        measures, written = "dollars" if loose["cents"] else SHARE, written + loose[0]
        amount /= 100 if loose.lastindex else 1
    return Figure(token, written, (amount,), measures, subject)
