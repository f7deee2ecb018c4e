"""Which year a sentence gives each of its figures for."""

import re
from functools import lru_cache
from itertools import pairwise

from ..text.wording import MONTH_NUMBERS, Token, Wording

# After these words a figure belongs to the period before the one that is named.
_OF_EARLIER_PERIOD = re.compile(
    r"\b(?:from|than|versus|vs|against|compared|prior|previous|earlier|last|beginning|opening"
    r"|start)\b|[从由较比]|[上去]年|[期年]初",
    re.IGNORECASE,
)


def year_of(token: Token) -> int | None:
    return int(token.key) if token.is_year and int(token.key) > 1900 else None


def is_date(wording: Wording, token: Token) -> bool:
    """Whether a number is a year, or the day or month of a date."""
    if token.is_year or token.written.endswith("日") or wording.plain.startswith("月", token.end):
        return True
    at = wording.places[token]
    beside = wording.tokens[max(at - 1, 0) : at + 2]
    is_day = token.key.isdigit() and len(token.key) <= 2 and not token.unit
    return is_day and any(t.key in MONTH_NUMBERS and t.written[0].isupper() for t in beside)


@lru_cache(maxsize=256)
def amounts_in(wording: Wording) -> list[Token]:
    """Its numbers that measure or count something."""
    return [
        token
        for token in wording.numbers
        if token.kind == "number" and token.value is not None
        if not (token.is_in_name or is_date(wording, token))
    ]


def years_of_figures(wording: Wording, figures: list[Token]) -> dict[Token, int]:
    """The year of each figure, where the sentence leaves no doubt of it."""
    years = [token for token in wording.numbers if year_of(token)]
    if len(years) == len(figures) > 1:
        in_order = sorted([*years, *figures], key=lambda token: token.start)
        alternates = all(a.is_year != b.is_year for a, b in pairwise(in_order))
        if alternates or re.search("respectively|分别", wording.plain):
            return {figure: int(year.key) for figure, year in zip(figures, years, strict=True)}
    if len({year.key for year in years}) != 1:
        return {}
    if len(figures) > 1 or _OF_EARLIER_PERIOD.search(wording.plain, 0, figures[0].start):
        return {}
    return {figures[0]: int(years[0].key)}
