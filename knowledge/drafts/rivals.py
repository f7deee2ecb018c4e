"""Weigh a fact that agrees with a claim's figure against the facts that do not."""

import math

from .amounts import Range, are_comparable
from .dossier import CLEARLY_ABOUT, ON_TOPIC, Dossier, Fit
from .figures import Figure
from .lines import Fact
from .vocabulary import MEASURES, PROFIT

LEAD = 0.3  # A rival fact needs this much more of the subject to overrule one that agrees.
NAMED = 0.9
_SLIGHT, _CLOSER = 0.25, 0.05
# Few unrelated amounts fall in a range that is narrower than the first, and many in the second.
_UNLIKELY_BY_CHANCE, _LIKELY_BY_CHANCE = 0.002, 0.012
_MOST_ORDERS_APART = 2


def lacks_unit(figure: Figure, fact: Fact) -> bool:
    """In prose, a number with no unit is no amount of money."""
    stated = fact.figure
    return bool(figure.measures) and not (stated.measures or fact.cell or stated.amounts[1:])


def is_rival(allowed: Range, fit: Fit) -> bool:
    figure, stated = allowed.figure, fit.fact.figure
    is_alike = are_comparable(figure, stated) and figure.is_change == stated.is_change
    if lacks_unit(figure, fit.fact) or (figure.token.is_duration and not stated.measures):
        return False
    if figure.counts and stated.counts and figure.counts.isdisjoint(stated.subject & stated.counts):
        return False
    is_count = not figure.measures and len(figure.amounts) == 1
    return is_alike and not (is_count and stated.measures) and not allowed.admits(stated)


def is_coincidence(allowed: Range, fit: Fit, dossier: Dossier) -> bool:
    """Check whether a fact has the figure's amount, and is about something else."""
    figure, theirs = allowed.figure, fit.fact.figure
    subject = dossier.subject_of(figure)
    is_alike = figure.counts & theirs.counts or fit.recall >= CLEARLY_ABOUT
    if is_alike or allowed.width <= _UNLIKELY_BY_CHANCE:
        return False
    if not subject:
        is_unknown = bool(figure.subject - dossier.owner) and not fit.setting
        return is_unknown and allowed.width > _LIKELY_BY_CHANCE
    measures = subject & MEASURES
    akin = measures | (PROFIT if measures & PROFIT else measures)
    # A row that names its own measure does not also have that of its section.
    named = theirs.subject if fit.fact.cell else theirs.subject | theirs.context
    if measures and theirs.subject & MEASURES and akin.isdisjoint(named):
        return True
    if measures & theirs.subject:
        return False
    least = ON_TOPIC if measures else _SLIGHT
    return fit.recall < _SLIGHT and fit.recall + fit.setting < least


def overrules(allowed: Range, rival: Fit, best: Fit | None, dossier: Dossier) -> bool:
    figure, theirs = allowed.figure, rival.fact.figure
    if best is None:
        has_measure = figure.subject & MEASURES & theirs.subject
        return rival.recall >= ON_TOPIC or bool(has_measure and rival.recall >= _SLIGHT)
    ours = best.fact.figure
    if not figure.subject & MEASURES & ours.subject <= theirs.subject | theirs.context:
        return False
    if not figure.is_share and orders_apart(figure, theirs) > _MOST_ORDERS_APART:
        return False  # A total is no rival to an amount per share.
    is_closer = rival.recall >= max(best.recall + _CLOSER, NAMED) and rival.precision >= ON_TOPIC
    is_unnamed = not (best.precision or best.fact.cell)
    if is_closer and (is_unnamed or (figure.is_change and not ours.is_change)):
        return True
    if rival.precision < LEAD:
        return False  # So long a label has the claim's words by chance.
    # An exact figure is seldom there by chance, so only a close rival tells against it.
    is_exact = _is_exact(allowed, best) and rival.fact not in best.fact.column
    needed = CLEARLY_ABOUT if is_exact else ON_TOPIC
    if rival.recall >= max(best.recall + LEAD, ON_TOPIC) and rival.precision >= needed:
        return True
    if _has_other_measure(figure, ours) and figure.subject & MEASURES == theirs.subject & MEASURES:
        return rival.recall >= max(best.recall, NAMED)
    is_short = allowed.width > _LIKELY_BY_CHANCE
    lead = LEAD / 2 if rival.fact.line is best.fact.line else ON_TOPIC if is_short else math.inf
    if rival.recall >= best.recall + lead:
        return True
    # The agreeing fact may be of a part or a variant that the draft does not name.
    is_named = rival.precision >= NAMED and rival.recall >= max(best.recall, CLEARLY_ABOUT)
    is_main = dossier.copies(rival.fact) >= dossier.copies(best.fact)
    is_main |= rival.fact.line is best.fact.line
    if (
        is_named
        and rival.recall > best.recall + _CLOSER
        and _lacks_own(figure, best, rival, dossier)
    ):
        return True
    is_named &= is_main and (figure.is_share or theirs.amount > ours.amount or not ours.part)
    part = ours.part - dossier.owner
    is_other_part = part and part.isdisjoint(figure.subject | figure.context)
    return (
        is_named and best.fact.cell is not None and bool(is_other_part or best.precision < ON_TOPIC)
    )


def _is_exact(allowed: Range, fit: Fit) -> bool:
    """A count of three digits is seldom there by chance, even if the draft says "about"."""
    token, theirs = allowed.figure.token, fit.fact.figure.token
    is_copied = token.key == theirs.key and len(token.key.replace(".", "").strip("0")) > 2
    return allowed.width <= _UNLIKELY_BY_CHANCE or (is_copied and not token.unit)


def _has_other_measure(figure: Figure, stated: Figure) -> bool:
    """Operating cash flow is not free cash flow, although each has a word of the other."""
    ours, theirs = figure.subject & MEASURES, stated.subject & MEASURES
    return bool(ours - theirs and theirs - ours and ours & theirs)


def _lacks_own(figure: Figure, fit: Fit, rival: Fit, dossier: Dossier) -> bool:
    """Check whether a fact is visibly of something else, or lacks a word of the claim outright."""
    theirs = fit.fact.figure
    lacking = dossier.subject_of(figure) - theirs.subject - theirs.context
    is_labelled = fit.fact.cell or fit.fact.line is rival.fact.line
    return bool((is_labelled and fit.precision < CLEARLY_ABOUT) or lacking - MEASURES)


def is_same_thing(figure: Figure, fit: Fit, dossier: Dossier) -> bool:
    theirs, owner = fit.fact.figure, dossier.owner
    if not fit.fact.cell:
        is_named = min(fit.recall, fit.precision) >= NAMED and not figure.subject <= MEASURES
        return is_named and figure.is_share and not figure.leader
    is_same = figure.subject - owner == theirs.subject - owner and figure.subject & MEASURES
    return bool(is_same and not (figure.is_share and figure.leader))


def orders_apart(ours: Figure, theirs: Figure) -> int:
    pairs = ((a, b) for a in ours.amounts for b in theirs.amounts if a and b)
    return min((round(abs(math.log10(a / b))) for a, b in pairs), default=0)
