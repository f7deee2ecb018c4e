"""The lines and facts of the documents that a sentence is about, and how well each fits it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from .abbreviations import Abbreviations
from .figures import Figure
from .lines import Fact, Line
from .vocabulary import MEASURES, Terms, terms_of

ON_TOPIC, CLEARLY_ABOUT = 0.5, 0.75
AS_GOOD = 0.12  # Facts whose scores differ by less fit equally well.
_ADJECTIVE = re.compile(r"(?<=[a-z]{3})(?:i?an|es)$")
_FISCAL_YEAR = re.compile(r"(?i)\bfiscal (?:year )?(20\d\d)")
_IN_CONTEXT = 0.8  # A term counts for this much if only a heading or another clause has it.
_ANY_PROFIT, _NET_PROFIT = terms_of("profit"), terms_of("net profit")
_IN_OTHER_ROLE = 0.75
_LEAST_WEIGHT_OF_A_MEASURE = 0.55


class Fit(NamedTuple):
    """How far a fact is about the same thing as a claim's figure. Each part is from 0 to 1."""

    recall: float  # The fact has this much of the figure's subject.
    precision: float  # The draft names this much of the fact's subject.
    setting: float  # The two share this much of what is said around them.
    fact: Fact

    @property
    def score(self) -> float:
        return 0.6 * self.recall + 0.25 * self.precision + 0.15 * self.setting


class Dossier:
    def __init__(self, lines: Sequence[Line], owner: Terms, years: dict[str, int]) -> None:
        self.lines = lines
        self.owner = owner
        """These terms name the documents' subject, and so tell none of their lines apart."""
        self.facts = [fact for line in lines for fact in line.facts]
        self.years = years | _years_of_tables(self.facts)
        """This is the year that each document reports on, or 0."""
        self.ahead = _ahead_of_their_tables(lines, self.years)
        """These documents call the year after that in their tables' dates their fiscal year."""
        self._copies = Counter(map(_identity, self.facts))
        self._abbreviations = Abbreviations(line.text for line in lines)
        most = math.log(len(lines) + 2)
        self._weights = {
            term: max(
                1 - math.log(count + 1) / most, _LEAST_WEIGHT_OF_A_MEASURE * (term in MEASURES)
            )
            for term, count in Counter(term for line in lines for term in line.terms).items()
        }
        self._lines_with: dict[str, list[Line]] = defaultdict(list)
        self._facts_with: dict[str, list[Fact]] = defaultdict(list)
        for line in lines:
            for term in line.terms | line.context:
                self._lines_with[term].append(line)
        for fact in self.facts:
            for term in fact.figure.subject | fact.figure.context:
                self._facts_with[term].append(fact)

    def has(self, term: str) -> bool:
        return term in self._lines_with or term in self.owner

    def respelt(self, terms: Terms) -> Terms:
        """Put a place for its adjective, as "Brazil" for "Brazilian", if it is the commoner."""
        return frozenset(min(self._forms(term), key=self.rarity) for term in terms)

    def _forms(self, term: str) -> list[str]:
        root = _ADJECTIVE.sub("", term)
        return [term, *(root + end for end in ("", "a", "i", "o") if root != term)]

    def rarity(self, term: str) -> float:
        return self._weights.get(term, 1)

    def weight(self, terms: Iterable[str]) -> float:
        """Weigh terms by their rarity. Each weighs at most 1, as one that no line has does."""
        return math.fsum(map(self.rarity, terms))

    def copies(self, fact: Fact) -> int:
        return self._copies[_identity(fact)]

    def lines_with(self, terms: Terms) -> list[Line]:
        found = (line for term in sorted(terms) for line in self._lines_with.get(term, ()))
        return list(dict.fromkeys(found))

    def coverage(self, terms: Terms, line: Line) -> float:
        """Return the share of the terms' weight that a line has."""
        return self._share(terms, line.terms, line.context)

    def subject_of(self, figure: Figure) -> Terms:
        """Leave out the writer's own words, which no document uses of any figure."""
        return frozenset(t for t in figure.subject - self.owner if t in self._facts_with)

    def facts_about(self, figure: Figure) -> list[Fact]:
        terms = sorted({term for one in self._variants(figure) for term in self.subject_of(one)})
        return list(dict.fromkeys(fact for term in terms for fact in self._facts_with[term]))

    def fits(self, figure: Figure, facts: Iterable[Fact]) -> list[Fit]:
        """Score facts against a claim's figure, the best first."""
        facts = list(facts)
        by_variant = (self._scored(variant, facts) for variant in self._variants(figure))
        fits = (max(same, key=lambda fit: fit.score) for same in zip(*by_variant, strict=True))
        # Of facts that fit alike, the one that the documents repeat most is the main one.
        return sorted(fits, key=lambda fit: (-round(fit.score, 6), -self.copies(fit.fact)))

    def _variants(self, figure: Figure) -> list[Figure]:
        subjects = self._abbreviations.variants(figure.subject)
        if figure.whose:
            subjects += self._abbreviations.variants(figure.subject | figure.whose)
        if figure.subject & MEASURES == _ANY_PROFIT:
            subjects.append(figure.subject - _ANY_PROFIT | _NET_PROFIT)
        return [replace(figure, subject=subject) for subject in subjects]

    def _scored(self, figure: Figure, facts: Sequence[Fact]) -> Iterator[Fit]:
        topic = frozenset(term for term in figure.part - self.owner if term in self._facts_with)
        subject, around = self.subject_of(figure), figure.context - self.owner - figure.subject
        said = figure.subject | figure.part
        around = frozenset(term for term in around if term in self._facts_with)
        for fact in facts:
            theirs = fact.figure
            named = theirs.subject - self.owner
            precision = self._share(named, said, figure.context) if named else 0.5
            recall = self._share(subject, theirs.subject, theirs.context)
            # "Rose by 5" is poor evidence for "was 5", and the other way round.
            recall *= 1 if theirs.is_change == figure.is_change else _IN_OTHER_ROLE
            setting = max(self._share(near, named, theirs.context) for near in (around, topic))
            yield Fit(recall, precision, setting, fact)

    def _share(self, wanted: Terms, near: Terms, far: Terms) -> float:
        if wanted.isdisjoint(near) and wanted.isdisjoint(far):
            return 0
        found = self.weight(wanted & near) + _IN_CONTEXT * self.weight((wanted - near) & far)
        return found / self.weight(wanted)


def _identity(fact: Fact) -> tuple[str, Terms]:
    return fact.figure.token.key, fact.figure.subject & MEASURES


def _years_of_tables(facts: Sequence[Fact]) -> dict[str, int]:
    """Return for each document the year that most of its tables go up to."""
    latest: dict[str, Counter[int]] = defaultdict(Counter)
    for fact in facts:
        if fact.cell and len(fact.series) > 1 and fact is fact.series[0]:
            latest[fact.line.passage.source][max(f.figure.period.year for f in fact.series)] += 1
    return {source: years.most_common(1)[0][0] for source, years in latest.items()}


def _ahead_of_their_tables(lines: Sequence[Line], years: dict[str, int]) -> frozenset[str]:
    named: dict[str, Counter[int]] = defaultdict(Counter)
    for line in lines:
        named[line.passage.source].update(map(int, _FISCAL_YEAR.findall(line.text)))
    usual = ((source, year) for source, n in named.items() for year, _ in n.most_common(1))
    return frozenset(source for source, year in usual if year == years[source] + 1)
