"""Check a claim's names and dates, and that the documents bear on it at all."""

import re
from collections.abc import Iterator, Sequence

from ..text.terms import is_cjk
from ..text.wording import MONTH_NUMBERS, Wording
from ..verify.findings import excerpt
from ..verify.wording.entities import is_capitalised, is_common_word, is_sentence_start
from .assertions import Assertion
from .chinese import chinese_names
from .dates import Date, find_dates
from .dossier import Dossier
from .doubts import Doubt
from .lines import Line
from .polarity import check_polarity
from .rankings import check_rankings
from .vocabulary import BURDENS, MEASURES, Terms, terms_of

_IN_BRACKETS = re.compile(r" \(([A-Z]{3,})\)")
_LABEL = re.compile(r"[^:.=]{1,40}[:=]")
_AFTER_ACTOR = re.compile(r"'s\b| (?:had|reported|posted|earned|employs|acquired|announced|said)\b")
_OPENING = re.compile(r"([A-Z][a-z]+),? (?:is|was|has|made|makes|took|takes|\w+(?:ed|nts|ins))\b")
_CLAUSE = re.compile(r"; |, (?:and|but) | (?:while|whereas|in which|when) ")
_EXPLAINS = re.compile(
    r"\b(?:because|due to|thanks to|owing to|driven|drove|drivers?|blames?|reflect\w*|cause[ds]?"
    r"|hurt|help(?:s|ed)|weigh(?:s|ed)|squeez\w+|offset\w*|boosted|dragged|benefit\w+|reasons?"
    r"|attribut\w+|led to|so did|mainly|mostly|largely)\b",
    re.IGNORECASE,
)
_PLANS = re.compile(r"\b(?:aim|plan|expect|guid|intend|target|forecast|will|should)", re.IGNORECASE)
_COMMON_ABBREVIATIONS = """
    EBIT EBITDA EPS FCF ROE ROA ROI ROIC ROCE CAGR LTM TTM YTD YOY QOQ GAAP IFRS COGS CAPEX OPEX IPO
    CEO CFO COO CTO ESG KPI DTC ARPU ARR GDP USD EUR GBP RMB USA EMEA APAC LATAM NYSE SEC FDA COVID
    FAQ PDF URL API
"""
_SHORTHAND = frozenset(_COMMON_ABBREVIATIONS.split())
_ON_TOPIC, _CLOSE, _NEARLY_AS_CLOSE = 0.3, 0.6, 0.7
_VERY_CLOSE, _ALIKE = 0.8, 0.25
_LEAST_COVERAGE, _WORTH_SHOWING = 0.4, 0.3
_BY_CHARACTERS = 0.8  # Characters are shared by chance more often than words are.
_LEAST_TERMS = 3
_LINES_COMPARED = 40
_TOP_OF_TABLE = 1500


