"""Judge each figure of a claim by the facts that are about the same thing.

A long filing has almost any short number somewhere. So a figure passes only if the fact that agrees
with it fits the claim about as well as the best fact that does not.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise

from .amounts import Range, are_comparable
from .assertions import Assertion
from .calculations import Calculation, changes, ratios, sums
from .direction_checks import check_movement
from .dossier import AS_GOOD, CLEARLY_ABOUT, ON_TOPIC, Dossier, Fit
from .doubts import Doubt, quoted
from .figures import Figure
from .lines import Fact
from .outcomes import Outcome
from .timing import Timing
from .vocabulary import MEASURES, PROFIT, REVENUE

_LEAD = 0.3  # A rival fact needs this much more of the subject to overrule one that agrees.
_SLIGHT, _NAMED = 0.25, 0.9
_UNLIKELY_BY_CHANCE = 0.002  # Few unrelated amounts fall in a range that is narrower than this.
_LIKELY_BY_CHANCE = 0.012
_CHANCE, _FEWEST_TRIES, _MOST_TRIES = 0.4, 6, 200
_MOST_ROWS = 4
_PARTS_FOR_A_TERM, _SMALL_COUNT, _MOST_ORDERS_APART = 3, 12, 2
_SLIPS_OF_SCALE = (1e3, 1e-3, 1e6, 1e-6, 1e4, 1e-4, 10, 0.1)


class FigureJudge:
    """Judges the figures of one claim. `recent` are the facts behind the sentence before it."""

    def __init__(self, claim: Assertion, dossier: Dossier, recent: Sequence[Fact]) -> None:
        self._claim, self._dossier, self._recent = claim, dossier, recent
        self._timing = Timing(claim.period, dossier.years)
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
            return stated if is_stated else Outcome(figure, doubt=_miscalculated(figure, worked[0]))
        earlier = (self._timing.counterpart(figure, anchor) for anchor in anchors)
        right = next((fact for fact in earlier if fact and fact not in anchors), None)
        if right and not figure.is_change and not allowed.admits(right.figure):
            return Outcome(figure, doubt=_contradicted(figure, right))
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
        named = _distinct([f for f in fits if min(f.recall, f.precision) >= _NAMED])[:_MOST_ROWS]
        worked = [one for fact in named for one in self._changes(figure, fact)]
        if right := [one for one in worked if allowed.has(one.amount)]:
            same_way = (one for one in right if one.direction == figure.direction)
            return Outcome(figure, calculation=next(same_way, right[0]))
        stated = dossier.fits(figure, [f for f in facts if allowed.admits(f.figure)])
        is_stated = any(
            fit.recall >= CLEARLY_ABOUT
            and fit.precision >= (CLEARLY_ABOUT if fit.fact.cell else _LEAD)
            for fit in stated
        )
        # The sentence before may have narrowed the subject to a part.
        narrower = _distinct(
            [fit for fit in fits if fit.setting >= ON_TOPIC and fit.recall >= _NAMED]
        )
        if not worked or is_stated or narrower:
            return None
        return Outcome(figure, doubt=_miscalculated(figure, worked[0]))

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
        equal = dossier.fits(figure, [f for f in dossier.facts if allowed.admits(f.figure)])
        equal = [fit for fit in equal if not self._is_coincidence(allowed, fit)]
        agreeing = [fit for fit in equal if timing.agrees(figure, fit.fact)]
        about = dossier.fits(
            figure, [f for f in dossier.facts_about(figure) if timing.agrees(figure, f)]
        )
        misdated = self._misdated(figure, equal, agreeing)
        right = timing.counterpart(figure, misdated.fact) if misdated else None
        best = agreeing[0] if agreeing else None
        rivals = [f for f in about if _is_rival(allowed, f) and self._overrules(allowed, f, best)]
        if best and not rivals and not right:
            return Outcome(figure, [f.fact for f in agreeing if f.score >= best.score - AS_GOOD])
        tries = int(min(max(_CHANCE / (allowed.width or 1), _FEWEST_TRIES), _MOST_TRIES))
        # What the documents give under its very name is not for the draft to work out afresh.
        is_given = not figure.is_change and any(self._is_same_thing(figure, f) for f in rivals)
        worked = [] if is_given else [*islice(self._calculations(figure, about), tries)]
        if found := next((one for one in worked if allowed.has(one.amount)), None):
            return Outcome(figure, calculation=found)
        if right and allowed.admits(right.figure):
            return Outcome(figure, [right])
        if right and misdated:
            return Outcome(figure, doubt=_of_other_period(figure, misdated.fact, right))
        if equal and not rivals and not figure.period.years:
            return Outcome(figure, [equal[0].fact])  # It is given for one period, and means that.
        return Outcome(figure, doubt=self._not_given(allowed, best, rivals, about, worked))

    def _misdated(self, figure: Figure, equal: list[Fit], agreeing: list[Fit]) -> Fit | None:
        """Find the figure under another period, unless it fits as well under the claim's."""
        others = (fit for fit in equal if fit not in agreeing and fit.recall >= ON_TOPIC)
        other = next((fit for fit in others if self._timing.counterpart(figure, fit.fact)), None)
        for fit in agreeing if other else ():
            # A copy that has no date of its own does not show the dated one to be wrong.
            is_copy = not fit.fact.figure.period.years and _is_copy(fit.fact, other.fact)
            if fit.score >= other.score + (AS_GOOD if is_copy else -AS_GOOD):
                return None
        return other

    def _is_coincidence(self, allowed: Range, fit: Fit) -> bool:
        """Check whether a fact has the figure's amount, and is about something else."""
        figure, theirs = allowed.figure, fit.fact.figure
        subject = self._dossier.subject_of(figure)
        is_beside = any(fit.fact.line in outcome.lines for outcome in self._outcomes.values())
        if is_beside or allowed.width <= _UNLIKELY_BY_CHANCE:
            return False
        if not subject:
            is_unknown = bool(figure.subject - self._dossier.owner) and not fit.setting
            return is_unknown and allowed.width > _LIKELY_BY_CHANCE
        measures = subject & MEASURES
        akin = measures | (PROFIT if measures & PROFIT else measures)
        # A row that names its own measure does not also have that of its section.
        named = theirs.subject if fit.fact.cell else theirs.subject | theirs.context
        if measures and theirs.subject & MEASURES and akin.isdisjoint(named):
            return True
        least = ON_TOPIC if measures else _SLIGHT
        return fit.recall < _SLIGHT and fit.recall + fit.setting < least

    def _overrules(self, allowed: Range, rival: Fit, best: Fit | None) -> bool:
        figure, theirs = allowed.figure, rival.fact.figure
        if best is None:
            has_measure = figure.subject & MEASURES & theirs.subject
            return rival.recall >= ON_TOPIC or bool(has_measure and rival.recall >= _SLIGHT)
        ours = best.fact.figure
        if not figure.subject & MEASURES & ours.subject <= theirs.subject | theirs.context:
            return False
        if not figure.is_share and _orders_apart(figure, theirs) > _MOST_ORDERS_APART:
            return False  # A total is no rival to an amount per share.
        # An exact figure is seldom there by chance, so only a close rival tells against it.
        is_exact = allowed.width <= _UNLIKELY_BY_CHANCE and rival.fact not in best.fact.column
        needed = CLEARLY_ABOUT if is_exact else ON_TOPIC
        if rival.recall >= max(best.recall + _LEAD, ON_TOPIC) and rival.precision >= needed:
            return True
        is_short = allowed.width > _LIKELY_BY_CHANCE
        lead = (
            _LEAD / 2 if rival.fact.line is best.fact.line else ON_TOPIC if is_short else math.inf
        )
        if rival.recall >= best.recall + lead:
            return True
        # The agreeing fact may be of a part or a variant that the draft does not name.
        is_named = rival.precision >= _NAMED and rival.recall >= max(best.recall, CLEARLY_ABOUT)
        is_main = self._dossier.copies(rival.fact) >= self._dossier.copies(best.fact)
        is_named &= is_main and (figure.is_share or theirs.amount > ours.amount or not ours.part)
        part = ours.part - self._dossier.owner
        is_other_part = part and part.isdisjoint(figure.subject | figure.context)
        return (
            is_named
            and best.fact.cell is not None
            and bool(is_other_part or best.precision < ON_TOPIC)
        )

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
            least = max(_LEAD, stated - _LEAD)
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
        first = [*known, *self._recent[:1] * (not known)]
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

    def _not_given(
        self,
        allowed: Range,
        best: Fit | None,
        rivals: Sequence[Fit],
        about: Sequence[Fit],
        worked: Sequence[Calculation],
    ) -> Doubt | None:
        figure = allowed.figure
        close = [fit for fit in rivals if fit.score >= rivals[0].score - AS_GOOD / 2]
        rival = min(close, key=lambda fit: _orders_apart(figure, fit.fact.figure), default=None)
        is_clear = rival is not None and rival.recall >= CLEARLY_ABOUT
        if not figure.measures and figure.amount <= _SMALL_COUNT:
            # The writer may have done the counting, which only a like count can gainsay.
            counts = (f for f in rivals if not f.fact.cell and f.fact.figure.amount <= _SMALL_COUNT)
            rival = next(
                (fit for fit in counts if min(fit.recall, fit.precision) >= ON_TOPIC), None
            )
            return _contradicted(figure, rival.fact) if rival and not best else None
        if figure.is_change and worked and not is_clear:
            return _miscalculated(figure, worked[0])
        if figure.token.scale and not best and (slip := _at_another_scale(allowed, about)):
            reason = f"{figure.written} has the wrong scale: {{0}} {quoted(slip.fact)}."
            return Doubt(reason, (slip.fact.line,), self._is_beyond_doubt(figure, slip))
        if rival is None or not (best or is_clear or rival.precision >= _LEAD):
            return Doubt(f"Nothing in the documents gives {figure.written} for this.", is_lack=True)
        doubt = _contradicted(figure, rival.fact)
        if best is None:
            return replace(doubt, is_proved=self._is_beyond_doubt(figure, rival))
        reason = f"{figure.written} is for something else: {{1}} {quoted(best.fact)}."
        return Doubt(f"{doubt.reason} {reason}", (rival.fact.line, best.fact.line))

    def _is_same_thing(self, figure: Figure, fit: Fit) -> bool:
        theirs, owner = fit.fact.figure, self._dossier.owner
        is_same = figure.subject - owner == theirs.subject - owner and figure.subject & MEASURES
        return bool(is_same and fit.fact.cell and not (figure.is_share and figure.leader))

    def _is_beyond_doubt(self, figure: Figure, fit: Fit) -> bool:
        """Check that a table gives just this thing, in the claim's own words and for its year."""
        is_dated = fit.fact.figure.period.years and (
            figure.period.years or self._claim.period.years
        )
        return bool(is_dated and not figure.is_share) and self._is_same_thing(figure, fit)


