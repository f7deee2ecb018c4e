"""Check a claim's names and dates, and that the documents bear on it at all."""

import re
from collections.abc import Iterator, Sequence

from ..text.terms import CJK, CJK_CHARACTER, bigrams, is_cjk
from ..text.wording import MONTH_NUMBERS, Wording
from ..verify.findings import excerpt
from ..verify.wording.entities import is_capitalised, is_common_word, is_sentence_start
from .assertions import Assertion
from .dossier import Dossier
from .doubts import Doubt
from .lines import Line
from .vocabulary import MEASURES, Terms, terms_of

_CHINESE_NAME = re.compile(rf"[{CJK}]{{2}}(大学|学院|公司|集团|银行|医院|[省市县州])")
_ON_TOPIC, _CLOSE = 0.45, 0.6
_NEARLY_AS_CLOSE = 0.7
_LEAST_COVERAGE = 0.4
_LEAST_TERMS = 3
_LINES_COMPARED = 40
_Date = tuple[int, int, int]  # A year, a month or a day of 0 is not given.


class ProseJudge:
    """`behind` are the lines that bear out the claim's figures."""

    def __init__(self, claim: Assertion, dossier: Dossier, behind: Sequence[Line]) -> None:
        self._claim, self._dossier, self._behind = claim, dossier, behind
        self._terms = claim.terms - dossier.owner
        self.closest = self._ranked(self._terms)[:_LINES_COMPARED]
        """These lines have most of the claim's words, each with the share that it has."""

    def doubts(self) -> Iterator[Doubt]:
        yield from self._wrong_names()
        yield from self._wrong_dates()

    def lack(self) -> Doubt | None:
        """Doubt a claim whose words no passage has enough of."""
        terms, dossier = self._terms, self._dossier
        if not self.closest:
            return Doubt("Nothing in the documents bears on it.", is_lack=True)
        best = max(self._in_passage(terms, line) for _, line in self.closest)
        if best >= _LEAST_COVERAGE or (len(terms) < _LEAST_TERMS and best):
            return None
        line = self.closest[0][1]
        reason = "Nothing in the documents says this. The closest is {0}: "
        return Doubt(f"{reason}{excerpt(line.text)}.", (line,), is_lack=True)

    def _in_passage(self, terms: Terms, line: Line) -> float:
        found = terms & (terms_of(line.passage.text) | line.context)
        return self._dossier.weight(found) / self._dossier.weight(terms)

    def _ranked(self, terms: Terms) -> list[tuple[float, Line]]:
        dossier, around = self._dossier, self._claim.context - terms
        scored = [(dossier.coverage(terms, line), line) for line in dossier.lines_with(terms)]
        return sorted(
            scored,
            key=lambda pair: (-round(pair[0], 6), -len(around & pair[1].terms), len(pair[1].terms)),
        )

    def _wrong_names(self) -> Iterator[Doubt]:
        dossier = self._dossier
        for written, name in _names(self._claim.wording):
            if not (name := name - dossier.owner - MEASURES):
                continue
            rest = frozenset(filter(dossier.has, self._terms - name))
            ranked = self._ranked(rest)
            nearest = [*self._behind, *(line for share, line in ranked[:1] if share >= _CLOSE)]
            # A person may go by a short first name, so the last word of a name decides.
            last = terms_of(written.split()[-1]) & name or name
            if not all(map(dossier.has, last)):
                told = f": {{0}} says {excerpt(nearest[0].text)}" if nearest else ""
                reason = f"The documents do not name {written}{told}."
                yield Doubt(reason, tuple(nearest[:1]), is_lack=not nearest)
            elif nearest and self._is_out_of_place(last, rest, nearest[0], ranked):
                reason = f"The documents do not say this of {written}: {{0}} says"
                yield Doubt(f"{reason} {excerpt(nearest[0].text)}.", (nearest[0],))

    def _is_out_of_place(
        self, name: Terms, rest: Terms, nearest: Line, ranked: Sequence[tuple[float, Line]]
    ) -> bool:
        """Check whether the line that says the rest of the claim has another name for this one."""
        dossier = self._dossier
        if any(name <= terms_of(line.passage.text) | line.context for line in self._behind):
            return False
        others = (theirs - dossier.owner for _, theirs in _names(nearest.wording))
        if not any(theirs and theirs.isdisjoint(self._claim.terms) for theirs in others):
            return False
        with_name = [share for share, line in ranked if name <= line.terms | line.context]
        best = dossier.coverage(rest, nearest)
        return best >= _CLOSE and max(with_name, default=0) < best * _NEARLY_AS_CLOSE

    def _wrong_dates(self) -> Iterator[Doubt]:
        claim = self._claim
        top = self.closest[0][0] if self.closest else 0
        close = [line for share, line in self.closest if share >= max(top * _NEARLY_AS_CLOSE, 0.3)]
        lines = [*self._behind, *close]
        for written, date in _dates(claim.wording):
            year, month, _ = date
            is_period = year in (0, claim.period.year, claim.period.year - 1) or any(
                fact.figure.period.years for line in self._behind for fact in line.facts if fact.cell
            )
            if not month and (is_period or year in self._dossier.years.values()):
                continue
            if any(_has_date(line, date) for line in lines):
                continue
            is_known = any(_has_date(line, date) for line in self._dossier.lines_with(self._terms))
            rivals = [
                line
                for line in lines
                if not line.is_row and (line in self._behind or top >= _ON_TOPIC)
                if any(theirs[1] or not month for _, theirs in _dates(line.wording))
            ]
            if rivals and not (is_known and is_period and claim.figures and not rivals[0] in self._behind):
                said = excerpt(rivals[0].text)
                yield Doubt(f"The date {written} is not in {{0}}, which says {said}.", (rivals[0],))
            elif not is_known and not is_period:
                yield Doubt(f"The documents do not give the date {written} for this.", is_lack=True)


