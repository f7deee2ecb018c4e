"""Decide whether a document's figure is for the period that a claim means."""

from dataclasses import dataclass

from .dossier import Dossier
from .figures import Figure
from .lines import Fact
from .periods import Period

_YEARS_COVERED = 3


@dataclass(frozen=True)
class Timing:
    default: Period  # This is the draft's period, for a figure that names none.
    dossier: Dossier

    def agrees(self, figure: Figure, fact: Fact) -> bool:
        theirs, source = fact.figure.period, fact.line.passage.source
        reported = self.dossier.years[source]
        ours, years = figure.period.years, theirs.years
        # The quarter to July 2023 may be in fiscal 2024, and the draft may use either year.
        if source in self.dossier.ahead:
            if self.default.year == reported and reported + 1 not in ours:
                years = years if fact.cell else frozenset(year - 1 for year in years) | years
            else:
                years = frozenset([theirs.year + 1]) if fact.cell and years else years
                reported += 1
        # A year in the draft's title may be only that in which it was written.
        is_covered = not reported or reported - _YEARS_COVERED < self.default.year <= reported
        if not ours and (year := self.default.year if is_covered else reported):
            ours = frozenset([year - figure.is_base])
        if not years and fact.figure.is_base and reported:
            years = frozenset([reported - 1])
        # A draft that names a year as the document does never means the year's other name.
        if fact.cell and len(years) > 1 and self.default.year != reported - 1:
            latest = max((other.figure.period.year for other in fact.series), default=0)
            years = frozenset([theirs.year]) if latest == reported else years
        is_same_year = not (ours and years) or not ours.isdisjoint(years)
        return is_same_year and figure.period.within(self.default).may_have_span_of(theirs)

    def counterpart(self, figure: Figure, fact: Fact) -> Fact | None:
        """Return what a fact's row or sentence gives for the claim's period."""
        same = (f for f in (*fact.series, *fact.line.facts) if _kind(f) == _kind(fact))
        dated = (f for f in same if f.figure.period.years or fact.figure.is_base)
        return next((other for other in dated if self.agrees(figure, other)), None)


def _kind(fact: Fact) -> object:
    return fact.figure.subject, fact.figure.is_share, fact.figure.is_change
