"""Check "X is the largest" by the figures that the documents set beside that of X."""

import re
from collections.abc import Iterator
from dataclasses import replace

from .assertions import Assertion
from .calculations import TOTAL
from .dossier import AS_GOOD, Dossier
from .doubts import Doubt, quoted
from .figures import Figure
from .lines import Fact
from .timing import Timing
from .vocabulary import MEASURES, REVENUE, Terms, terms_of

_RANKED = re.compile(
    r"(?P<name>[^,;:]{2,60}?) (?:is|are|was|were|remain(?:s|ed)|became|ha[sd]|earned|posted)"
    r"(?: (?:still|now|again|both|also|by far))*(?= (?:the|its|our|\w+'s) )"
)
_RANK = re.compile(
    r"(?: and)? (?:the|its|our|\w+'s) (?:(?P<most>largest|biggest|top|leading|highest)"
    r"|smallest|lowest) (?P<what>(?:(?! and the )[^,;:])*)"
)
# These words say what kind of thing is ranked, which a table leaves to its rows.
_KINDS = terms_of("category region state country market source brand product line contributor")
_FEWEST_PEERS = 2


def check_rankings(claim: Assertion, dossier: Dossier) -> Iterator[Doubt]:
    text = claim.wording.plain
    ranked = _RANKED.search(text)
    rank = ranked and _RANK.match(text, ranked.end())
    while ranked and rank:
        if doubt := _wrong_rank(claim, dossier, ranked["name"].strip("* "), rank):
            yield doubt
        rank = _RANK.match(text, rank.end())


def _wrong_rank(claim: Assertion, dossier: Dossier, who: str, rank: re.Match[str]) -> Doubt | None:
    if not (name := terms_of(who) - dossier.owner):
        return None
    what = terms_of(rank["what"]) - dossier.owner - _KINDS
    figure = Figure(claim.wording.tokens[0], "", (0,), "", name, claim.context)
    figure.period = replace(figure.period, years=frozenset(sorted(claim.wording.years)[-1:]))
    timing = Timing(claim.period, dossier)
    own = [
        fact
        for fact in dossier.facts_about(figure)
        if name <= _label(fact) and not fact.figure.is_change and timing.agrees(figure, fact)
        if what & MEASURES <= fact.figure.subject | fact.figure.context
        if len([*_peers(fact, name)]) >= _FEWEST_PEERS
    ]
    # The largest part of a business is that with the most revenue, if nothing else is said.
    asked = replace(figure, subject=name | what | (REVENUE if not what & MEASURES else what))
    fits = dossier.fits(asked, own)
    sign = 1 if rank["most"] else -1
    facts = [fit.fact for fit in fits if fit.score >= fits[0].score - AS_GOOD / 2]
    pairs = [(f, max(_peers(f, name), key=lambda peer: sign * _value(peer))) for f in facts]
    beaten = [(fact, first) for fact, first in pairs if sign * _value(first) > sign * _value(fact)]
    # It may lead in one part of the whole, such as one product, and still not be first.
    if len(beaten) <= 2 * (len(pairs) - len(beaten)):
        return None
    fact, first = min(beaten, key=lambda pair: len(pair[0].figure.subject ^ asked.subject))
    other = f", and {quoted(first)}" if first.cell else ""
    return Doubt(f"{who} does not come first: {{0}} {quoted(fact)}{other}.", (fact.line,))


def _label(fact: Fact) -> Terms:
    return terms_of(fact.cell.row.label) if fact.cell else fact.figure.subject


def _value(fact: Fact) -> float:
    return -fact.figure.amount if fact.figure.is_negative else fact.figure.amount


def _peers(fact: Fact, name: Terms) -> Iterator[Fact]:
    """Yield the like figures of other things: in a table, those between the same two totals."""
    if fact.cell is None:
        ours = fact.figure
        mates = (
            f for f in fact.line.facts if f.figure.subject & ours.subject == ours.subject - name
        )
        yield from (f for f in mates if f.figure.measures == ours.measures and f is not fact)
        return
    at = fact.column.index(fact)
    for side in (reversed(fact.column[:at]), fact.column[at + 1 :]):
        for other in side:
            row = other.cell.row if other.cell else fact.cell.row
            if row.section != fact.cell.row.section or TOTAL.match(row.label) or not _label(other):
                break
            if not _label(other) & MEASURES and "other" not in _label(other):
                yield other