def _names(wording: Wording) -> Iterator[tuple[str, Terms]]:
    """Yield each run of capitalised words, and each Chinese name of a place or an institution."""
    runs: list[list[int]] = []
    for at, token in enumerate(wording.tokens):
        if is_capitalised(token) and token.key not in MONTH_NUMBERS and len(token.key) > 1:
            is_joined = runs and runs[-1][-1] == at - 1 and token.gap == " "
            runs += [[*runs.pop(), at]] if is_joined else [[at]]
    for run in runs:
        first, last = wording.tokens[run[0]], wording.tokens[run[-1]]
        if is_sentence_start(wording, run[0]) and len(run) == 1 and not _acts(wording, run[0]):
            continue
        written = wording.plain[first.start : last.end].removesuffix("'s")
        if not (written.isupper() and len(written) <= 6):  # Writers coin their own abbreviations.
            yield written, terms_of(written)
    for found in _CHINESE_NAME.finditer(wording.plain):
        if len(name := terms_of(found[0][:2])) == 1:
            yield found[0], name


def _acts(wording: Wording, at: int) -> bool:
    token = wording.tokens[at]
    return token.written.endswith("'s") and not is_common_word(token)


def _dates(wording: Wording) -> Iterator[tuple[str, _Date]]:
    for found in _DATE.finditer(wording.plain):
        parts = {key.rstrip("_"): value for key, value in found.groupdict().items() if value}
        month = parts.get("month", "0")
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        yield found[0], (int(parts.get("year", 0)), number, int(parts.get("day", 0)))


_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = (
    r"Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?"
)
_DATE = re.compile(
    rf"(?:\b(?P<day_>\d\d?) )?\b(?P<month>{_MONTH})\b\.?(?: (?P<day>\d\d?)(?:st|nd|rd|th)?\b)?"
    r"(?:,? (?:of )?(?P<year>\d{4})\b)?"
    r"|(?<![\d.,])(?P<year_>\d{3,4})年(?:(?P<month_>\d\d?)月(?:(?P<day__>\d\d?)日)?)?"
    r"|(?<![\d.,$])(?P<year__>1[6-9]\d\d|20\d\d)(?![\d%]|[.,]\d)"
)


def _has_date(line: Line, date: _Date) -> bool:
    """A row's dates may be in its table's header."""
    wording = Wording.of(line.passage.text[:1500] + line.text) if line.is_row else line.wording
    return any(
        all(ours in (0, theirs) or (at == 0 and not theirs) for at, (ours, theirs) in enumerate(zip(date, given, strict=True)))
        and (given[0] or date[1])
        for _, given in _dates(wording)
    )
