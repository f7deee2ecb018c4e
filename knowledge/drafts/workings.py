"""Follow the arithmetic that a draft writes out, and the later use of its results."""

import re
from collections import deque
from collections.abc import Sequence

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

_EQUALS = re.compile("[=≈]|\\\\approx")
_RESULTS_KEPT = 100


class Workings:
    """A result stands on its inputs, and those are judged like any other figure."""

    def __init__(self, draft: str) -> None:
        statements = find_statements(draft, []) if _EQUALS.search(draft) else []
        self._statements = {s.sentence.start: s for s in statements if _EQUALS.search(s.text)}
        self._tracer = CalculationTracer([*self._statements.values()], [], Source.of(0, ""))
        self._results: deque[tuple[Outcome, Terms]] = deque(maxlen=_RESULTS_KEPT)

    def settle(
        self, claim: Assertion, outcomes: Sequence[Outcome], dossier: Dossier
    ) -> list[Outcome]:
        """Correct the outcomes of a claim's figures, and remember those that were worked out."""
        statement = self._statements.get(claim.sentence.start)
        settled = [
            self._in_equation(claim, statement, one, dossier)
            if statement
            else self._restated(claim, one)
            for one in outcomes
        ]
        inputs = [line for one in settled for line in one.lines]
        for one in (one for one in settled if one.calculation or one.inputs is not None):
            about = claim.terms | claim.context if statement else one.figure.subject
            self._results.append((Outcome(one.figure, inputs=inputs), about))
        return settled

    def _in_equation(
        self, claim: Assertion, statement: Statement, outcome: Outcome, dossier: Dossier
    ) -> Outcome:
        figure, tracer = outcome.figure, self._tracer
        tokens = [t for t in statement.wording.numbers if t.written == figure.token.written]
        wrong = tracer.wrong_results(statement)
        if finding := next((wrong[token] for token in tokens if token in wrong), None):
            return Outcome(figure, doubt=Doubt(finding.reason, is_proved=finding.is_proved))
        if any(
            tracer.is_constant(statement, t) or tracer.equated_with(statement, t) for t in tokens
        ):
            return Outcome(figure, inputs=[])
        if not (outcome.doubt and any(tracer.is_operand(statement, token) for token in tokens)):
            return self._restated(claim, outcome)
        # The words of an equation name its result, and so say little of an input.
        allowed = Range.of(figure, claim.wording.plain)
        stated = [
            f for f in dossier.facts if allowed.admits(f.figure) or _is_bare(figure, f.figure)
        ]
        if stated:
            return Outcome(figure, [dossier.fits(figure, stated)[0].fact])
        found = (one for one, _ in reversed(self._results) if allowed.admits(one.figure))
        earlier = next(found, None)
        is_step = any(tracer.giving(statement, token) for token in tokens)
        return (
            Outcome(figure, inputs=earlier.inputs if earlier else [])
            if earlier or is_step
            else outcome
        )

    def _restated(self, claim: Assertion, outcome: Outcome) -> Outcome:
        figure = outcome.figure
        allowed = Range.of(figure, claim.wording.plain)
        for earlier, about in (
            reversed(self._results) if outcome.doubt and not outcome.lines else ()
        ):
            if about & figure.subject and allowed.admits(earlier.figure):
                return Outcome(figure, inputs=earlier.inputs)
        return outcome


def _is_bare(operand: Figure, stated: Figure) -> bool:
    """An equation may leave out the scale of a table, since it cancels."""
    return operand.token.key == stated.token.key and not stated.is_share
