"""Check each number of a claim: it is in a cited source or the question, or follows from those."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..quantities import are_equal
from ..units import CURRENCIES, PERCENT
from ..wording import Token, Wording
from .findings import Finding, excerpt, proved, suspected
from .periods import amounts_in, is_date, year_of
from .placement import misattribution, misplacement
from .readings import Reading, find_readings
from .scales import scale_in
from .sources import Source, closest_rows, closest_sentences, marks, same_documents
from .statements import Statement
from .workings import Workings

_FIRM_DIGITS = 3


@dataclass
class FigureReport:
    findings: list[Finding] = field(default_factory=list)
    stated: list[Token] = field(default_factory=list)
    """The amounts that a cited source gives."""
    computed: list[Token] = field(default_factory=list)
    settled: list[Token] = field(default_factory=list)
    """Those that the order of a sentence's words can say no more about."""


class FigureCheck:
    def __init__(
        self, statements: Sequence[Statement], sources: Sequence[Source], question: Source
    ) -> None:
        self.workings = Workings(statements, sources, question)
        self._statements = statements
        self._sources, self._question = sources, question
        self._question_powers = scale_in(question.body.plain).powers
        cited = {number for statement in statements for number in statement.cites}
        self._cited_anywhere = [source for source in sources if source.number in cited]

    def check(self, statement: Statement, cited: Sequence[Source]) -> FigureReport:
        report = FigureReport()
        wrong = self.workings.wrong_results(statement)
        for figure in statement.wording.numbers:
            if figure in wrong:
                report.findings.append(wrong[figure])
            elif figure.kind == "number" or self._is_overcount(statement, figure):
                finding = self._check(statement, figure, cited, report)
                report.findings += [finding] if finding else []
                report.settled += [figure] if finding and finding.is_proved else []
        return report

    def _is_overcount(self, statement: Statement, figure: Token) -> bool:
        """Whether a lead-in promises more points than follow it."""
        if figure.kind != "tally" or statement.role != "lead-in":
            return False
        return int(figure.key) >= len(self._statements) - self._statements.index(statement)

    def _check(
        self, statement: Statement, figure: Token, cited: Sequence[Source], report: FigureReport
    ) -> Finding | None:
        wording, is_amount = statement.wording, figure in amounts_in(statement.wording)
        is_operand = self.workings.is_operand(statement, figure)
        if is_amount and self.workings.is_constant(statement, figure):
            return None
        # A calculation may draw on what other sentences cite. A date may be on another page.
        wider = self._cited_anywhere if is_operand else []
        wider = same_documents(cited, self._sources) if is_date(wording, figure) else wider
        readings = self._readings(statement, figure, [*dict.fromkeys([*cited, *wider])])
        doubt = (
            self._doubt(statement, figure, readings, cited)
            if is_amount and not is_operand
            else None
        )
        if readings and not doubt:
            report.stated += [figure] if is_amount else []
            is_placed = any(r.cell and len(r.cell.row.table) > 1 for r in readings)
            report.settled += [figure] if is_placed or is_operand or readings[0].power else []
            return None
        if not doubt and self._is_given(figure, cited, statement):
            return None
        if is_amount and self.workings.computed(statement, figure):
            report.computed.append(figure)
            return None
        return doubt or self._missing(statement, figure, cited)

    def _readings(
        self, statement: Statement, figure: Token, sources: Sequence[Source]
    ) -> list[Reading]:
        powers = statement.powers + self._question_powers
        return find_readings(statement.wording, figure, sources, powers)

    def _is_given(self, figure: Token, cited: Sequence[Source], statement: Statement) -> bool:
        is_plain = figure.unit is None or figure.key == "50"
        if is_plain and any(figure.key in source.implied_numbers for source in cited):
            return True
        if any(are_equal(figure, asked) for asked in self._question.body.numbers):
            return True
        entries = sum(other.above is statement for other in self._statements)
        is_count = statement.role != "claim" and not (figure.digits or figure.unit)
        return (is_count and 0 < float(figure.key) <= entries) or self._counts_years(
            figure, statement, cited
        )

    def _counts_years(self, figure: Token, statement: Statement, cited: Sequence[Source]) -> bool:
        """As "the three years" does, in an answer that names 2020, 2021 and 2022."""
        if not (figure.unit and figure.unit.key == "months*12"):
            return False
        if re.search(r"\b(?:the|these|all) \Z", statement.wording.plain[: figure.start]):
            given = {year_of(token) for source in cited for token in source.body.numbers}
            if not figure.digits and float(figure.key) <= len(given - {None}):
                return True
        own = {year_of(token) for token in statement.wording.numbers}
        every = {year_of(token) for s in self._statements for token in s.wording.numbers}
        spans = [[year for year in years if year] for years in (own, every)]
        return any(figure.value in (len(y), max(y) - min(y)) for y in spans if len(y) > 1)

    def _doubt(
        self, statement: Statement, figure: Token, readings: list[Reading], cited: Sequence[Source]
    ) -> Finding | None:
        """What is wrong with a figure although a source has its digits."""
        if not readings:
            return None
        if right := [reading for reading in readings if reading.scaling == "right"]:
            return (
                misplacement(statement, figure, right)
                or misattribution(statement, figure, right, cited)
                or _by_chance(statement, figure, right)
            )
        reading = readings[0]
        mark = f"[{reading.source.number}]"
        if reading.cell and reading.scaling == "lost":
            is_money = figure.unit is not None and figure.unit.measures in CURRENCIES
            if not (is_money or reading.token.unit):
                return misplacement(statement, figure, readings)
            reason = (
                f"{figure.written} has lost its scale: {mark} gives it in {reading.cell.scale}."
            )
            return Finding(reason, is_money and statement.role == "claim")
        others = same_documents([reading.source], self._sources)
        shown = {power for source in others for power in source.powers}
        if reading.power in shown:
            return misplacement(statement, figure, readings)
        return suspected(
            f"{mark} gives {reading.token.written} with no scale, not {figure.written}."
        )

    def _missing(self, statement: Statement, figure: Token, cited: Sequence[Source]) -> Finding:
        wording = statement.wording
        reason = f"The {'quantity' if figure.unit else 'number'} {figure.written}"
        reason += f" is not in {marks(cited)}"
        is_amount = figure in amounts_in(wording)
        if is_amount and (meant := self.workings.likely_meant(statement, figure)):
            reason += f", and {meant}"
        elif said := _said_instead(wording, cited):
            reason += f", which says {excerpt(said)}"
        others = [source for source in self._sources if source not in cited]
        holders = {r.source: None for r in self._readings(statement, figure, others) if r.is_exact}
        reason += f": cite {marks([*holders])} if that is what it rests on." if holders else "."
        if _may_be_writers_own(statement, figure, cited):
            return suspected(reason)
        return proved(reason)


