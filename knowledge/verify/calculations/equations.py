"""Check that both sides of each written equation have the same value."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from ...text.wording import Token, Wording
from ..findings import Finding, proved
from .expressions import Equations, Expression, Span
from .results import Result
from .values import format_like, has_minus, is_shown_negative, written_amount


def find_wrong_results(claim: Wording, equations: Sequence[list[Result]]) -> dict[Token, Finding]:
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


def join_steps(
    above: Wording, theirs: Equations, line: Wording, ours: Equations
) -> list[Expression]:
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
