"""Judge each figure of a claim by the facts that are about the same thing.

A long filing has almost any short number somewhere. So a figure passes only if the fact that agrees
with it fits the claim about as well as the best fact that does not.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise

from .amounts import Range
from .assertions import Assertion
from .calculations import Calculation, changes, ratios, sums
from .dates import find_dates, has_date
from .direction_checks import check_movement
from .dossier import AS_GOOD, CLEARLY_ABOUT, ON_TOPIC, Dossier, Fit
from .explanations import contradicted, miscalculated, not_given, of_other_period
from .figures import Figure
from .lines import Fact, Line
from .outcomes import Outcome
from .rivals import LEAD, NAMED, is_coincidence, is_rival, is_same_thing, lacks_unit, overrules
from .timing import Timing
from .vocabulary import REVENUE

_CHANCE, _FEWEST_TRIES, _MOST_TRIES = 0.4, 6, 200  # A shorter figure gets fewer calculations.
_MOST_ROWS, _PARTS_FOR_A_TERM = 4, 3


class FigureJudge:
    """Judges the figures of one claim. `recent` are the facts behind the sentence before it."""

    def __init__(self, claim: Assertion, dossier: Dossier, recent: Sequence[Fact]) -> None:
        self._claim, self._dossier, self._recent = claim, dossier, recent
        self._timing = Timing(claim.period, dossier)
        self._outcomes: dict[Figure, Outcome] = {}

    def outcomes(self) -> list[Outcome]:
        # A level is found first, since it tells which row a change or a comparison belongs to.
        order = sorted(self._claim.figures, key=lambda f: (f.is_change, f.is_base, f.is_share))
        for figure in order:
            allowed = Range.of(figure, self._claim.wording.plain)
            self._outcomes[figure] = outcome = (
                self._by_anchor(allowed) or self._by_row(allowed) or self._by_fit(allowed)
            )
            # "Rose 5% to 210" goes one way, and one doubt of that is enough.
            is_told = any(other.doubt for other in self._beside(figure) if other.agreeing)
            if not (outcome.doubt or is_told):
                outcome.doubt = check_movement(self._claim, outcome)
        return [self._outcomes[figure] for figure in self._claim.figures]

    def _by_anchor(self, allowed: Range) -> Outcome | None:
        """Judge the 5% and the 200 of "rose 5% to 210 from 200" by the row that has the 210."""
        figure = allowed.figure
        anchors = self._anchors(figure) if figure.is_change or figure.is_base else []
        for anchor in anchors:
            for fact in anchor.line.facts:
                theirs = fact.figure
                is_mate = fact is not anchor and (
                    fact.cell or theirs.subject & anchor.figure.subject
                )
                is_alike = theirs.is_change == figure.is_change and allowed.admits(theirs)
                if is_mate and is_alike and self._may_be_base(figure, fact):
                    return Outcome(figure, [fact])
        worked = [c for a in anchors if figure.is_change for c in self._changes(figure, a)]
        if found := next((one for one in worked if allowed.has(one.amount)), None):
            return Outcome(figure, calculation=found)
        if worked:
            # A document may work a rate out from figures that it then rounds.
            is_near = abs(worked[0].amount - figure.amount) <= allowed.width * figure.amount
            stated = self._by_fit(allowed) if is_near else None
            is_stated = stated is not None and stated.doubt is None
            return stated if is_stated else Outcome(figure, doubt=miscalculated(figure, worked[0]))
        earlier = (self._timing.counterpart(figure, anchor) for anchor in anchors)
        right = next((fact for fact in earlier if fact and fact not in anchors), None)
        if right and not figure.is_change and not allowed.admits(right.figure):
            return Outcome(figure, doubt=contradicted(figure, right))
        return None

    def _by_row(self, allowed: Range) -> Outcome | None:
        """Judge a change that comes with no level by the row that the claim names."""
        figure, dossier = allowed.figure, self._dossier
        if not figure.is_change or figure.is_base:
            return None
        facts = [f for f in dossier.facts_about(figure) if self._timing.agrees(figure, f)]
        levels = [f for f in facts if f.earlier and not f.figure.is_change]
        levels = [f for f in levels if figure.is_share or not f.figure.is_share]
        fits = dossier.fits(replace(figure, is_change=False), levels)
        named = _distinct([f for f in fits if min(f.recall, f.precision) >= NAMED])[:_MOST_ROWS]
        worked = [one for fact in named for one in self._changes(figure, fact)]
        if right := [one for one in worked if allowed.has(one.amount)]:
            same_way = (one for one in right if one.direction == figure.direction)
            return Outcome(figure, calculation=next(same_way, right[0]))
        stated = dossier.fits(figure, [f for f in facts if allowed.admits(f.figure)])
        is_stated = any(
            fit.recall >= CLEARLY_ABOUT
            and fit.precision >= (CLEARLY_ABOUT if fit.fact.cell else LEAD)
            for fit in stated
        )
        # The sentence before may have narrowed the subject to a part.
        narrower = _distinct(
            [fit for fit in fits if fit.setting >= ON_TOPIC and fit.recall >= NAMED]
        )
        if not worked or is_stated or narrower:
            return None
        return Outcome(figure, doubt=miscalculated(figure, worked[0]))

    def _may_be_base(self, figure: Figure, fact: Fact) -> bool:
        """A balance sheet compares a quarter's end with the year's end, whatever its year."""
        is_open = figure.is_base and not figure.period.years and len(fact.line.facts) == 2
        return is_open or self._timing.agrees(figure, fact)

    def _beside(self, figure: Figure) -> list[Outcome]:
        """Return the outcomes so far of the figures that share this one's subject."""
        leader = figure.leader or figure
        return [one for other, one in self._outcomes.items() if (other.leader or other) is leader]

    def _anchors(self, figure: Figure) -> list[Fact]:
        """Return the facts that agree with the level which this figure goes with."""
        return [
            fact
            for outcome in self._beside(figure)
            if not (outcome.figure.is_change or outcome.figure.is_base)
            if outcome.figure.measures == figure.measures or figure.is_change
            for fact in outcome.agreeing
        ]

    def _by_fit(self, allowed: Range) -> Outcome:
        figure, dossier, timing = allowed.figure, self._dossier, self._timing
        same = (fact for fact in dossier.facts if allowed.admits(fact.figure))
        equal = dossier.fits(
            figure, [f for f in same if not (figure.is_money and lacks_unit(figure, f))]
        )
        beside = [line for outcome in self._outcomes.values() for line in outcome.lines]
        beside += [fit.fact.line for fit in equal if self._has_another_figure(figure, fit.fact)]
        equal = [
            f for f in equal if f.fact.line in beside or not is_coincidence(allowed, f, dossier)
        ]
        agreeing = [f for f in equal if timing.agrees(figure, f.fact) or self._is_ahead(figure, f)]
        about = dossier.fits(
            figure, [f for f in dossier.facts_about(figure) if timing.agrees(figure, f)]
        )
        misdated = self._misdated(figure, equal, agreeing)
        right = timing.counterpart(figure, misdated.fact) if misdated else None
        best = agreeing[0] if agreeing else None
        rivals = self._rivals(allowed, about, agreeing, beside)
        if best and not rivals and not right:
            return Outcome(figure, [f.fact for f in agreeing if f.score >= best.score - AS_GOOD])
        tries = int(min(max(_CHANCE / (allowed.width or 1), _FEWEST_TRIES), _MOST_TRIES))
        # What the documents give under its very name is not for the draft to work out afresh.
        is_given = not figure.is_change and any(is_same_thing(figure, f, dossier) for f in rivals)
        worked = [] if is_given else [*islice(self._calculations(figure, about), tries)]
        if found := next((one for one in worked if allowed.has(one.amount)), None):
            return Outcome(figure, calculation=found)
        if right and allowed.admits(right.figure):
            return Outcome(figure, [right])
        if right and misdated:
            return Outcome(figure, doubt=of_other_period(figure, misdated.fact, right))
        if equal and not rivals and not figure.period.years:
            return Outcome(figure, [equal[0].fact])  # It is given for one period, and means that.
        doubt = not_given(allowed, best, rivals, about, worked, dossier, self._claim.period)
        return Outcome(figure, doubt=doubt)

    def _others(self, figure: Figure) -> Iterator[Range]:
        others = (other for other in self._claim.figures if other is not figure)
        return (Range.of(other, self._claim.wording.plain) for other in others)

    def _has_another_figure(self, figure: Figure, fact: Fact) -> bool:
        """Two figures of a claim are seldom in one sentence by chance."""
        mates = [mate.figure for mate in fact.line.facts if mate is not fact and not mate.cell]
        others = (one for one in self._others(figure) if one.figure.measures or one.figure.counts)
        return any(one.admits(mate) for one in others for mate in mates)

    def _has_twin(self, figure: Figure) -> bool:
        """If two like figures have the same words, the words do not say what the later one is."""

        def kind(one: Figure) -> object:
            return one.subject, one.counts, one.measures, one.period, one.is_change, one.is_base

        twins = [other for other in self._claim.figures if kind(other) == kind(figure)]
        return figure is not twins[0]

    def _is_ahead(self, figure: Figure, fit: Fit) -> bool:
        """A claim with no year may be of a plan, a later event, or the month that it names."""
        months = [date for date in find_dates(self._claim.wording.plain) if date.month]
        is_later = fit.fact.figure.period.year > self._claim.period.year > 0
        is_later |= any(has_date(fit.fact.line, month) for month in months)
        is_open = not (figure.period.years or figure.is_base or fit.fact.cell)
        return is_later and is_open and fit.recall >= CLEARLY_ABOUT

    def _rivals(
        self, allowed: Range, about: list[Fit], agreeing: list[Fit], beside: list[Line]
    ) -> list[Fit]:
        figure, best = allowed.figure, agreeing[0] if agreeing else None
        rivals = [fit for fit in about if is_rival(allowed, fit)]
        if best and best.recall >= ON_TOPIC and self._has_twin(figure):
            return []
        if figure.counts and not any(fit.fact.line in beside for fit in agreeing):
            # The sentence that has the claim's other figures counts the same thing differently.
            near = (fit for fit in rivals if fit.fact.line in beside)
            if found := [fit for fit in near if fit.fact.figure.counts == figure.counts]:
                return found
        told = [fit for fit in agreeing if fit.fact.line in beside and not fit.fact.cell]
        if told:
            best = told[0]
            rivals = [fit for fit in rivals if fit.fact.line is best.fact.line]
        elif best and best.precision < LEAD:
            # The sentence that has the claim's other figures has a different one for this.
            near = (fit for fit in rivals if fit.fact.line in beside and not fit.fact.cell)
            if found := [fit for fit in near if fit.recall >= max(best.recall, CLEARLY_ABOUT)]:
                return found
        return [fit for fit in rivals if overrules(allowed, fit, best, self._dossier)]

    def _misdated(self, figure: Figure, equal: list[Fit], agreeing: list[Fit]) -> Fit | None:
        """Find the figure under another period, unless it fits as well under the claim's."""
        others = (fit for fit in equal if fit not in agreeing and fit.recall >= ON_TOPIC)
        other = next((fit for fit in others if self._timing.counterpart(figure, fit.fact)), None)
        if other is None:
            return None
        for fit in agreeing:
            # A copy that is not set beside other years does not show the dated one to be wrong.
            is_dated = fit.fact.figure.period.years and (fit.fact.series[1:] or not fit.fact.cell)
            is_copy = not is_dated and _is_copy(fit.fact, other.fact)
            if fit.score >= other.score + (AS_GOOD if is_copy else -AS_GOOD):
                return None
        return other

    def _changes(self, figure: Figure, fact: Fact) -> Iterator[Calculation]:
        named, year = self._claim.wording.years, fact.figure.period.year
        bases = [f for f in fact.series if f.figure.period.year in named - {year}]
        for old in dict.fromkeys(
            [*(f for f in bases if f.figure.period.year < year), fact.earlier]
        ):
            yield from changes(figure, fact, old)

    def _calculations(self, figure: Figure, about: Sequence[Fit]) -> Iterator[Calculation]:
        """Yield what the figure may have been worked out from, the likeliest first."""
        text = self._claim.wording.plain
        # A level is scored as poor evidence for a change, but is just what one is worked out from.
        level = replace(figure, is_change=False)
        levels = self._dossier.fits(level, (f.fact for f in about if not f.fact.figure.is_change))
        known = [fact for outcome in self._outcomes.values() for fact in outcome.agreeing[:1]]
        if figure.is_change:
            stated = max((f.recall for f in about if f.fact.figure.is_change), default=0)
            least = max(LEAD, stated - LEAD)
            dated = [fit for fit in levels if fit.fact.earlier and fit.recall >= least]
            dated = [fit for fit in dated if figure.is_share or not fit.fact.figure.is_share]
            close = _distinct([f for f in dated if f.score >= dated[0].score - AS_GOOD / 2])
            for fact in close[:_MOST_ROWS] or self._recent[:1]:
                yield from self._changes(figure, fact)
            for new, old in pairwise(known):
                yield from changes(figure, new, old)
            return
        amounts = [fit for fit in levels if not fit.fact.figure.is_share and fit.fact.figure.amount]
        # Each input has only some of the sentence's words, so each word brings its best facts.
        by_precision = sorted(amounts, key=lambda fit: -round(fit.precision + fit.recall / 4, 6))
        by_term = [
            _distinct([fit for fit in by_precision if term in fit.fact.figure.subject])
            for term in sorted(self._dossier.subject_of(figure))
        ]
        named = [facts[at] for at in range(_PARTS_FOR_A_TERM) for facts in by_term if facts[at:]]
        named = [*dict.fromkeys(named)]
        first = known or self._recent[:1]
        closest = _distinct(amounts)[:_PARTS_FOR_A_TERM]
        wholes = [*self._revenue(figure), *named[: len(by_term)], *known]
        parts = [*dict.fromkeys([*first, *closest, *named])]
        parts.sort(key=lambda fact: fact not in known and fact not in closest[:1])
        shares = _distinct(
            [fit for fit in levels if fit.fact.figure.is_share and fit.precision > ON_TOPIC]
        )
        yield from chain(
            ratios(figure, text, parts[:2], wholes[:1]),
            sums(figure, text, [*known, *shares[:4]] if figure.is_share else [*known, *named[:12]]),
            ratios(figure, text, parts, wholes),
        )

    def _revenue(self, figure: Figure) -> list[Fact]:
        """Return the whole revenue, of which a margin or a share is usually taken."""
        facts = [
            fact
            for fact in self._dossier.facts_about(replace(figure, subject=REVENUE))
            if fact.cell and fact.figure.subject - self._dossier.owner == REVENUE
            if not (fact.figure.is_change or fact.figure.is_share)
            if self._timing.agrees(figure, fact)
        ]
        return sorted(facts, key=lambda fact: -fact.figure.amount)[:1]


def _is_copy(one: Fact, other: Fact) -> bool:
    return any(math.isclose(a, other.figure.amount, rel_tol=0.03) for a in one.figure.amounts)


def _distinct(fits: Sequence[Fit]) -> list[Fact]:
    """A filing repeats its main figures, and one copy of each is enough."""
    first: dict[float, Fact] = {}
    for fit in fits:
        first.setdefault(fit.fact.figure.amount, fit.fact)
    return [*first.values()]
