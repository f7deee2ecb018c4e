"""Compare the result of a written calculation with the figure that the answer gives for it."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ...text.quantities import written_amount
from ...text.units import is_share, unit_factor
from ...text.wording import Token, Wording
from ..findings import Finding, proved
from .expressions import Equation, Equations, Expression, Span
from .values import Value, format_like, has_minus, is_shown_negative, matches_result

_CONVERSIONS = (1e3, 1e4, 1e6, 1e8, 1e9)
_PERCENT = 100


@dataclass(frozen=True)
class Result:
    expression: Expression
    inputs: Mapping[Token, Value]  # These operands have a known origin.

    @property
    def cites(self) -> frozenset[int]:
        return frozenset().union(*(value.cites for value in self.inputs.values()))

    @cached_property
    def power(self) -> int:
        """This is the largest scale among the operands, as a power of ten."""
        known = (value.power for value in self.inputs.values())
        return max([*known, *(token.scale for token in self.expression.operands)])

    def match_figure(self, claim: Wording, figure: Token) -> float | None:
        """Return the exact, signed result if the figure is a fair way to write it."""
        is_inexact = bool(self.expression.divisors) or "≈" in claim.plain
        spans = self.spans_for(figure)
        return next(
            (sum(s) / 2 for s in spans if matches_result(claim, figure, s, is_inexact)), None
        )

    def spans_for(self, figure: Token) -> Iterator[Span]:
        for low, high in self.spans:
            yield from ((low * factor, high * factor) for factor in self._factors(figure))
        units = {token.unit for token in (*self.expression.operands, figure) if token.unit}
        if figure.unit and len(units) > 1 and len({unit.measures for unit in units}) == 1:
            # Units of one dimension are converted: "2 hours + 30 minutes = 150 minutes".
            size = float(figure.unit.size) / unit_factor(figure.unit)
            span = self.expression.evaluate(_in_least_unit)
            yield from [(span[0] / size, span[1] / size)] if span else ()

    @cached_property
    def spans(self) -> list[Span]:
        """The possible results take the operands at their table's scale, and as written."""
        evaluated = [self.expression.evaluate(self._in_full)]
        if not any(token.scale for token in self.expression.operands):
            evaluated.append(self.expression.evaluate(self._as_written))
        if any(map(self._is_bracketed, self.expression.operands)):
            evaluated.append(self.expression.evaluate(self._with_accounting_sign))
        return list(dict.fromkeys(filter(None, evaluated)))

    def _is_bracketed(self, token: Token) -> bool:
        return f"({token.written})" in self.expression.text

    def _with_accounting_sign(self, token: Token) -> Span:
        """Read brackets as a minus sign, so that "5,841 + (962)" is 4,879."""
        low, high = self._in_full(token)
        return (-high, -low) if self._is_bracketed(token) else (low, high)

    def _factors(self, figure: Token) -> list[float]:
        """Return the factors that the notation leaves open, such as 100 for a percentage."""
        operands = self.expression.operands
        amounts = {written_amount(token) for token in operands}
        has_shares = any(is_share(token.unit) for token in operands)
        factors: list[float] = [1]
        if is_share(figure.unit):
            is_ratio = any(self._is_measured(token) for token in self.expression.divisors)
            if _PERCENT in amounts or not (is_ratio or has_shares):
                factors.insert(0, 1 / _PERCENT)
        elif has_shares and figure.unit is None:
            factors.append(_PERCENT)
        if figure.scale and not self.power:
            factors.insert(0, 10**figure.scale)
        if self.power and not figure.scale:
            factors.append(10**-self.power)
        for conversion in amounts.intersection(_CONVERSIONS):
            factors += [conversion, 1 / conversion]
        return factors

    def _is_measured(self, token: Token) -> bool:
        """Return whether an operand is data, and not a constant like the 2 of an average."""
        return token not in self.inputs or bool(self.inputs[token].cites)

    def _in_full(self, token: Token) -> Span:
        low, high = self._as_written(token)
        shift = self._shift(token)
        return low * shift, high * shift

    def _as_written(self, token: Token) -> Span:
        """Span the written and the exact value, since a writer may continue from either."""
        written = written_amount(token)
        exact = self.inputs[token].amount / self._shift(token) if token in self.inputs else written
        is_rounding = math.isclose(written, exact, rel_tol=0.5)
        return (min(written, exact), max(written, exact)) if is_rounding else (written, written)

    def _shift(self, token: Token) -> float:
        written, known = written_amount(token), self.inputs.get(token)
        if not (known and known.amount and written):
            return 1
        return 10.0 ** round(math.log10(known.amount / written))


def _in_least_unit(token: Token) -> Span:
    amount = float(token.key) * float(token.unit.size if token.unit else 1)
    return amount, amount


def find_wrong_results(claim: Wording, equations: list[list[Result]]) -> dict[Token, Finding]:
    """Find each figure given as the result of a calculation that comes to something else."""
    wrong: dict[Token, Finding] = {}
    for left, right in (pair for equation in equations for pair in pairwise(equation)):
        if left.expression.is_calculation and (value := _correct_value(claim, left, right)):
            given = right.expression
            reason = f"{left.expression.text} is {value}, not {given.text}"
            finding = proved(f"The calculation is wrong: {reason}.")
            unexplained = [token for token in given.operands if token not in right.inputs]
            wrong |= dict.fromkeys(unexplained or given.operands[:1], finding)
    return wrong


def join_steps(above: Wording, theirs: Equations, line: Wording, ours: Equations) -> Equation:
    """Join two lines into one equation, as with "Mean = 450 / 2" and then "Mean = 225"."""
    if not (theirs and ours):
        return []
    earlier, sides = re.split("[=≈]", above.plain), re.split("[=≈]", line.plain)
    last, first = theirs[-1][-1], ours[0][0]
    has_same_label = len(sides) > 1 and sides[0].strip() in ("", earlier[0].strip())
    is_result = has_same_label and not first.is_calculation and first.text in sides[1]
    return [last, first] if is_result and last.text in earlier[-1] else []


def _correct_value(claim: Wording, left: Result, right: Result) -> str | None:
    """Return the value of the left side as text, or None if the right side agrees with it."""
    if not left.spans:
        return None
    if right.expression.is_calculation:
        is_same = any(_are_same(ours, theirs) for ours in left.spans for theirs in right.spans)
        return None if is_same or not right.spans else f"{left.spans[-1][0]:,.6g}"
    (figure,) = right.expression.operands
    amount = left.match_figure(claim, figure)
    if amount is None:
        claimed = written_amount(figure) or 1
        ends = [span[0] for span in left.spans_for(figure)]
        nearest = min(ends, key=lambda end: abs(math.log((abs(end) or 1e-30) / claimed)))
        return format_like(figure, nearest)
    is_sign_lost = amount < 0 and not is_shown_negative(claim, figure)
    is_sign_added = amount > 0 and has_minus(claim, figure)
    return format_like(figure, amount) if is_sign_lost or is_sign_added else None


def _are_same(first: Span, second: Span) -> bool:
    """Compare up to a power of ten, since a step often leaves a unit conversion for later."""
    if not (first[0] and second[0]):
        return first[0] == second[0]
    shift = 10.0 ** round(math.log10(abs(first[0] / second[0])))
    low, high = (end * shift for end in second)
    slack = abs(first[0]) * 1e-3
    return low - slack <= first[1] and first[0] <= high + slack
