"""Follow the arithmetic that a draft writes out, and the later use of its results."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..text.wording import Token
from ..verify.calculations.tracer import CalculationTracer
from ..verify.sources.source import Source
from ..verify.statements import Statement, find_statements
from .amounts import Range
from .assertions import Assertion
from .dossier import Dossier
from .doubts import Doubt
from .figures import Figure
from .outcomes import Outcome
from .vocabulary import Terms

_ARITHMETIC = re.compile(r"[=≈]|\\approx|\(\W?\d[^()]{0,20} [-+/×*] \W?\d")
_NAMES_A_GAP = re.compile(r"change|difference|gap|相差|差[额距]", re.IGNORECASE)
_RESULTS_KEPT = 100


class Workings:
    """A result stands on its inputs, and those are judged like any other figure."""

    def __init__(self, draft: str) -> None:
        statements = find_statements(draft, []) if _ARITHMETIC.search(draft) else []
        self._statements = {s.sentence.start: s for s in statements if _ARITHMETIC.search(s.text)}
        # The tracer follows only known figures, so it is given the draft's own.
        given = Source.of(0, "\n\n".join(s.text for s in self._statements.values()))
        self._tracer = CalculationTracer([*self._statements.values()], [], given)
        self._read: set[Token] = set()
        self._results: deque[tuple[Outcome, Terms]] = deque(maxlen=_RESULTS_KEPT)
        self._previous: list[Outcome] = []

    def settle(
        self, claim: Assertion, outcomes: Sequence[Outcome], dossier: Dossier
    ) -> list[Outcome]:
        """Correct the outcomes of a claim's figures, and remember those that were worked out."""
        statement = self._statements.get(claim.sentence.start)
        self._read.update(statement.wording.numbers if statement else ())
        settled: list[Outcome] = []
        for one in outcomes:
            worked = statement and self._in_equation(claim, statement, one, dossier)
            if not (worked or one.lines):
                worked = self._restated(claim, one.figure) or self._gap(claim, one.figure, settled)
            settled.append(worked or one)
        inputs = [line for one in settled for line in one.lines]
        for one in (one for one in settled if one.calculation or one.inputs is not None):
            about = claim.terms | claim.context if statement else one.figure.subject
            self._results.append((Outcome(one.figure, inputs=inputs), about))
        self._previous = settled
        return settled

    def _in_equation(
        self, claim: Assertion, statement: Statement, outcome: Outcome, dossier: Dossier
    ) -> Outcome | None:
        figure, tracer = outcome.figure, self._tracer
        tokens = [t for t in statement.wording.numbers if t.written == figure.token.written]
        wrong = tracer.wrong_results(statement)
        if finding := next((wrong[token] for token in tokens if token in wrong), None):
            return Outcome(figure, doubt=Doubt(finding.reason, is_proved=finding.is_proved))
        if any(
            tracer.is_constant(statement, t) or tracer.equated_with(statement, t) for t in tokens
        ):
            return Outcome(figure, inputs=[])
        if outcome.lines:
            return None
        allowed = Range.of(figure, claim.wording.plain)
        if any(tracer.is_operand(statement, token) for token in tokens):
            # The words of an equation name its result, and so say little of an input.
            stated = [
                f for f in dossier.facts if allowed.admits(f.figure) or _is_bare(figure, f.figure)
            ]
            if stated:
                return Outcome(figure, [dossier.fits(figure, stated)[0].fact])
            if earlier := next((one for one, _ in self._results_like(allowed)), None):
                return Outcome(figure, inputs=earlier.inputs)
        # A later step does not count, or a wrong input could be worked back from its own result.
        steps = (step for token in tokens for step in tracer.giving(statement, token))
        is_step = any(self._read.issuperset(step.operands) for step in steps)
        return Outcome(figure, inputs=[]) if is_step else None

    def _results_like(self, allowed: Range) -> Iterator[tuple[Outcome, Terms]]:
        return (pair for pair in reversed(self._results) if allowed.admits(pair[0].figure))

    def _restated(self, claim: Assertion, figure: Figure) -> Outcome | None:
        alike = self._results_like(Range.of(figure, claim.wording.plain))
        earlier = next((one for one, about in alike if about & figure.subject), None)
        return earlier and Outcome(figure, inputs=earlier.inputs)

    def _gap(self, claim: Assertion, figure: Figure, before: list[Outcome]) -> Outcome | None:
        """Follow "It went from 8% to 9%. That is a rise of 1 point"."""
        if not (figure.is_change or _NAMES_A_GAP.search(claim.wording.plain)):
            return None
        allowed = Range.of(figure, claim.wording.plain)
        for first, second in pairwise(one for one in before or self._previous if one.is_borne_out):
            one, other = first.figure, second.figure
            is_pair = (one.leader or one) is other.leader and one.is_base != other.is_base
            if is_pair and one.measures == other.measures == figure.measures:
                rise = (other.amount - one.amount) * (1 if one.is_base else -1)
                if allowed.has(rise) and figure.direction * rise >= 0:
                    return Outcome(figure, inputs=[*first.lines, *second.lines])
        return None


def _is_bare(operand: Figure, stated: Figure) -> bool:
    """An equation may leave out the scale of a table, since it cancels."""
    return operand.token.key == stated.token.key and not stated.is_share