class ProseJudge:
    """`behind` are the lines that bear out the claim's figures."""

    def __init__(self, claim: Assertion, dossier: Dossier, behind: Sequence[Line]) -> None:
        self._claim, self._dossier, self._behind = claim, dossier, behind
        self._terms = dossier.respelt(claim.terms) - dossier.owner
        self._dates = find_dates(claim.wording.plain)
        self.closest = self._ranked(self._terms)[:_LINES_COMPARED]
        """These lines have most of the claim's words, each with the share that it has."""

    def doubts(self) -> list[Doubt]:
        claim, dossier = self._claim, self._dossier
        opposite = check_polarity(claim, self._terms, [line for _, line in self.closest], dossier)
        wrong = [*self._wrong_names(), *self._replaced(), *self._wrong_dates()]
        return [*wrong, *check_rankings(claim, dossier), *filter(None, [opposite])]

    def evidence(self) -> Line | Doubt:
        """Return the line that a claim with no figure rests on, unless none has enough of it."""
        terms, closest = self._terms, self.closest
        days = [date for date in self._dates if date.month and date.year]
        if days and len(terms) < _LEAST_TERMS:
            dated = (line for line in self._dossier.lines if _has_date(line, days[0]))
            if line := max(dated, key=lambda line: len(terms & line.terms), default=None):
                return line
        if not closest:
            return Doubt("Nothing in the documents bears on it.", is_lack=True)
        best = max(self._in_passage(line) for _, line in closest)
        share, line = closest[0]
        # A writer explains in words of their own far more than they report an event in them.
        unknown = [term for term in terms if not self._dossier.has(term)]
        is_short = len(terms) <= _LEAST_TERMS and len(unknown) <= 1
        is_loose = is_short or _EXPLAINS.search(self._claim.wording.plain)
        if best >= _LEAST_COVERAGE / (2 if is_loose else 1):
            near = (one for part, one in closest if part >= share * _NEARLY_AS_CLOSE)
            return next((one for one in near if days and _has_date(one, days[0])), line)
        if share < _WORTH_SHOWING:
            return Doubt("Nothing in the documents bears on it.", is_lack=True)
        reason = f"Nothing in the documents says this. The closest is {{0}}: {excerpt(line.text)}."
        return Doubt(reason, (line,), is_lack=True)

    def _in_passage(self, line: Line) -> float:
        terms = self._terms
        found = terms & (terms_of(line.passage.text) | line.context)
        # A reworded Chinese sentence keeps few whole words, so it is the characters that count.
        if characters := {term for term in terms if len(term) == 1 and is_cjk(term)}:
            return _BY_CHARACTERS * len(found & characters) / len(characters)
        return self._dossier.weight(found) / self._dossier.weight(terms)

    def _ranked(self, terms: Terms) -> list[tuple[float, Line]]:
        dossier, around = self._dossier, self._claim.context - terms
        scored = [(dossier.coverage(terms, line), line) for line in dossier.lines_with(terms)]
        return sorted(
            scored,
            key=lambda pair: (
                -round(pair[0], 6),
                len(pair[1].terms) - 3 * len(around & pair[1].terms),
            ),
        )

    def _terms_in(self, text: str) -> Terms:
        return self._dossier.respelt(terms_of(text)) - self._dossier.owner

    def _wrong_names(self) -> Iterator[Doubt]:
        dossier, text = self._dossier, self._claim.wording.plain
        for written in dict.fromkeys([*self._opening_name(), *_names(self._claim.wording)]):
            if not (name := self._terms_in(written) & self._terms - MEASURES):
                continue
            clause = next((part for part in _CLAUSE.split(text) if written in part), text)
            rest = self._terms_in(clause) - name
            ranked = self._ranked(frozenset(filter(dossier.has, rest)))
            close = (
                line
                for _, line in ranked[:1]
                if dossier.coverage(rest, line) >= _VERY_CLOSE
                if dossier.weight(rest & line.terms) > dossier.weight(rest - line.terms)
            )
            nearest = next(iter([*self._behind, *close]), None)
            # A person may go by a short first name, so the last word of a name decides.
            last = self._terms_in(written.split()[-1]) & name or name
            last = name if self._is_plain_word(written.split()[-1]) else last
            if not all(map(dossier.has, last)):
                # An excerpt need not say whose it is, so the draft's title is taken on trust.
                is_titled = not dossier.owner and written in self._claim.title
                if is_titled or (written.isupper() and self._is_coined(written)):
                    continue
                if not nearest:
                    yield Doubt(f"The documents do not name {written}.", is_lack=True)
                else:
                    told = f"{{0}} says {excerpt(nearest.text)}"
                    yield Doubt(f"The documents do not name {written}: {told}.", (nearest,))
            elif nearest and self._is_out_of_place(last, rest, nearest, ranked):
                reason = f"The documents do not say this of {written}: {{0}} says"
                yield Doubt(f"{reason} {excerpt(nearest.text)}.", (nearest,))

    def _replaced(self) -> Iterator[Doubt]:
        """Find a Chinese name or an ordinal where the closest sentence has another."""
        text = self._claim.wording.plain
        for share, line in self.closest[:1]:
            theirs = line.wording.plain
            has_other = share < _ALIKE or any(name not in text for name in chinese_names(theirs))
            new = [
                name for name in chinese_names(text) if has_other and not self._dossier.has(name)
            ]
            new = [name for name in new if len(set(name) & set(line.passage.text)) <= len(name) / 2]
            places = _places(line.wording)
            given = _places(Wording.of(line.passage.text)).values()
            new += [
                one for one, n in _places(self._claim.wording).items() if places and n not in given
            ]
            if new:
                yield Doubt(f"{{0}} does not have {new[0]}: it says {excerpt(line.text)}.", (line,))

    def _opening_name(self) -> list[str]:
        """Take a first word for a name if the evidence has another, and none writes it small."""
        wording = self._claim.wording
        first = _OPENING.match(wording.plain)
        if not first or is_common_word(wording.tokens[0]):
            return []
        if self._is_plain_word(first[1]):
            return []
        close = (
            line
            for share, line in self._ranked(self._terms - terms_of(first[1]))[:1]
            if share >= _VERY_CLOSE
        )
        nearest = next(iter([*self._behind, *close]), None)
        return (
            [first[1]] if nearest and not nearest.is_row and self._has_other_name(nearest) else []
        )

    def _is_plain_word(self, word: str) -> bool:
        return any(word.lower() in line.text for line in self._dossier.lines_with(terms_of(word)))

    def _has_other_name(self, line: Line) -> bool:
        others = (self._terms_in(written) for written in _names(line.wording))
        return any(theirs and theirs.isdisjoint(self._terms) for theirs in others)

    def _is_coined(self, abbreviation: str) -> bool:
        """Check whether the writer has made it of the initials of words in the evidence."""
        lines = (*self._behind, *(line for _, line in self.closest))
        texts = (self._claim.wording.plain, *(line.text for line in lines))
        initials = r"\b" + r"\w*\W+(?:(?:and|of|the)\W+)?".join(filter(str.isalpha, abbreviation))
        is_party = re.search(rf"\b(?:to|by|from|with) {re.escape(abbreviation)}\W*$", texts[0])
        is_tabled = any(line.is_row for line in self._behind) and not is_party
        return is_tabled or any(re.search(initials, text, re.IGNORECASE) for text in texts)

    def _is_out_of_place(
        self, name: Terms, rest: Terms, nearest: Line, ranked: Sequence[tuple[float, Line]]
    ) -> bool:
        """Check whether the line that says the rest of the claim has another name for this one."""
        dossier = self._dossier
        if any(name <= terms_of(line.passage.text) | line.context for line in self._behind):
            return False
        if not self._has_other_name(nearest):
            return False
        rest = frozenset(filter(dossier.has, rest))
        with_name = [share for share, line in ranked if name <= line.terms | line.context]
        best = dossier.coverage(rest, nearest)
        return best >= _CLOSE and max(with_name, default=0) < best * _NEARLY_AS_CLOSE

    def _wrong_dates(self) -> Iterator[Doubt]:
        claim, behind = self._claim, self._behind
        top = self.closest[0][0] if self.closest else 0
        least = max(top * _CLOSE, min(top, _ON_TOPIC))
        lines = [*behind, *(line for share, line in self.closest if share >= least)]
        is_tabled = any(f.cell and f.figure.period.years for line in behind for f in line.facts)
        reported = {claim.period.year, *(self._dossier.years[one.passage.source] for one in lines)}
        for date in self._dates:
            # The period of a figure has been checked with the figure.
            years = range(date.year - bool(_PLANS.search(claim.wording.plain)), date.year + 2)
            is_period = is_tabled or not reported.isdisjoint(years)
            if (is_period and not date.month) or any(_has_date(line, date) for line in lines):
                continue
            if self._fits_own_clause(date):
                continue
            is_known = any(_has_date(line, date) for line in self._dossier.lines)
            close = (one for part, one in self.closest if part >= max(top * _NEARLY_AS_CLOSE, 0.45))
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

    def _dated_otherwise(self, date: Date) -> Line | None:
        """Find what is said of the claim's rarest name, if that never comes with its date."""
        dossier = self._dossier
        names = (self._terms_in(written) for written in _names(self._claim.wording))
        name = max(filter(None, names), key=lambda n: max(map(dossier.rarity, n)), default=None)
        lines = [line for line in dossier.lines_with(name) if name <= line.terms] if name else []
        if any(_has_date(line, date) for line in lines):
            return None
        dated = (line for line in lines if not line.is_row and _has_date_like(line, date))
        return max(dated, key=lambda line: dossier.coverage(self._terms, line), default=None)

    def _fits_own_clause(self, date: Date) -> bool:
        """In "The firm, founded in 1850, employs 70 people", the date is a claim apart."""
        clauses = re.split(rf",(?! ?\d)|[()]|{_CLAUSE.pattern}| and ", self._claim.wording.plain)
        terms = self._terms_in(next((one for one in clauses if date.written in one), ""))
        ranked = self._ranked(terms) if terms < self._terms else []
        least = max(_CLOSE, ranked[0][0] * _VERY_CLOSE) if ranked else 1
        return any(share >= least and _has_date(line, date) for share, line in ranked)


