"""The year, quarter or half that a figure is given for."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ..text.editions import find_editions

_MOST_CACHED = 1000
_SPANS = {
    3: r"\bquarter\b|\bq[1-4]\b|\b(?:three|3)[ -]months\b|\b1[2-4] weeks ended|季度",
    6: r"\b(?:first|second)[ -]half|\bh[12]\b|\b(?:six|6)[ -]months\b|\b2[4-7] weeks ended|半年",
    9: r"\b(?:nine|9)[ -]months\b|\b(?:36|39|40) weeks ended|前三季度",
    12: r"\bfull[ -]year\b|\byears? ended\b|\b(?:twelve|12) months ended\b|全年",
}
SPAN = re.compile("|".join(f"(?P<m{months}>{words})" for months, words in _SPANS.items()), re.I)


@dataclass(frozen=True)
class Period:
    """A field that is empty or 0 is not known."""

    years: frozenset[int] = frozenset()  # A year that ends in January has two names.
    months: int = 0
    quarter: int = 0

    @staticmethod
    @lru_cache(_MOST_CACHED)
    def of(text: str, years: frozenset[int] = frozenset()) -> "Period":
        spans = {int((found.lastgroup or "")[1:]) for found in SPAN.finditer(text)}
        months = spans.pop() if len(spans) == 1 else 0
        quarters = set(find_editions(re.sub(r"(?i)quarter (?=[1-4]\b)", "q", text)).quarters)
        return Period(years, months, quarters.pop() if len(quarters) == 1 and months == 3 else 0)

    @property
    def year(self) -> int:
        return max(self.years, default=0)

    def within(self, outer: "Period") -> "Period":
        """Take what is not known from the period of the text around it."""
        quarter = self.quarter or (outer.quarter if self.months in (0, outer.months) else 0)
        return Period(self.years or outer.years, self.months or outer.months, quarter)

    def may_have_span_of(self, other: "Period") -> bool:
        pairs = ((self.months, other.months), (self.quarter, other.quarter))
        return all(ours == theirs or not (ours and theirs) for ours, theirs in pairs)
