"""Give each figure of a sentence its year, quarter or half."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ..text.wording import Token, Wording
from .clauses import COMPARES, Clause
from .figures import Figure
from .periods import SPAN, Period
from .vocabulary import terms_of

_YEAR_BEFORE = re.compile(
    r"\b(?:year (?:earlier|ago|before)|(?:prior|previous|last|preceding|earlier)[ -]"
    r"(?:fiscal )?year|year-ago|previously(?! (?!expected)\w+ed\b)|formerly(?! of))|[上去前]一?年",
    re.IGNORECASE,
)
_AFTER_COMPARISON = re.compile(rf"(?:{COMPARES}|\b(?:from|than|over|on|since)\b)\D*$", re.I)
_YEAR = r"(?:19|20)\d\d"
_LISTED_YEAR = rf"(?:[Ff]iscal (?:year )?|FY |[A-Z][a-z]+ \d\d?, )?{_YEAR}年?"
_YEAR_LIST = re.compile(
    rf"{_YEAR}年?(?:(?:, |、){_LISTED_YEAR})*(?:,? and (?:in )?|[和及、]){_LISTED_YEAR}"
)
_CAUSE = re.compile(r", (?:helped|driven|hurt|due|thanks|reflecting|because|despite)\b")
_DATES_AN_EVENT = re.compile(rf"\bin [A-Z][a-z]+ {_YEAR},? and\b")


def period_of(wording: Wording, token: Token, clause: Clause, figure: Figure) -> Period:
    text = wording.plain
    years = [year for year in wording.numbers if year.year and year.start < clause.end]
    own = [year for year in years if year.start >= clause.own_start]
    if not figure.is_base:
        earlier = [year for year in years if year.start >= clause.start]
        own = own or [year for year in earlier if not _dates_an_aside(text, year)]
        # In "7% higher than in 2022", the year is not the figure's.
        own = [
            year
            for year in own
            if not _AFTER_COMPARISON.search(text[max(clause.start, year.start - 24) : year.start])
            or (year.start < token.start and not figure.leader and not figure.is_change)
            or (year.start > token.start and " on " in text[token.end : year.start])
        ]
    if not figure.is_change and (said := _YEAR_BEFORE.search(text, clause.start, clause.end)):
        since = token.end if said.start() > token.start else clause.start
        is_compared = _AFTER_COMPARISON.search(text[since : said.start()])
        figure.is_base |= not is_compared and (
            not figure.leader or said.start() >= clause.own_start
        )
    nearest = min(own, key=lambda year: abs(year.start - token.start), default=None)
    return Period.of(text[clause.start : clause.end], _years([nearest] if nearest else []))


def _dates_an_aside(text: str, year: Token) -> bool:
    """In "The firm, founded in 1967, employs 900", the year is not that of the figure."""
    aside = re.search(r"[,(] ?([^,()]*)$", text[: year.start])
    return bool(aside and terms_of(aside[1]) and text[year.end :].lstrip()[:1] in (",", ")"))


def spread_periods(wording: Wording, figures: Sequence[Figure]) -> None:
    """Deal out a list of years, or give each figure the period of those beside it."""
    listed = _YEAR_LIST.search(wording.plain)
    years = [
        y for y in wording.numbers if y.year and listed and listed.start() <= y.start < listed.end()
    ]
    by_kind: dict[object, list[Figure]] = defaultdict(list)
    for figure in figures if years else ():
        by_kind[figure.measures, figure.is_change].append(figure)
    for alike in by_kind.values():
        for at, figure in enumerate(alike):
            given = years if len(alike) % len(years) else [years[at % len(years)]]
            figure.period, figure.is_base = replace(figure.period, years=_years(given)), False
            if at % len(years):
                first = alike[at - at % len(years)]
                first.subject = figure.subject = first.subject | figure.subject
    _spread_spans(wording.plain, figures)
    current = [figure for figure in figures if not figure.is_base]
    span = Period.of(_CAUSE.split(wording.plain)[0])
    for figure in figures:
        mates = [f for f in current if (f.leader or f) is (figure.leader or figure)]
        mates = [f for f in mates if figure.is_base or f.is_change != figure.is_change]
        earlier = [f for f in reversed(current) if f.token.start < figure.token.start]
        earlier = [] if _DATES_AN_EVENT.search(wording.plain, 0, figure.token.start) else earlier
        known = next((f.period for f in (*mates, *earlier) if f.period.years), Period())
        if figure.is_base:
            known = replace(known, years=frozenset(year - 1 for year in known.years))
        figure.period = figure.period.within(known).within(span)


def _spread_spans(text: str, figures: Sequence[Figure]) -> None:
    """Deal out "in the quarter and the first six months, 5% and 8%, respectively"."""
    spans = [Period.of(found[0]).months for found in SPAN.finditer(text)][:2]
    if "respectively" in text and len(set(spans)) == 2:
        for first, second in pairwise(figures):
            if text[first.token.end : second.token.start] == " and ":
                first.period = replace(first.period, months=spans[0])
                second.period = replace(second.period, months=spans[1], quarter=0)


def _years(tokens: Sequence[Token]) -> frozenset[int]:
    return frozenset(token.year for token in tokens if token.year)
