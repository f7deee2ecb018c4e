"""Say why a figure is doubted, with what the documents give instead."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from .amounts import Range
from .calculations import Calculation
from .dossier import AS_GOOD, CLEARLY_ABOUT, ON_TOPIC, Dossier, Fit
from .doubts import Doubt, quoted
from .figures import Figure
from .lines import Fact
from .periods import Period
from .rivals import LEAD, is_same_thing, orders_apart

_SMALL_COUNT, _FACTS_RESCALED = 12, 50
_SLIPS_OF_SCALE = (1e3, 1e-3, 1e6, 1e-6)
_SLIPS_IN_CHINESE = (1e4, 1e-4, 10, 0.1)  # A billion is ten 亿.


def not_given(
    allowed: Range,
    best: Fit | None,
    rivals: Sequence[Fit],
    about: Sequence[Fit],
    worked: Sequence[Calculation],
    dossier: Dossier,
    period: Period,
) -> Doubt | None:
    figure = allowed.figure
    close = [fit for fit in rivals if fit.score >= rivals[0].score - AS_GOOD / 2]
    rival = min(close, key=lambda fit: orders_apart(figure, fit.fact.figure), default=None)
    is_clear = rival is not None and rival.recall >= CLEARLY_ABOUT
    if not figure.measures and figure.amount <= _SMALL_COUNT and "." not in figure.token.key:
        # The writer may have done the counting, which only a like count can gainsay.
        counts = (f for f in rivals if not f.fact.cell and f.fact.figure.amount <= _SMALL_COUNT)
        rival = next((fit for fit in counts if min(fit.recall, fit.precision) >= ON_TOPIC), None)
        return contradicted(figure, rival.fact) if rival and not best else None
    if figure.is_change and worked and not is_clear:
        return miscalculated(figure, worked[0])
    if figure.token.scale and not best and (slip := _at_another_scale(allowed, about)):
        reason = f"{figure.written} has the wrong scale: {{0}} {quoted(slip.fact)}."
        return Doubt(reason, (slip.fact.line,), _is_beyond_doubt(figure, slip, dossier, period))
    if rival is None or not (best or is_clear or rival.precision >= LEAD):
        return Doubt(f"Nothing in the documents gives {figure.written} for this.", is_lack=True)
    doubt = contradicted(figure, rival.fact)
    if best is None:
        return replace(doubt, is_proved=_is_beyond_doubt(figure, rival, dossier, period))
    reason = f"{figure.written} is for something else: {{1}} {quoted(best.fact)}."
    return Doubt(f"{doubt.reason} {reason}", (rival.fact.line, best.fact.line))


def _is_beyond_doubt(figure: Figure, fit: Fit, dossier: Dossier, period: Period) -> bool:
    """Check that a table gives just this thing, in the claim's own words and for its year."""
    is_dated = fit.fact.figure.period.years and (figure.period.years or period.years)
    return bool(is_dated and not figure.is_share) and is_same_thing(figure, fit, dossier)


def _at_another_scale(allowed: Range, about: Sequence[Fit]) -> Fit | None:
    close = (fit for fit in about if fit.recall >= LEAD and not fit.fact.figure.is_share)
    for fit in islice(close, _FACTS_RESCALED):
        slips = _SLIPS_OF_SCALE + _SLIPS_IN_CHINESE * (not allowed.figure.written.isascii())
        if any(allowed.has(fit.fact.figure.amount * slip) for slip in slips):
            return fit
    return None


def of_other_period(figure: Figure, given: Fact, right: Fact) -> Doubt:
    when = given.cell.column if given.cell else given.figure.period.year or "an earlier time"
    reason = f"{figure.written} is the figure for {when}: {{0}} {quoted(right)}."
    is_alone = figure.subject >= right.figure.subject and right.cell is not None
    return Doubt(reason, (right.line,), is_proved=bool(figure.period.years) and is_alone)


def contradicted(figure: Figure, fact: Fact) -> Doubt:
    return Doubt(f"{{0}} {quoted(fact)}, not {figure.written}.", (fact.line,))


def miscalculated(figure: Figure, right: Calculation) -> Doubt:
    new = right.inputs[0]
    if figure.is_share:
        amount = f"{right.amount:,.1f}{' points' if new.figure.is_share else '%'}"
    else:
        amount = f"{right.amount / figure.amount * float(figure.token.digits or 1):,.2f}"
        amount = figure.written.replace(",", "").replace(figure.token.digits or "\0", amount)
    given = quoted(new, with_earlier=True)
    return Doubt(f"The change is {amount}, not {figure.written}: {{0}} {given}.", (new.line,))
