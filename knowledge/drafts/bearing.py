"""Find the lines of the documents that bear on a claim's words."""

import re
from collections.abc import Sequence

from ..text.terms import is_cjk
from ..verify.findings import excerpt
from .assertions import Assertion
from .dates import find_dates, has_date
from .dossier import Dossier
from .doubts import Doubt
from .lines import Line
from .vocabulary import Terms, terms_of

CLOSE, NEARLY_AS_CLOSE, VERY_CLOSE = 0.6, 0.7, 0.8
CLAUSE_END = re.compile(r"; |, (?:and|but) | (?:while|whereas|in which|when) ")
_EXPLAINS = re.compile(
    r"\b(?:because|due to|thanks to|owing to|driven|drove|drivers?|blames?|reflect\w*|cause[ds]?"
    r"|hurt|help(?:s|ed)|weigh(?:s|ed)|squeez\w+|offset\w*|boosted|dragged|benefit\w+|reasons?"
    r"|attribut\w+|led to|so did|mainly|mostly|largely)\b",
    re.IGNORECASE,
)
_LEAST_COVERAGE, _WORTH_SHOWING = 0.4, 0.3
_BY_CHARACTERS = 0.8  # Characters are shared by chance more often than words are.
_LEAST_TERMS = 3
_LINES_COMPARED = 40


class Bearing:
    """`behind` are the lines that bear out the claim's figures."""

    def __init__(self, claim: Assertion, dossier: Dossier, behind: Sequence[Line]) -> None:
        self.claim, self.dossier, self.behind = claim, dossier, behind
        self.terms = dossier.respelt(claim.terms) - dossier.owner
        self.closest = self.ranked(self.terms)[:_LINES_COMPARED]
        """These lines have most of the claim's words, each with the share that it has."""

    def terms_in(self, text: str) -> Terms:
        return self.dossier.respelt(terms_of(text)) - self.dossier.owner

    def ranked(self, terms: Terms) -> list[tuple[float, Line]]:
        dossier, around = self.dossier, self.claim.context - terms
        scored = [(dossier.coverage(terms, line), line) for line in dossier.lines_with(terms)]
        return sorted(
            scored,
            key=lambda pair: (
                -round(pair[0], 6),
                len(pair[1].terms) - 3 * len(around & pair[1].terms),
            ),
        )

    def evidence(self) -> Line | Doubt:
        """Return the line that a claim with no figure rests on, unless none has enough of it."""
        terms, closest, text = self.terms, self.closest, self.claim.wording.plain
        days = [date for date in find_dates(text) if date.month and date.year]
        if days and len(terms) < _LEAST_TERMS:
            dated = (line for line in self.dossier.lines if has_date(line, days[0]))
            if line := max(dated, key=lambda line: len(terms & line.terms), default=None):
                return line
        if not closest:
            return Doubt("Nothing in the documents bears on it.", is_lack=True)
        share, line = closest[0]
        # A writer explains in words of their own far more than they report an event in them.
        unknown = [term for term in terms if not self.dossier.has(term)]
        is_short = len(terms) <= _LEAST_TERMS and len(unknown) <= 1
        least = _LEAST_COVERAGE / (2 if is_short or _EXPLAINS.search(text) else 1)
        # One sentence may join what the documents say in different places.
        parts = [terms & self.terms_in(part) for part in re.split(f", |{CLAUSE_END.pattern}", text)]
        if self._coverage(terms) >= least or min(map(self._coverage, parts)) >= _LEAST_COVERAGE:
            near = (one for part, one in closest if part >= share * NEARLY_AS_CLOSE)
            return next((one for one in near if days and has_date(one, days[0])), line)
        if share < _WORTH_SHOWING:
            return Doubt("Nothing in the documents bears on it.", is_lack=True)
        reason = f"Nothing in the documents says this. The closest is {{0}}: {excerpt(line.text)}."
        return Doubt(reason, (line,), is_lack=True)

    def _coverage(self, terms: Terms) -> float:
        """Return the share of the terms that the best passage has."""
        closest = self.closest if terms == self.terms else self.ranked(terms)[:_LINES_COMPARED]
        found = [terms & (terms_of(line.passage.text) | line.context) for _, line in closest]
        if not found:
            return not terms
        # A reworded Chinese sentence keeps few whole words, so it is the characters that count.
        if characters := {term for term in terms if len(term) == 1 and is_cjk(term)}:
            return _BY_CHARACTERS * max(len(one & characters) for one in found) / len(characters)
        return max(map(self.dossier.weight, found)) / self.dossier.weight(terms)
