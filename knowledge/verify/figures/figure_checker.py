"""Check that each number in a claim is in a cited source or the question, or follows from them."""

from dataclasses import dataclass, field
from functools import cached_property

from ...text.quantities import are_equal
from ...text.scales import parse_scale
from ...text.wording import Token
from ..calculations.tracer import CalculationTracer
from ..findings import Finding, excerpt, proved, suspected
from ..sources.matching import Matches, find_matches
from ..sources.source import Source, Sources, citation_hint, citation_marks, with_same_files
from ..statements import Statement, Statements
from .attribution import check_subject, check_table_position
from .missing import closest_source_figures, is_implied, may_be_valid

_FIRM_DIGITS = 3
_MOST_TWINS = 20


@dataclass
class FigureReport:
    """The outcome for one sentence's numbers, which the checks on its wording also use."""

    findings: list[Finding] = field(default_factory=list)
    stated: list[Token] = field(default_factory=list)  # A cited source gives these amounts.
    computed: list[Token] = field(default_factory=list)
    wrong: list[Token] = field(default_factory=list)
    settled: list[Token] = field(default_factory=list)  # No later check needs to compare these.
    is_from_table: bool = False


class FigureChecker:
    def __init__(self, statements: Statements, sources: Sources, question: Source) -> None:
        self._statements, self._sources, self._question = statements, sources, question
        self._question_powers = parse_scale(question.body.plain).powers
        cited = {number for statement in statements for number in statement.cites}
        self._cited_anywhere = [source for source in sources if source.number in cited]

    @cached_property
    def tracer(self) -> CalculationTracer:
        """The tracer is built on first use, since an answer made of quotations never needs it."""
        return CalculationTracer(self._statements, self._sources, self._question)

    def check(self, statement: Statement, cited: Sources) -> FigureReport:
        report = FigureReport()
        miscalculated = self.tracer.wrong_results(statement)
        for figure in statement.wording.numbers:
            if any(figure.written == wrong.written for wrong in report.wrong):
                report.settled.append(figure)
            elif figure in miscalculated:
                report.findings.append(miscalculated[figure])
            elif figure.kind == "number" or self._is_overcount(statement, figure):
                finding = self._check_figure(statement, figure, cited, report)
                report.findings += [finding] if finding else []
                if finding and finding.is_proved:
                    report.settled.append(figure)
                    report.wrong.append(figure)
        return report

    def _is_overcount(self, statement: Statement, figure: Token) -> bool:
        """Return whether a lead-in promises more points than follow it."""
        if figure.kind != "tally" or statement.role != "lead-in":
            return False
        return int(figure.key) >= len(self._statements) - self._statements.index(statement)

    def _check_figure(
        self, statement: Statement, figure: Token, cited: Sources, report: FigureReport
    ) -> Finding | None:
        wording, is_amount = statement.wording, figure in statement.wording.amounts
        is_operand = self.tracer.is_operand(statement, figure)
        # The 2 of "2 more users cost 2 × $4" is a constant in both places.
        alike = (t for t in wording.amounts[:_MOST_TWINS] if t.written == figure.written)
        if is_amount and any(self.tracer.is_constant(statement, t) for t in (figure, *alike)):
            return None
        # A calculation may draw on what other sentences cite. A date may be on another page.
        wider = self._cited_anywhere if is_operand else []
        wider = with_same_files(cited, self._sources) if wording.is_date(figure) else wider
        matches = self._matches(statement, figure, [*dict.fromkeys([*cited, *wider])])
        is_copied = matches and is_amount and not is_operand
        doubt = self._check_match(statement, figure, matches, cited) if is_copied else None
        if matches and not doubt:
            report.stated += [figure] if is_amount else []
            is_placed = any(m.cell and m.cell.row.has_siblings for m in matches)
            report.is_from_table |= is_placed
            units = (None, figure.unit)
            is_rescaled = all(
                m.power or (figure.unit and m.token.unit not in units) for m in matches
            )
            report.settled += [figure] if is_placed or is_operand or is_rescaled else []
            return None
        is_asked = any(are_equal(figure, asked) for asked in self._question.body.numbers)
        if not doubt and (is_asked or is_implied(figure, statement, self._statements, cited)):
            return None
        if is_amount and self.tracer.find_result(statement, figure):
            report.computed.append(figure)
            return None
        return doubt or self._report_missing(statement, figure, cited)

    def _matches(self, statement: Statement, figure: Token, sources: Sources) -> Matches:
        powers = statement.powers + self._question_powers
        return find_matches(statement.wording, figure, sources, powers)

    def _check_match(
        self, statement: Statement, figure: Token, matches: Matches, cited: Sources
    ) -> Finding | None:
        """Check the scale and the position of a figure whose digits a source does have."""
        if right := [match for match in matches if match.scaling == "right"]:
            return (
                check_table_position(statement, figure, right)
                or check_subject(statement, figure, right, cited)
                or _check_coincidence(statement, figure, right)
            )
        match = matches[0]
        mark, written = f"[{match.source.number}]", match.token.written
        if match.scaling == "lost":
            lost = f"{figure.written} has lost its scale: {mark} gives"
            if not (match.cell and match.cell.scale):
                return proved(f"{lost} {written}.")
            if not (figure.is_money or match.token.unit):
                return check_table_position(statement, figure, matches)
            is_proved = figure.is_money and statement.role == "claim"
            return Finding(f"{lost} it in {match.cell.scale}.", is_proved)
        others = with_same_files([match.source], self._sources)
        if any(match.power in source.powers for source in others):
            return check_table_position(statement, figure, matches)
        return suspected(f"{mark} gives {written} with no scale, not {figure.written}.")

    def _report_missing(self, statement: Statement, figure: Token, cited: Sources) -> Finding:
        wording = statement.wording
        reason = f"The {'quantity' if figure.unit else 'number'} {figure.written}"
        reason += f" is not in {citation_marks(cited)}"
        is_amount = figure in wording.amounts
        if is_amount and (meant := self.tracer.nearest_calculation(statement, figure)):
            reason += f", and {meant}"
        elif said := closest_source_figures(wording, cited):
            reason += f", which says {excerpt(said)}"
        others = [source for source in self._sources if source not in cited]
        matches = self._matches(statement, figure, others)
        giving = {m.source: None for m in matches if m.is_exact and m.scaling == "right"}
        reason += f"{citation_hint([*giving])}."
        is_proved = not may_be_valid(wording, figure, cited)
        return Finding(reason, is_proved, is_about_name=figure.is_in_name)


def _check_coincidence(statement: Statement, figure: Token, matches: Matches) -> Finding | None:
    """Suspect a short figure that only rounds an unrelated cell, as some cell always will."""
    if len(figure.digits.replace(".", "").lstrip("0")) >= _FIRM_DIGITS:
        return None
    words = statement.wording.content | (statement.above or statement).wording.content
    if any(m.is_exact or m.cell is None or m.cell.row.words & words for m in matches):
        return None
    source, cell = matches[0].source, matches[0].cell
    return cell and suspected(
        f"{figure.written} is in [{source.number}] only as a rounding of "
        f"{cell.token.written}, in the row {excerpt(cell.row.label)}."
    )
