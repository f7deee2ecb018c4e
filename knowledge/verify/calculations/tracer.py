"""Trace an answer's calculations back to its sources' figures, over several steps.

A figure is known if a source or the question states it, or if it is the result of a calculation on
known figures. That calculation may come later in the text, since answers often come first.
"""

import math
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain, islice, pairwise

from ...text.periods import years_by_figure
from ...text.quantities import last_digit_value, written_amount
from ...text.units import PERCENT, is_share, unit_factor
from ...text.wording import Token
from ..findings import Finding
from ..sources.matching import FigureMatch, find_matches
from ..sources.source import Source, Sources
from ..statements import Statement, Statements
from .derivations import Derivation, drop_direction, find_derivations, input_groups, source_groups
from .expressions import Equations, Expression, find_equations
from .results import Result, find_wrong_results, join_steps
from .values import Value, format_like, has_minus, matches_result

# A formula may use these without a source: small counts, and conversions between units.
_CONSTANTS = {*range(13), 24, 30, 52, 60, 100, 360, 365, 366, 1000, 1024, 3600, 1e4, 1e6, 1e8, 1e9}
_MULTIPLIES = re.compile(r"(?:[×*÷^]|\s[x/]|\)/|(?:multipl|divid)[^.,;]* by|[乘除]以?) ?\Z")
_MULTIPLIED = re.compile(r" ?[×*]| x |(?<=\(1) [-+] ")
_PASSES = 3
_REACH = 12  # The inputs of an implied calculation are sought within this many sentences.
_MOST_INPUTS = 12
_MOST_RESULTS = 300
_MOST_FIGURES_IN_PROSE = 40
_NEAR_MISS = math.log(2)