def _by_chance(statement: Statement, figure: Token, readings: list[Reading]) -> Finding | None:
    """Some cell of a large table rounds to almost any short figure."""
    if len(figure.digits.replace(".", "").lstrip("0")) >= _FIRM_DIGITS:
        return None
    words = statement.wording.content | (statement.above or statement).wording.content
    if any(r.is_exact or r.cell is None or r.cell.row.words & words for r in readings):
        return None
    source, cell = readings[0].source, readings[0].cell
    return cell and suspected(
        f"{figure.written} is in [{source.number}] only as a rounding of "
        f"{cell.token.written}, in the row {excerpt(cell.row.label)}."
    )


def _said_instead(claim: Wording, cited: Sequence[Source]) -> str | None:
    """The row that the claim names, or else the closest sentence, if that has a number."""
    for _, row in closest_rows(claim, cited)[:1]:
        if row.words <= claim.content and len(row.table) > 1:
            cells = (
                f"{c.token.written} ({c.column})" if c.column else c.token.written
                for c in row.cells
            )
            return f"{row.label}: {', '.join(cells)}"
    return next((s.text for _, s in closest_sentences(claim, cited, 1) if s.numbers), None)


def _may_be_writers_own(statement: Statement, figure: Token, cited: Sequence[Source]) -> bool:
    """A count in words, a yardstick such as "above 1", a year, or digits in a name.

    Such a number is proved wrong only if a source has another in its place.
    """
    if figure.is_in_name and not figure.is_version:
        return True
    if figure.is_year:
        return not any(token.is_year for source in cited for token in source.body.numbers)
    is_money = figure.unit is not None and figure.unit.measures in CURRENCIES
    is_yardstick = figure.value == (100 if figure.unit == PERCENT else 1) or figure.value == 0
    if figure.unit and not (is_yardstick and (is_money or figure.unit == PERCENT)):
        return False
    if figure.digits and not is_yardstick:
        return False
    counted = statement.wording.keys[statement.wording.places[figure] + 1 :][:1]
    return not any(
        source.body.keys[source.body.places[token] + 1 :][:1] == counted and not is_money
        for source in cited
        for token in source.body.numbers
        if token.kind != "loose number" and token not in source.cells
    )
