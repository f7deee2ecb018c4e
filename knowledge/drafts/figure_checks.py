"""Judge each figure of a claim by the facts that are about the same thing.

A long filing has almost any short number somewhere. So a figure passes only if the fact that agrees
with it fits the claim about as well as the best fact that does not.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from .amounts import Range, are_comparable
from .assertions import Assertion
from .calculations import Calculation, changes, combinations_of, movement
from .dossier import Dossier, Fit
from .doubts import Doubt, quoted
from .figures import Figure, direction_of
from .lines import Fact, Line
from .vocabulary import MEASURES, REVENUE

_ON_TOPIC, _CLEARLY_ABOUT = 0.5, 0.75
_LEAD = 0.3  # A rival fact needs this much more of the subject to overrule one that agrees.
_AS_GOOD = 0.12  # Facts whose scores differ by less fit equally well.
_UNLIKELY_BY_CHANCE = 0.004
_MOST_PARTS, _SMALL_COUNT = 6, 12


@dataclass
class Outcome:
    """What the documents say of one figure."""

    figure: Figure
    agreeing: list[Fact] = field(default_factory=list)  # The best comes first.
    calculation: Calculation | None = None
    doubt: Doubt | None = None

    @property
    def lines(self) -> list[Line]:
        facts = self.calculation.inputs if self.calculation else self.agreeing[:1]
        return [fact.line for fact in facts]


class FigureJudge:
    """Judges the figures of one claim. `recent` are the facts behind the sentence before it."""

    def __init__(self, claim: Assertion, dossier: Dossier, recent: Sequence[Fact]) -> None:
        self._claim, self._dossier, self._recent = claim, dossier, recent
        self._outcomes: dict[Figure, Outcome] = {}

    def outcomes(self) -> list[Outcome]:
        # A level is found first, since it tells which row a change or a comparison belongs to.
        order = sorted(self._claim.figures, key=lambda f: (f.is_change, f.is_base, f.is_share))
        for figure in order:
            self._outcomes[figure] = outcome = self._judge(figure)
            outcome.doubt = outcome.doubt or self._wrong_way(outcome)
        return [self._outcomes[figure] for figure in self._claim.figures]

    def _judge(self, figure: Figure) -> Outcome:
        allowed = Range.of(figure, self._claim.wording.plain)
        if anchored := self._by_anchor(allowed):
            return anchored
        equal = self._fits(figure, [f for f in self._dossier.facts if allowed.admits(f.figure)])
        agreeing = [fit for fit in equal if self._is_in_period(figure, fit.fact)]
        about = self._fits(figure, self._dossier.facts_about(figure))
        current = [fit for fit in about if self._is_in_period(figure, fit.fact)]
        rivals = [fit for fit in current if _is_rival(allowed, fit.fact.figure)]
        best = agreeing[0] if agreeing else None
        rival = next((fit for fit in rivals if _overrules(fit, best)), None)
        if best and equal[0].score > best.score + _AS_GOOD and self._in_period(figure, equal[0].fact):
            rival = rival or equal[0]
        if best and not rival and not self._is_coincidence(allowed, best):
            return Outcome(figure, [f.fact for f in agreeing if f.score >= best.score - _AS_GOOD])
        calculations = [*self._calculations(figure, current)]
        if found := next((one for one in calculations if allowed.has(one.amount)), None):
            return Outcome(figure, calculation=found)
        if equal and equal[0] is not best and equal[0].recall >= _ON_TOPIC:
            if right := self._in_period(figure, equal[0].fact):
                return Outcome(figure, doubt=self._of_other_period(figure, equal[0].fact, right))
            if not rival:  # The documents give it for one period only, so the claim means that.
                return Outcome(figure, [equal[0].fact])
        return Outcome(figure, doubt=self._not_given(figure, best, rival, calculations))

    def _fits(self, figure: Figure, facts: Sequence[Fact]) -> list[Fit]:
        fits = self._dossier.fits(figure, facts)
        # "Rose by 5" is poor evidence for "was 5", and the other way round.
        fits = [
            fit._replace(recall=fit.recall * 0.75)
            if fit.fact.figure.is_change != figure.is_change
            else fit
            for fit in fits
        ]
        return sorted(fits, key=lambda fit: -round(fit.score, 6))

    def _anchors(self, figure: Figure) -> list[Fact]:
        """Return the facts that agree with the level which this figure goes with."""
        leader = figure.leader or figure
        return [
            fact
            for other, outcome in self._outcomes.items()
            if (other.leader or other) is leader and not other.is_change
            for fact in outcome.agreeing
            if other.measures == figure.measures or figure.is_change
        ]

    def _by_anchor(self, allowed: Range) -> Outcome | None:
        """Judge the 5% and the 200 of "rose 5% to 210 from 200" by the row that has the 210."""
        figure = allowed.figure
        anchors = self._anchors(figure) if figure.is_change or figure.is_base else []
        for anchor in anchors:
            for fact in anchor.line.facts:
                is_same_role = fact.figure.is_change == figure.is_change and fact is not anchor
                is_mate = fact.cell or fact.figure.subject & anchor.figure.subject
                if is_same_role and is_mate and allowed.admits(fact.figure):
                    if self._is_in_period(figure, fact):
                        return Outcome(figure, [fact])
        worked = [c for a in anchors if figure.is_change for c in self._changes(figure, a)]
        if found := next((one for one in worked if allowed.has(one.amount)), None):
            return Outcome(figure, calculation=found)
        if worked:
            # A document may work a rate out from figures that it then rounds.
            stated = (f for f in self._dossier.facts_about(figure) if allowed.admits(f.figure))
            is_near = abs(worked[0].amount - figure.amount) <= allowed.width * figure.amount
            fits = [fit for fit in self._fits(figure, [*stated]) if fit.fact.figure.is_change]
            if is_near and fits:
                return Outcome(figure, [fits[0].fact])
            return Outcome(figure, doubt=_miscalculated(figure, worked[0]))
        earlier = [old for anchor in anchors if (old := self._in_period(figure, anchor))]
        if earlier and not figure.is_change and earlier[0] not in anchors:
            if not any(allowed.admits(f.figure) for a in anchors for f in a.line.facts if not f.figure.period.years):
                return Outcome(figure, doubt=_contradicted(figure, earlier[0]))
        return None

    def _changes(self, figure: Figure, fact: Fact) -> Iterator[Calculation]:
        named = self._claim.wording.years
        bases = [f for f in fact.series if f.figure.period.year in named]
        bases = [f for f in bases if f.figure.period.year < fact.figure.period.year]
        for old in dict.fromkeys([*bases, fact.earlier]):
            yield from changes(figure, fact, old)

    def _calculations(self, figure: Figure, about: Sequence[Fit]) -> Iterator[Calculation]:
        levels = [fit for fit in about if not fit.fact.figure.is_change]
        known = [fact for outcome in self._outcomes.values() for fact in outcome.agreeing[:1]]
        if figure.is_change:
            dated = [fit for fit in levels if fit.fact.earlier and fit.recall >= _ON_TOPIC]
            for fit in dated:
                if fit.score >= dated[0].score - _AS_GOOD / 2:
                    yield from self._changes(figure, fit.fact)
            for new, old in zip(known, known[1:], strict=False):
                yield from changes(figure, new, old)
        # Each part of a sum has only some of the sentence's words, so each word brings its best.
        amounts = [fit for fit in levels if fit.fact.figure.is_share <= figure.is_share]
        named = sorted((f for f in amounts if f.precision >= 0.4), key=lambda f: -f.precision)
        parts: dict[float, Fact] = {}
        for fit in (*named[: 4 * _MOST_PARTS], *amounts[:2]):
            parts.setdefault(fit.fact.figure.amount, fit.fact)
        inputs = [*known, *self._recent[:2], *[*parts.values()][:_MOST_PARTS]]
        revenue = replace(figure, subject=REVENUE, context=frozenset(), is_change=False)
        revenues = [
            fact
            for fact in self._dossier.facts_about(revenue)
            if fact.figure.subject == REVENUE and fact.cell and not fact.figure.is_change
            if self._is_in_period(figure, fact) and not fact.figure.is_share
        ]
        wholes = sorted(revenues, key=lambda fact: -fact.figure.amount)[:1]
        if not figure.is_change:
            yield from combinations_of(figure, self._claim.wording.plain, inputs, wholes)

    def _years(self, figure: Figure, fact: Fact) -> frozenset[int]:
        """Return the years that the claim may mean, or none if it could mean any."""
        if figure.period.years:
            return figure.period.years
        year = self._claim.period.year or self._dossier.years.get(fact.line.passage.source, 0)
        return frozenset([year - figure.is_base] if year else [])

    def _is_in_period(self, figure: Figure, fact: Fact) -> bool:
        theirs, ours = fact.figure.period, self._years(figure, fact)
        reported = self._dossier.years.get(fact.line.passage.source, 0)
        years = theirs.years
        if not years and fact.figure.is_base and reported:
            years = frozenset([reported - 1])
        # A draft that names a year as the document does never means the year's other name.
        if fact.cell and len(fact.series) > 1 and self._claim.period.year in (0, reported):
            latest = max(other.figure.period.year for other in fact.series)
            years = frozenset([theirs.year]) if latest == reported and years else years
        is_same_year = not (ours and years) or not ours.isdisjoint(years)
        return is_same_year and figure.period.within(self._claim.period).may_have_span_of(theirs)

    def _in_period(self, figure: Figure, fact: Fact) -> Fact | None:
        """Return what a fact's row or sentence gives for the claim's period."""
        same = [
            other
            for other in (*fact.series, *fact.line.facts)
            if (other.figure.subject, other.figure.is_share, other.figure.is_change)
            == (fact.figure.subject, fact.figure.is_share, fact.figure.is_change)
        ]
        return next((f for f in same if f.figure.period.years and self._is_in_period(figure, f)), None)

    def _is_coincidence(self, allowed: Range, best: Fit) -> bool:
        if not self._dossier.subject_of(allowed.figure):
            is_foreign = allowed.figure.subject - self._dossier.owner and not best.setting
            return bool(is_foreign) and allowed.width > 5 * _UNLIKELY_BY_CHANCE
        is_beside = any(best.fact.line in outcome.lines for outcome in self._outcomes.values())
        is_related = best.recall >= 0.25 or (best.recall + best.setting >= 0.25) or is_beside
        return not is_related and allowed.width > _UNLIKELY_BY_CHANCE

    def _of_other_period(self, figure: Figure, given: Fact, right: Fact) -> Doubt:
        when = given.cell.column if given.cell else given.figure.period.year or "another period"
        reason = f"{figure.written} is the figure for {when}: {{0}} {quoted(right)}."
        return Doubt(reason, (right.line,), is_proved=bool(figure.period.years and right.cell))

    def _not_given(
        self, figure: Figure, best: Fit | None, rival: Fit | None, worked: Sequence[Calculation]
    ) -> Doubt | None:
        is_small_count = not figure.measures and figure.amount <= _SMALL_COUNT
        if is_small_count and not (rival and rival.recall >= _CLEARLY_ABOUT and not best):
            return None  # The writer may have done the counting.
        if figure.is_change and worked and not (rival and rival.recall >= _CLEARLY_ABOUT):
            return _miscalculated(figure, worked[0])
        if rival is None:
            return Doubt(f"Nothing in the documents gives {figure.written} for this.", is_lack=True)
        doubt = _contradicted(figure, rival.fact)
        if best and best.recall:
            reason = f"{doubt.reason} {figure.written} is for something else: {{1}} {quoted(best.fact)}."
            return Doubt(reason, (rival.fact.line, best.fact.line))
        is_proved = min(rival.recall, rival.precision) > 0.99 and rival.fact.cell is not None
        return replace(doubt, is_proved=is_proved and not best and bool(figure.subject & MEASURES))

    def _wrong_way(self, outcome: Outcome) -> Doubt | None:
        figure = outcome.figure
        if not figure.direction or figure.is_base:
            return None
        ways = [(way, fact) for fact in outcome.agreeing if (way := _direction(fact))]
        if outcome.calculation and outcome.calculation.direction:
            ways = [(outcome.calculation.direction, outcome.calculation.inputs[0])]
        if not ways or any(way == figure.direction or _is_either_way(f) for way, f in ways):
            return None
        return _other_way(*ways[0])


def check_direction(claim: Assertion, dossier: Dossier) -> Outcome | None:
    """Check a claim such as "Margins fell", which has a direction and no figure."""
    text = claim.wording.plain
    clause = text.split(",")[0] if direction_of(text.split(",")[0], claim.terms) else ""
    from .vocabulary import MOVEMENT, terms_of
    moved = MOVEMENT.search(clause)
    if not moved or not (subject := terms_of(clause[: moved.start()])) & MEASURES:
        return None
    direction = direction_of(clause[: moved.end()], subject)
    token = claim.wording.tokens[0]
    figure = Figure(token, "", (0,), "", subject, claim.context, direction=direction)
    figure.period = replace(figure.period, years=frozenset(sorted(claim.wording.years)[-1:]))
    judge = FigureJudge(claim, dossier, [])
    facts = [f for f in dossier.facts_about(figure) if _direction(f) and judge._is_in_period(figure, f)]
    fits = [f for f in dossier.fits(figure, facts) if min(f.recall, f.precision) >= _CLEARLY_ABOUT]
    if not fits:
        return None
    outcome = Outcome(figure, [fit.fact for fit in fits if fit.score >= fits[0].score - _AS_GOOD / 2])
    outcome.doubt = judge._wrong_way(outcome)
    return outcome


def _is_rival(allowed: Range, stated: Figure) -> bool:
    figure = allowed.figure
    is_alike = are_comparable(figure, stated) and figure.is_change == stated.is_change
    is_alike &= bool(figure.measures) or not stated.measures or len(figure.amounts) > 1
    return is_alike and not allowed.admits(stated)


def _overrules(rival: Fit, best: Fit | None) -> bool:
    if best is None or best.recall < 0.15:
        return rival.recall >= _ON_TOPIC or (rival.recall >= 0.3 and rival.precision >= 0.9)
    if rival.recall >= best.recall + _LEAD and rival.precision >= max(_ON_TOPIC, best.precision):
        return True
    # The agreeing fact is of a part or a variant that the draft does not name.
    is_exact = rival.precision > 0.99 and rival.recall >= max(best.recall, _CLEARLY_ABOUT)
    return is_exact and best.precision < _ON_TOPIC and best.fact.cell is not None


def _direction(fact: Fact) -> int:
    earlier = None if fact.figure.is_change else fact.earlier
    return movement(fact, earlier) if earlier else fact.figure.direction


def _is_either_way(fact: Fact) -> bool:
    """A loss that shrinks may be said to fall, or to improve."""
    return fact.figure.is_negative and not fact.figure.is_change and "profit" in str(fact.figure.subject | fact.figure.context) and not fact.figure.subject & {"expens"}


def _other_way(way: int, fact: Fact) -> Doubt:
    went = "up, not down" if way > 0 else "down, not up"
    return Doubt(f"It went {went}: {{0}} {quoted(fact, with_earlier=True)}.", (fact.line,))


def _contradicted(figure: Figure, fact: Fact) -> Doubt:
    return Doubt(f"{{0}} {quoted(fact)}, not {figure.written}.", (fact.line,))


def _miscalculated(figure: Figure, right: Calculation) -> Doubt:
    amount = f"{right.amount:,.1f}%" if figure.is_share else f"{right.amount:,.6g}"
    given = quoted(right.inputs[0], with_earlier=True)
    return Doubt(f"The change is {amount}, not {figure.written}: {{0}} {given}.", (right.inputs[0].line,))