def _is_rival(allowed: Range, fit: Fit) -> bool:
    figure, stated = allowed.figure, fit.fact.figure
    is_alike = are_comparable(figure, stated) and figure.is_change == stated.is_change
    is_count = not figure.measures and len(figure.amounts) == 1
    return is_alike and not (is_count and stated.measures) and not allowed.admits(stated)


def _is_copy(one: Fact, other: Fact) -> bool:
    return any(math.isclose(a, other.figure.amount, rel_tol=0.03) for a in one.figure.amounts)


def _distinct(fits: Sequence[Fit]) -> list[Fact]:
    """A filing repeats its main figures, and one copy of each is enough."""
    first: dict[float, Fact] = {}
    for fit in fits:
        first.setdefault(fit.fact.figure.amount, fit.fact)
    return [*first.values()]


def _orders_apart(ours: Figure, theirs: Figure) -> int:
    pairs = ((a, b) for a in ours.amounts for b in theirs.amounts if a and b)
    return min((round(abs(math.log10(a / b))) for a, b in pairs), default=0)


def _at_another_scale(allowed: Range, about: Sequence[Fit]) -> Fit | None:
    close = (fit for fit in about if fit.recall >= _LEAD and not fit.fact.figure.is_share)
    for fit in islice(close, 50):
        slips = _SLIPS_OF_SCALE if not allowed.figure.written.isascii() else _SLIPS_OF_SCALE[:4]
        if any(allowed.has(fit.fact.figure.amount * slip) for slip in slips):
            return fit
    return None


def _of_other_period(figure: Figure, given: Fact, right: Fact) -> Doubt:
    when = given.cell.column if given.cell else given.figure.period.year or "an earlier time"
    reason = f"{figure.written} is the figure for {when}: {{0}} {quoted(right)}."
    is_alone = figure.subject >= right.figure.subject and right.cell is not None
    return Doubt(reason, (right.line,), is_proved=bool(figure.period.years) and is_alone)


def _contradicted(figure: Figure, fact: Fact) -> Doubt:
    return Doubt(f"{{0}} {quoted(fact)}, not {figure.written}.", (fact.line,))


def _miscalculated(figure: Figure, right: Calculation) -> Doubt:
    new = right.inputs[0]
    if figure.is_share:
        amount = f"{right.amount:,.1f}{' points' if new.figure.is_share else '%'}"
    else:
        amount = f"{right.amount / figure.amount * float(figure.token.digits or 1):,.2f}"
        amount = figure.written.replace(",", "").replace(figure.token.digits or "\0", amount)
    given = quoted(new, with_earlier=True)
    return Doubt(f"The change is {amount}, not {figure.written}: {{0}} {given}.", (new.line,))
