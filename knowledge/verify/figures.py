"""Check each number of a claim: it is in a cited source or the question, or follows from those."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..text.quantities import are_equal
from ..text.units import CURRENCIES
from ..text.wording import Token
from .findings import Finding, excerpt, proved, suspected
from .periods import amounts_in, is_date
from .placement import misattribution, misplacement
from .readings import Reading, find_readings
from .scales import scale_in
from .sources import Source, marks, same_documents
from .statements import Statement
from .unstated import is_implied, may_be_writers_own, said_instead
from .workings import Workings

_FIRM_DIGITS = 3
_MOST_TWINS = 20


@dataclass
class FigureReport:
    findings: list[Finding] = field(default_factory=list)
    stated: list[Token] = field(default_factory=list)
    """The amounts that a cited source gives."""
    computed: list[Token] = field(default_factory=list)
    wrong: list[Token] = field(default_factory=list)
    settled: list[Token] = field(default_factory=list)
    """Those that need no comparing with a source's sentence: in a table, or already wrong."""
    is_from_table: bool = False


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
        faulted: set[str] = set()
        for figure in statement.wording.numbers:
            if figure.written in faulted:
                report.settled.append(figure)
            elif figure in wrong:
                report.findings.append(wrong[figure])
            elif figure.kind == "number" or self._is_overcount(statement, figure):
                finding = self._check(statement, figure, cited, report)
                report.findings += [finding] if finding else []
                if finding and finding.is_proved:
                    report.settled.append(figure)
                    report.wrong.append(figure)
                    faulted.add(figure.written)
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
        # The 2 of "2 more users cost 2 × $4" is a constant in both places.
        alike = (
            token for token in amounts_in(wording)[:_MOST_TWINS] if token.written == figure.written
        )
        if is_amount and any(self.workings.is_constant(statement, t) for t in (figure, *alike)):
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
            report.is_from_table |= is_placed
            is_rescaled = all(r.power or r.token.unit not in (None, figure.unit) for r in readings)
            report.settled += [figure] if is_placed or is_operand or is_rescaled else []
            return None
        is_asked = any(are_equal(figure, asked) for asked in self._question.body.numbers)
        if not doubt and (is_asked or is_implied(figure, statement, self._statements, cited)):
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
        if reading.scaling == "lost" and not (reading.cell and reading.cell.scale):
            return proved(
                f"{figure.written} has lost its scale: {mark} gives {reading.token.written}."
            )
        if reading.cell and reading.scaling == "lost":
            is_money = figure.unit is not None and figure.unit.measures in CURRENCIES
            if not (is_money or reading.token.unit):
                return misplacement(statement, figure, readings)
            reason = (
                f"{figure.written} has lost its scale: {mark} gives it in {reading.cell.scale}."
            )
            return proved(reason) if is_money and statement.role == "claim" else suspected(reason)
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
        elif said := said_instead(wording, cited):
            reason += f", which says {excerpt(said)}"
        others = [source for source in self._sources if source not in cited]
        readings = self._readings(statement, figure, others)
        holders = {r.source: None for r in readings if r.is_exact and r.scaling == "right"}
        reason += f": cite {marks([*holders])} if that is what it rests on." if holders else "."
        return suspected(reason) if may_be_writers_own(wording, figure, cited) else proved(reason)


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