class CalculationTracer:
    """Finds the origin of every figure in an answer when it is built, for the checks to query."""

    def __init__(self, statements: Statements, sources: Sources, question: Source) -> None:
        self._statements = statements
        self._places = {statement: at for at, statement in enumerate(statements)}
        self._sources, self._question = sources, question
        self._equations = {
            s: [] if s.sentence.kind == "code" else find_equations(s.wording) for s in statements
        }
        self._expressions = {s: [*chain(*self._equations[s])] for s in statements}
        self.is_constant = cache(self._is_constant)  # Each figure is asked about many times.
        self._known: dict[Token, Value] = {}
        self._recorded: set[Expression] = set()
        self._results: deque[Result] = deque(maxlen=_MOST_RESULTS)
        self._derived: deque[Value] = deque(maxlen=_MOST_RESULTS)
        for statement in statements:
            self._look_up(statement, self._sources_of(statement))
        for _ in range(_PASSES):
            before = len(self._known) + len(self._recorded)
            for statement in statements:
                self._trace(statement)
            if len(self._known) + len(self._recorded) == before:
                break

    def is_operand(self, statement: Statement, figure: Token) -> bool:
        return any(e.is_calculation and figure in e.operands for e in self._expressions[statement])

    def _is_constant(self, statement: Statement, figure: Token) -> bool:
        """Return whether a number belongs to the formula, as the 12 of "monthly fee × 12" does."""
        is_common = (figure.unit is None or figure.is_duration) and float(figure.key) in _CONSTANTS
        is_whole = (figure.value, figure.unit) in ((1, None), (100, PERCENT))
        if not (is_common or is_whole):
            return False
        if self.is_operand(statement, figure):
            return is_whole or any(figure in e.factors for e in self._expressions[statement])
        text = statement.wording.plain.replace("**", "  ")
        follows_operator = _MULTIPLIES.search(text, max(figure.start - 60, 0), figure.start)
        return bool(follows_operator or _MULTIPLIED.match(text, figure.end))

    def find_result(self, statement: Statement, figure: Token) -> Value | None:
        """Return the result that a figure states, from a written or an implied calculation."""
        return self._from_results(statement, figure) or self._from_derivations(statement, figure)

    def cites_of(self, statement: Statement) -> set[int]:
        values = (self._known.get(figure) for figure in statement.wording.amounts)
        return {number for value in values if value for number in value.cites if number}

    def wrong_results(self, statement: Statement) -> dict[Token, Finding]:
        equations = self._equations_ending_in(statement)
        return find_wrong_results(statement.wording, [[*map(self._result, e)] for e in equations])

    def equated_with(self, statement: Statement, figure: Token) -> Expression | None:
        """Return the calculation that a figure is written as the result of, rightly or not."""
        sides = (pair for e in self._equations_ending_in(statement) for pair in pairwise(e))
        return next((a for a, b in sides if a.is_calculation and b.operands == [figure]), None)

    def giving(self, statement: Statement, figure: Token) -> list[Expression]:
        """Return each written calculation, or step of one, that comes to a figure."""
        results = (result for result in self._results if figure not in result.inputs)
        return [r.expression for r in results if r.match_figure(statement.wording, figure)]

    def _equations_ending_in(self, statement: Statement) -> Equations:
        equations = self._equations[statement]
        if not (at := self._places[statement]):
            return equations
        before = self._statements[at - 1]
        step = join_steps(before.wording, self._equations[before], statement.wording, equations)
        return [step, *equations]

    def nearest_calculation(self, statement: Statement, figure: Token) -> str | None:
        """Describe the calculation that comes closest to a wrong figure, for the reason."""
        for found in self._derivations(statement, figure, is_cued=True, either_way=True):
            if found.is_over_time and self._is_result_of(statement, figure, found):
                return "the change goes the other way"
        meant = [
            (abs(span[0]), result.expression.text)
            for result in self._results
            for span in islice(result.spans_for(figure), 1)
        ]
        # An implied calculation is suggested only if its inputs clearly belong together.
        for found in self._derivations(statement, figure, is_cued=True):
            own = {t.written for t in statement.wording.numbers} & {v.written for v in found.inputs}
            if found.is_over_time or len(own) > 1:
                meant.append((self._scaled_like(figure, found), found.text))
        claimed = written_amount(figure)
        near = [(abs(math.log(m[0] / claimed)), *m) for m in meant if m[0] > 0 < claimed]
        if not near or min(near)[0] > _NEAR_MISS:
            return None
        _, amount, text = min(near)
        return f"{text} is {format_like(figure, amount)}"

    def _sources_of(self, statement: Statement) -> list[Source]:
        numbers = statement.cites or statement.nearby
        return [s for s in self._sources if s.number in numbers or not numbers]

    def _look_up(self, statement: Statement, sources: Sources) -> None:
        wording, sources = statement.wording, [*sources, self._question]
        for figure in self._unknown(statement):
            if self.is_constant(statement, figure):
                amount = written_amount(figure)
                self._known[figure] = Value(amount, figure.written, figure.unit, token=figure)
            elif found := find_matches(wording, figure, sources, statement.powers):
                best = max(found, key=lambda m: (m.is_exact, m.scaling != "assumed"))
                self._known[figure] = _as_value(statement, figure, best)

    def _unknown(self, statement: Statement) -> list[Token]:
        operands = (t for e in self._expressions[statement] for t in e.operands)
        figures = dict.fromkeys([*statement.wording.amounts, *operands])
        return [figure for figure in figures if figure not in self._known]

    def _trace(self, statement: Statement) -> None:
        for expression in self._expressions[statement]:
            for operand in expression.operands:
                if value := self._from_results(statement, operand):
                    self._known.setdefault(operand, value)
            self._record(expression)
        for figure in self._unknown(statement):
            if value := self._from_results(statement, figure):
                self._known[figure] = value
            elif value := self._from_derivations(statement, figure):
                self._known[figure] = value
                self._derived.append(value)
        # Every source is tried last, so that one wrong citation does not fail all later steps.
        self._look_up(statement, self._sources)
        for expression in self._expressions[statement]:
            self._record(expression)

    def _record(self, expression: Expression) -> None:
        is_known = all(operand in self._known for operand in expression.operands)
        if is_known and expression.is_calculation and expression not in self._recorded:
            self._recorded.add(expression)
            self._results.extend(self._result(step) for step in expression.steps())

    def _result(self, expression: Expression) -> Result:
        known = {t: self._known[t] for t in expression.operands if t in self._known}
        return Result(expression, known)

    def _from_results(self, statement: Statement, figure: Token) -> Value | None:
        wording = statement.wording
        for result in reversed(self._results):
            if figure not in result.inputs and (amount := result.match_figure(wording, figure)):
                # A result written without "million" keeps its inputs' scale for the next step.
                full = next((abs(s[0]) for s in result.spans if not figure.unit), 0)
                is_bare = result.power and math.isclose(full, abs(amount) * 10**result.power)
                amount, power = (full, result.power) if is_bare else (abs(amount), figure.scale)
                return Value(amount, figure.written, figure.unit, power, result.cites, token=figure)
        for value in self._derived:
            is_alike = value.is_share == is_share(figure.unit) or value.unit is None
            if is_alike and matches_result(wording, figure, (value.amount, value.amount)):
                return value
        return None

    def _from_derivations(self, statement: Statement, figure: Token) -> Value | None:
        for found in self._derivations(statement, figure):
            if self._is_result_of(statement, figure, found):
                amount = self._scaled_like(figure, found)
                value = Value(amount, figure.written, figure.unit, figure.scale, found.cites)
                return replace(value, token=figure, formula=found.text, inputs=found.inputs)
        return None

    def _is_result_of(self, statement: Statement, figure: Token, found: Derivation) -> bool:
        amount = self._scaled_like(figure, found)
        # Among many calculations one is always close, so only the last digit may be wrong.
        step = float(last_digit_value(figure)) * unit_factor(figure.unit)
        is_close = abs(amount - written_amount(figure)) < 2 * step
        is_inexact = found.is_inexact and is_close
        return matches_result(statement.wording, figure, (amount, amount), is_inexact)

    def _derivations(
        self, statement: Statement, figure: Token, is_cued: bool = False, either_way: bool = False
    ) -> Iterator[Derivation]:
        wording = statement.wording
        if len(wording.numbers) > _MOST_FIGURES_IN_PROSE:
            return
        is_bare_entry = statement.above and len(wording.content) <= 1
        above = statement.above.wording.plain if statement.above and is_bare_entry else ""
        in_answer = input_groups(self._values_near(statement, figure))
        in_sources = source_groups(wording, figure, self._sources_of(statement))
        cues = drop_direction(wording.plain) if either_way else f"{above} {wording.plain}"
        yield from find_derivations(wording, figure, cues, in_answer, is_cued)
        yield from find_derivations(wording, figure, cues, in_sources, is_cued=True)

    @staticmethod
    def _scaled_like(figure: Token, derivation: Derivation) -> float:
        """Scale a result like the figure, which may omit "million" as its table does."""
        power = min(value.power for value in derivation.inputs)
        is_bare = not (figure.scale or is_share(figure.unit))
        is_nearer = derivation.amount > float(figure.key) * 10 ** (power / 2)
        return derivation.amount / 10**power if is_bare and is_nearer else derivation.amount

    def _values_near(self, statement: Statement, figure: Token) -> list[Value]:
        """Return the known figures of this sentence and those around it, nearest first."""
        here = self._places[statement]
        places = range(max(here - _REACH, 0), min(here + _REACH, len(self._statements)))
        values: dict[object, Value] = {}
        for at in sorted(places, key=lambda at: here - at if at <= here else 2 * (at - here) - 0.5):
            for token in self._statements[at].wording.amounts[:: 1 if at > here else -1]:
                value = self._known.get(token)
                if value and token.key != figure.key and (value.cites or at == here):
                    values.setdefault(value.amount, value)
        return list(values.values())[:_MOST_INPUTS]


def _as_value(statement: Statement, figure: Token, match: FigureMatch) -> Value:
    """Return a figure's value, with the precision, scale and year that its source gives it."""
    wording, stated = statement.wording, match.token
    year = years_by_figure(wording, wording.amounts or [figure]).get(figure)
    value, unit = Value.of(figure, match.source, match.cell, year), figure.unit or stated.unit
    is_converted = figure.unit and stated.unit and figure.unit != stated.unit
    if stated.value is None or is_converted or (is_share(unit) and stated.key != figure.key):
        amount = written_amount(figure)
    else:
        amount = float(stated.value) * 10**match.power * unit_factor(unit)
    value = replace(value, amount=amount, unit=unit, power=figure.scale or match.power)
    is_negative = value.is_negative or has_minus(wording, figure)
    return replace(value, is_negative=is_negative, per=stated.per)
