"""Work out which year a sentence gives each of its figures for."""

import re
from itertools import pairwise

from .wording import Token, Wording

# After these words, a figure belongs to the period before the year that is named.
_OF_EARLIER_PERIOD = re.compile(
    r"\b(?:from|than|versus|vs|against|compared|prior|previous|earlier|last|beginning|opening"
    r"|start)\b|[从由较比]|[上去]年|[期年]初",
    re.IGNORECASE,
)


def years_by_figure(wording: Wording, figures: list[Token]) -> dict[Token, int]:
    """Map figures to their years, but only where the sentence leaves no doubt."""
    years = [token for token in wording.numbers if token.year]
    if len(years) == len(figures) > 1:
        in_order = sorted([*years, *figures], key=lambda token: token.start)
        alternates = all(a.is_year != b.is_year for a, b in pairwise(in_order))
        if alternates or re.search("respectively|分别", wording.plain):
            return {figure: int(year.key) for figure, year in zip(figures, years, strict=True)}
    if len({year.key for year in years}) != 1 or len(figures) != 1:
        return {}
    if _OF_EARLIER_PERIOD.search(wording.plain, 0, figures[0].start):
        return {}
    return {figures[0]: int(years[0].key)}
