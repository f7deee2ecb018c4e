"""Check that the documents give a claim's dates for what the claim says."""

import re
from collections.abc import Iterator

from ..verify.findings import excerpt
from .bearing import CLAUSE_END, CLOSE, NEARLY_AS_CLOSE, VERY_CLOSE, Bearing
from .dates import Date, find_dates, has_date
from .doubts import Doubt
from .lines import Line
from .name_checks import find_names

_PLANS = re.compile(r"\b(?:aim|plan|expect|guid|intend|target|forecast|will|should)", re.IGNORECASE)
_ON_TOPIC = 0.3


class DateJudge:
    def __init__(self, bearing: Bearing) -> None:
        self._bearing, self._terms = bearing, bearing.terms
        self._claim, self._dossier, self._behind = bearing.claim, bearing.dossier, bearing.behind

    def doubts(self) -> Iterator[Doubt]:
        claim, behind = self._claim, self._behind
        top = self._bearing.closest[0][0] if self._bearing.closest else 0
        least = max(top * CLOSE, min(top, _ON_TOPIC))
        lines = [*behind, *(line for share, line in self._bearing.closest if share >= least)]
        is_tabled = any(f.cell and f.figure.period.years for line in behind for f in line.facts)
        reported = {claim.period.year, *(self._dossier.years[one.passage.source] for one in lines)}
        for date in find_dates(claim.wording.plain):
            # The period of a figure has been checked with the figure.
            years = range(date.year - bool(_PLANS.search(claim.wording.plain)), date.year + 2)
            is_period = is_tabled or not reported.isdisjoint(years)
            if moved := self._in_other_part_of_year(date):
                said = excerpt(moved.text)
                yield Doubt(f"It is not the {date.written}: {{0}} says {said}.", (moved,))
            if (is_period and not date.month) or any(has_date(line, date) for line in lines):
                continue
            if self._is_part_of_a_name(date) or self._fits_own_clause(date):
                continue
            is_known = any(has_date(line, date) for line in self._dossier.lines)
            close = (
                one
                for part, one in self._bearing.closest
                if part >= max(top * NEARLY_AS_CLOSE, 0.45)
            )
            dated = (line for line in (*behind, *close) if not line.is_row)
            rival = next((one for one in dated if _has_date_like(one, date)), None)
            if dated_otherwise := self._dated_otherwise(date):
                rival, is_known = dated_otherwise, False
            if rival and (rival in behind or not (is_known and claim.figures)):
                said = excerpt(rival.text)
                yield Doubt(
                    f"The date {date.written} is not in {{0}}, which says {said}.", (rival,)
                )
            elif not is_known or not (behind or claim.figures or date.month):
                yield Doubt(
                    f"The documents do not give the date {date.written} for this.", is_lack=True
                )

    def _in_other_part_of_year(self, date: Date) -> Line | None:
        close = [line for share, line in self._bearing.closest if share >= VERY_CLOSE]
        if self._claim.figures or any(has_date(line, date) for line in close):
            return None
        dated = ((line, given) for line in close for given in find_dates(line.text))
        return next(
            (line for line, given in dated if given.year == date.year and not date.month), None
        )

    def _is_part_of_a_name(self, date: Date) -> bool:
        """A plan may be called "Vision 2030"."""
        name = re.search(rf"(?<=\w )[A-Z]\w+ {re.escape(date.written)}", self._claim.wording.plain)
        return (
            name is not None
            and not date.month
            and any(name[0] in line.text for line in self._dossier.lines)
        )

    def _dated_otherwise(self, date: Date) -> Line | None:
        """Find what is said of the claim's rarest name, if that never comes with its date."""
        dossier = self._dossier
        names = (self._bearing.terms_in(written) for written in find_names(self._claim.wording))
        name = max(filter(None, names), key=lambda n: max(map(dossier.rarity, n)), default=None)
        lines = [line for line in dossier.lines_with(name) if name <= line.terms] if name else []
        if any(has_date(line, date) for line in lines):
            return None
        dated = (line for line in lines if not line.is_row and _has_date_like(line, date))
        return max(dated, key=lambda line: dossier.coverage(self._terms, line), default=None)

    def _fits_own_clause(self, date: Date) -> bool:
        """In "The firm, founded in 1850, employs 70 people", the date is a claim apart."""
        clauses = re.split(rf",(?! ?\d)|[()]|{CLAUSE_END.pattern}| and ", self._claim.wording.plain)
        terms = self._bearing.terms_in(next((one for one in clauses if date.written in one), ""))
        ranked = self._bearing.ranked(terms) if terms < self._terms else []
        least = max(CLOSE, ranked[0][0] * VERY_CLOSE) if ranked else 1
        return any(share >= least and has_date(line, date) for share, line in ranked)


def _has_date_like(line: Line, date: Date) -> bool:
    return any(given.month or not date.month for given in find_dates(line.text))
