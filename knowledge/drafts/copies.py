"""Compare a claim's wording with its evidence, by the checks that a cited answer gets."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..text.terms import CJK_CHARACTER
from ..verify.checker import Entailment
from ..verify.figures.figure_checker import FigureReport
from ..verify.findings import Finding, excerpt
from ..verify.sources.source import Source
from ..verify.statements import Statement
from ..verify.wording.alterations import find_alterations
from ..verify.wording.literals import check_commands, check_quotations, check_urls
from ..verify.wording.overlap import word_overlap
from ..verify.wording.verbatim import check_conditions, find_verbatim_source
from .assertions import Assertion
from .doubts import Doubt
from .lines import Line
from .outcomes import Outcome

_PASSAGES_COMPARED, _PASSAGES_SCORED = 8, 3
_ENTAILED, _NOT_ENTAILED = 0.5, 0.002
_NO_QUESTION = Source.of(0, "")


class Comparison(NamedTuple):
    lines: list[Line]
    doubts: list[Doubt]
    vouched_by: Literal["code", "entailment"] | None = None


def compare_wording(
    claim: Assertion,
    behind: list[Line],
    closest: Sequence[tuple[float, Line]],
    outcomes: Sequence[Outcome],
    entailment: Entailment | None,
) -> Comparison:
    statement = Statement(
        claim.sentence, claim.wording.text, claim.wording, "claim", [], [], [], None
    )
    by_passage = {line.passage: line for line in reversed([*behind, *(one for _, one in closest)])}
    order = dict.fromkeys(line.passage for line in (*behind, *(one for _, one in closest)))
    candidates = [by_passage[passage] for passage in order][:_PASSAGES_COMPARED]
    found: list[tuple[Line, list[Finding]]] = []
    for line in candidates:
        cited = [Source.of(1, line.passage)]
        literal = [
            *check_urls(statement.text, cited),
            *check_commands(statement, cited, _NO_QUESTION),
        ]
        if not literal and find_verbatim_source(statement, cited):
            return Comparison([line], [], "code")
        found.append((line, [*literal, *check_quotations(statement.text, cited, _NO_QUESTION)]))
    if not found:
        return Comparison(behind, [])
    line, findings = min(found, key=lambda pair: len(pair[1]))
    lines = behind if line is candidates[0] else [*behind, line]
    if not findings and claim.sentence.kind not in ("code", "row"):
        line, cited = candidates[0], [Source.of(1, candidates[0].passage)]
        settled = FigureReport(settled=[*claim.wording.numbers])
        findings = [
            *find_alterations(claim.wording, cited, settled),
            *check_conditions(statement, cited),
        ]
    # Names with capitals have had a check of their own, which knows all the documents.
    findings = [
        f for f in findings if not (f.is_about_name and not CJK_CHARACTER.search(statement.text))
    ]
    doubts = [Doubt(f.reason.replace("[1]", "{0}"), (line,), f.is_proved) for f in findings]
    # An entailment model cannot read a table, or do a sum.
    is_readable = not any(line.is_row for line in behind) and not any(
        o.calculation for o in outcomes
    )
    if doubts or entailment is None or not is_readable:
        return Comparison(lines, doubts)
    return _entailed(claim, lines, candidates[:_PASSAGES_SCORED], entailment)


def _entailed(
    claim: Assertion, behind: list[Line], candidates: Sequence[Line], entailment: Entailment
) -> Comparison:
    scores: list[float] = []
    for line in candidates:
        score = entailment(claim.wording.text, line.passage.text)
        if score is not None and score >= _ENTAILED:
            return Comparison([*behind, line] if claim.figures else [line], [], "entailment")
        scores += [] if score is None else [score]
    line = candidates[0]
    # The lower the word overlap is, the higher the score must be.
    overlap = word_overlap(claim.wording, [Source.of(1, line.passage)])
    if not scores or claim.figures or max(scores) >= _NOT_ENTAILED**overlap:
        return Comparison(behind, [])
    reason = f"The entailment model does not find it in {{0}}, which says {excerpt(line.text)}."
    return Comparison(behind, [Doubt(reason, (line,))])