def _names(wording: Wording) -> Iterator[str]:
    """Yield each run of capitalised words."""
    label = _LABEL.match(wording.plain)
    if label and label[0].endswith("="):
        return  # The capitals of a formula mark its variables.
    runs: list[list[int]] = []
    for at, token in enumerate(wording.tokens):
        is_name = is_capitalised(token) and token.key not in MONTH_NUMBERS and len(token.key) > 1
        is_name &= not wording.plain[token.end : token.end + 1].isdigit()
        if is_name and not (label and token.start < label.end()):
            is_joined = runs and runs[-1][-1] == at - 1 and token.gap == " "
            runs.append([*runs.pop(), at] if is_joined else [at])
    for run in runs:
        first, last = wording.tokens[run[0]], wording.tokens[run[-1]]
        written = wording.plain[first.start : last.end].removesuffix("'s")
        if is_sentence_start(wording, run[0]) and len(run) == 1:
            acts = _AFTER_ACTOR.match(wording.plain, first.start + len(written))
            if not acts or is_common_word(first):
                continue
        # A term that is spelt out before its usual abbreviation is no name either.
        short = _IN_BRACKETS.match(wording.plain, last.end)
        letters = re.sub("[^A-Za-z]", "", short[1] if short else written.removesuffix("s"))
        is_term = terms_of(written) & (MEASURES | BURDENS) or _SHORTHAND & {
            *written.upper().split()
        }
        if len(letters) > 2 and not is_term and letters.upper() not in _SHORTHAND:
            yield written


def _places(wording: Wording) -> dict[str, str]:
    """Return each Chinese ordinal as it is written, with its number."""
    marked = (t for t in wording.numbers if wording.plain[: t.start].endswith("第"))
    return {f"第{token.written}": token.key for token in marked}


def _has_date(line: Line, date: Date) -> bool:
    """A row's dates may be in its table's header."""
    text = line.passage.text[:_TOP_OF_TABLE] + line.text if line.is_row else line.text
    return any(map(date.is_borne_out_by, find_dates(text)))


def _has_date_like(line: Line, date: Date) -> bool:
    return any(given.month or not date.month for given in find_dates(line.text))
