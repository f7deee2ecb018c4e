"""Run every check on each sentence of an answer, against the sources that the sentence rests on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from ..text.terms import is_cjk
from ..text.wording import Wording
from .figures.figure_checker import FigureChecker, FigureReport
from .findings import Finding, proved, suspected
from .sources.source import Source, Sources, citation_marks
from .statements import Statement, find_statements
from .wording.alterations import find_alterations
from .wording.entities import check_names
from .wording.literals import check_commands, check_quotations, check_urls
from .wording.overlap import check_overlap, word_overlap
from .wording.verbatim import check_conditions, find_verbatim_source

Entailment = Callable[[str, str], float | None]
"""A function `(claim, passage)` that scores from 0 to 1 how surely the claim follows.

It returns `None` if it cannot tell. `LocalEntailment()` is such a function.
"""

_ON_TOPIC = 3
_ENTAILED = 0.5
_SURELY_ENTAILED = 0.9
_NOT_ENTAILED = 0.002


@dataclass(frozen=True)
class Judgement:
    cites: list[int]
    findings: list[Finding] = field(default_factory=list)
    vouched_by: Literal["code", "entailment"] | None = None
    figures: FigureReport = field(default_factory=FigureReport)
    is_covered: bool = True  # The cited text has enough of the sentence's words.

    @property
    def is_proved_wrong(self) -> bool:
        return any(finding.is_proved for finding in self.findings)

    def plus(self, finding: Finding) -> "Judgement":
        return replace(self, findings=[*self.findings, finding])


class Checker:
    """Checks one answer. It parses the text once, and then judges its `statements` singly."""

    def __init__(
        self, text: str, sources: Sources, question: str, entailment: Entailment | None
    ) -> None:
        self.sources = sources
        self.statements = find_statements(text, sources)
        self._question = Source.of(0, question)
        self._figures = FigureChecker(self.statements, sources, self._question)
        self._entailment = entailment
        self._all_cites = [source.number for source in sources]
        self._cited_anywhere = sorted({number for s in self.statements for number in s.nearby})

    def judge(self, statement: Statement) -> Judgement | None:
        """Choose a sentence's sources and check it. Return None if it claims nothing."""
        cites = statement.cites
        if missing := [number for number in cites if not 0 < number <= len(self.sources)]:
            real = [number for number in cites if number not in missing]
            others = self.examine(statement, real).findings if real else []
            return Judgement(cites, [self._no_such_source(missing[0]), *others])
        if statement.role == "remark":
            is_quoted = find_verbatim_source(statement, self._sources_for(cites))
            return Judgement(cites, vouched_by="code") if is_quoted else None
        if cites:
            return self.examine(statement, cites)
        if statement.role == "lead-in":
            judgement = self.examine(statement, statement.nearby or self._all_cites)
            return replace(judgement, cites=statement.nearby) if judgement.findings else None
        return self._judge_uncited(statement)

    def examine(self, statement: Statement, cites: list[int]) -> Judgement:
        """Run every check on a sentence, as if it cited these sources."""
        claim, cited, question = statement.wording, self._sources_for(cites), self._question
        findings = [*check_urls(statement.text, [*self.sources, question])]
        findings += check_commands(statement, cited, question)
        if not findings and find_verbatim_source(statement, cited):
            return Judgement(cites, vouched_by="code")
        figures = self._figures.check(statement, cited)
        findings += figures.findings
        is_prose = statement.sentence.kind not in ("heading", "table header", "code")
        if is_prose:
            findings += check_quotations(claim.text, cited, question)
            findings += check_names(claim, cited, self.sources, question)
        if is_prose and statement.role != "lead-in":
            findings += find_alterations(claim, cited, figures)
            findings += check_conditions(statement, cited)
        judgement = Judgement(cites, list(dict.fromkeys(findings)), figures=figures)
        # The words around a calculated result are the writer's own, and need no source.
        if not is_prose or statement.role == "lead-in" or figures.computed:
            return judgement
        score = None
        # An entailment model cannot overrule a proof, and cannot read a table.
        is_open = not (judgement.is_proved_wrong or figures.is_from_table)
        if is_open and self._entailment is not None:
            score = self._entailment(statement.text, "\n\n".join(source.text for source in cited))
        if score is not None and score >= _ENTAILED:
            return _accept_paraphrase(judgement, claim, score)
        if doubt := check_overlap(claim, cited, question, [*figures.stated, *figures.wrong]):
            judgement = replace(judgement.plus(doubt), is_covered=False)
        # The lower the word overlap is, the higher the score must be.
        if score is None or score >= _NOT_ENTAILED ** word_overlap(claim, cited):
            return judgement
        reason = f"The entailment model does not find it in {citation_marks(cited)}."
        return judgement.plus(suspected(reason))

    def _judge_uncited(self, statement: Statement) -> Judgement:
        """Check an uncited sentence against its inputs' sources, or its paragraph's."""
        if statement.sentence.kind == "code":  # Code has no place for a citation.
            by_source = (self.examine(statement, [number]) for number in self._all_cites)
            if found := min(by_source, key=lambda judged: len(judged.findings), default=None):
                return found
        worked_from = sorted(self._figures.tracer.cites_of(statement))
        cited_elsewhere = self._cited_anywhere
        if statement.role == "reasoning" and cited_elsewhere:
            inputs = [number for number in worked_from if number in cited_elsewhere]
            return self.examine(statement, inputs or statement.nearby or cited_elsewhere)
        if worked_from and set(worked_from) <= set(cited_elsewhere):
            judgement = self.examine(statement, worked_from)
            if judgement.figures.computed:
                return judgement
        others: list[Finding] = []
        if statement.cited_later:
            judgement = self.examine(statement, statement.cited_later)
            if judgement.is_covered or self._is_on_topic(statement):
                return judgement
            others = [finding for finding in judgement.findings if finding.is_proved]
        source = find_verbatim_source(statement, self.sources)
        cure = f": end it with [{source.number}]" if source else ""
        return Judgement([], [proved(f"It has no citation{cure}."), *others], is_covered=False)

    def _is_on_topic(self, statement: Statement) -> bool:
        """Return whether a sentence shares enough words with its paragraph's sources."""
        sources = (*self._sources_for(statement.cited_later), self._question)
        shared = {key for s in sources for key in s.whole.vocabulary & statement.wording.content}
        return len(shared) >= _ON_TOPIC and not any(map(is_cjk, shared))

    def _no_such_source(self, number: int) -> Finding:
        count = len(self.sources)
        there_are = f": the sources are [1] to [{count}]" if count > 1 else ": there is only [1]"
        return proved(f"There is no source [{number}]{there_are if count else ''}.")

    def _sources_for(self, cites: Sequence[int]) -> list[Source]:
        return [self.sources[number - 1] for number in cites]


def _accept_paraphrase(judgement: Judgement, claim: Wording, score: float) -> Judgement:
    """Let the entailment model vouch for a claim that it accepts, unless findings remain."""
    findings = judgement.findings
    # A very high score clears suspicions about names, unless a name may be a figure's owner.
    if score >= _SURELY_ENTAILED and not claim.amounts:
        findings = [finding for finding in findings if not finding.is_about_name]
    return replace(judgement, findings=findings, vouched_by=None if findings else "entailment")
