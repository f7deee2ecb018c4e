"""Trace each figure of a text to the cell or the words that state it, or to its calculation.

The checks ask only whether some place in a source fits a figure. A reader needs the one that fits
best, since a statement has the same digits in several rows and years.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ...text.scales import parse_scale
from ...text.wording import Token, Wording
from ..calculations.expressions import Expression
from ..calculations.tracer import CalculationTracer
from ..calculations.values import Value, has_minus
from ..figures.attribution import check_table_position
from ..sources.matching import FigureMatch, find_matches
from ..sources.source import Source, Sources
from ..statements import Statement, Statements

_SPACED_YEAR = re.compile(r"(?:19|20)\d\d 年")
_DEEPEST = 8
_MOST_TWINS = 20
# What counts for a place: its label has the sentence's words, the checks accept it, and so on.
_LABEL, _ACCEPTED, _EXACT, _YEAR, _SCALED, _LEAD_UP = 4, 3, 2, 1.5, 1, 1
_HEADING_WORD, _UNSAID_WORD = 0.6, 0.3
_WORDS_OF_A_LABEL = 4
_TOKENS_BEFORE = 10
_WELL_NAMED = 0.3


@dataclass(frozen=True, eq=False)
class Origin:
    """Where one figure comes from."""

    written: str
    kind: Literal["stated", "calculated", "asked", "missing"]
    place: FigureMatch | None = None
    formula: str = ""
    inputs: tuple["Origin", ...] = ()
    is_negative: bool = False  # `written` has no sign.

    def walk(self) -> Iterator["Origin"]:
        """Yield this figure, and every figure that it is worked out from."""
        yield self
        for one in self.inputs:
            yield from one.walk()


class Origins:
    def __init__(self, statements: Statements, sources: Sources, question: Source) -> None:
        self._statements, self._sources, self._question = statements, sources, question
        self._question_powers = parse_scale(question.body.plain).powers
        self._said_in = {token: s for s in statements for token in s.wording.numbers}
        self._twins: dict[str, list[Token]] = defaultdict(list)
        for token in self._said_in:
            self._twins[token.digits].append(token)
        self._cited_anywhere = sorted({number for s in statements for number in s.nearby})
        self._found: dict[Token, Origin] = {}

    def of(self, statement: Statement, cites: Sequence[int]) -> list[Origin]:
        """Trace a sentence's figures. One that is an input of another is given only there."""
        figures = self._figures_of(statement)
        traced = {token.key: self._trace(token, cites, ()) for token in reversed(figures)}
        inputs = {o.written for top in traced.values() for one in top.inputs for o in one.walk()}
        ordered = dict.fromkeys(traced[token.key] for token in figures)
        return [origin for origin in ordered if origin.written not in inputs] or [*ordered]

    def in_source(self, statement: Statement, source: Source) -> list[FigureMatch]:
        """Find where one source states the sentence's figures, under the sentence's own words."""
        best = ((t, self._best_match(t, [source.number])) for t in self._figures_of(statement))
        return [m for token, m in best if m and self._naming(token, m) >= _WELL_NAMED]

    @cached_property
    def _tracer(self) -> CalculationTracer:
        return CalculationTracer(self._statements, self._sources, self._question)

    def _figures_of(self, statement: Statement) -> list[Token]:
        """A number that is spelt out and measures nothing is only a word, as in "net-zero"."""
        amounts = (t for t in statement.wording.amounts if not _SPACED_YEAR.fullmatch(t.written))
        measured = (t for t in amounts if t.unit or t.scale or any(map(str.isdigit, t.written)))
        return [token for token in measured if not self._is_constant(token)]

    def _is_constant(self, figure: Token) -> bool:
        return self._tracer.is_constant(self._said_in[figure], figure)

    def _trace(self, figure: Token, cites: Sequence[int], above: tuple[str, ...]) -> Origin:
        wording = self._said_in[figure].wording
        is_negative = has_minus(wording, figure)
        return replace(self._explain(figure, cites, above), is_negative=is_negative)

    def _explain(self, figure: Token, cites: Sequence[int], above: tuple[str, ...]) -> Origin:
        """`above` has the results that wait for this figure, so that none explains itself."""
        statement = self._said_in[figure]
        if self._tracer.is_operand(statement, figure) or not cites:
            cites = [*dict.fromkeys([*cites, *statement.nearby, *self._cited_anywhere])]
        match = self._best_match(figure, cites)
        stated = match and Origin(figure.written, "stated", match)
        may_be_result = figure.key not in above and len(above) < _DEEPEST
        above = (*above, figure.key)
        if may_be_result and (written := self._tracer.equated_with(statement, figure)):
            return self._calculated(figure, written, above)
        if match and stated and self._naming(figure, match) >= _WELL_NAMED:
            return stated
        if may_be_result and (written := self._nearest_giving(figure, above)):
            return self._calculated(figure, written, above)
        if match and stated and match.is_exact:
            return stated
        asked = find_matches(statement.wording, figure, [self._question], ())
        if not stated and any(one.token.unit == figure.unit for one in asked):
            return Origin(figure.written, "asked")
        implied = self._tracer.find_result(statement, figure) if may_be_result else None
        if implied and implied.formula and any(implied.cites):
            inputs = tuple(self._of_value(value, above) for value in implied.inputs)
            return Origin(figure.written, "calculated", None, implied.formula, inputs)
        return stated or Origin(figure.written, "asked" if asked else "missing")

    def _nearest_giving(self, figure: Token, above: tuple[str, ...]) -> Expression | None:
        """Choose the last calculation before a figure that comes to it, or else the first after."""
        statement = self._said_in[figure]
        here = self._statements.index(statement)

        def distance(expression: Expression) -> tuple[bool, int]:
            at = self._statements.index(self._said_in[expression.operands[0]])
            return at > here, abs(at - here)

        giving = self._tracer.giving(statement, figure)
        sound = (e for e in giving if not any(token.key in above for token in e.operands))
        return min(sound, key=distance, default=None)

    def _calculated(self, figure: Token, written: Expression, above: tuple[str, ...]) -> Origin:
        in_order = sorted(written.operands, key=lambda token: token.start)
        operands = {t.key: t for t in in_order if not self._is_constant(t)}
        inputs = tuple(self._input(token, above) for token in operands.values())
        return Origin(figure.written, "calculated", None, written.text, inputs)

    def _input(self, figure: Token, above: tuple[str, ...]) -> Origin:
        if figure not in self._found:
            self._found[figure] = self._trace(figure, self._said_in[figure].cites, above)
        return self._found[figure]

    def _of_value(self, value: Value, above: tuple[str, ...]) -> Origin:
        """An implied calculation's input is a figure of the text itself, or of a source."""
        assert value.token is not None
        if value.token in self._said_in:
            return self._input(value.token, above)
        source = self._sources[min(value.cites) - 1]
        place = FigureMatch(source, value.token, source.cells.get(value.token))
        return Origin(value.written, "stated", place, is_negative=value.is_negative)

    def _best_match(self, figure: Token, cites: Sequence[int]) -> FigureMatch | None:
        statement = self._said_in[figure]
        sources = [self._sources[n - 1] for n in cites if 0 < n <= len(self._sources)]
        powers = statement.powers + self._question_powers
        matches = find_matches(statement.wording, figure, sources, powers)
        # A source's name and implied numbers, as the 1 of "a year", have no place in its text.
        shown = (match for match in matches if match.token in match.source.body.places)
        return max(shown, key=lambda match: self._fit(figure, match), default=None)

    def _fit(self, figure: Token, match: FigureMatch) -> float:
        statement = self._said_in[figure]
        is_accepted = check_table_position(statement, figure, [match]) is None
        mentions = (w for token in self._mentions(figure) for w in self._around(token))
        years = next((w.years for w in (*mentions, self._question.body) if w.years), frozenset())
        return (
            _LABEL * self._naming(figure, match)
            + _LEAD_UP * _shared_lead_up(statement.wording, figure, match)
            + _HEADING_WORD * _words_of_headings(statement, match)
            + _ACCEPTED * is_accepted
            + _EXACT * match.is_exact
            + _SCALED * (match.scaling == "right")
            + _YEAR * bool(match.cell and max(match.cell.years, default=0) in years)
        )

    def _naming(self, figure: Token, match: FigureMatch) -> float:
        """Rate from 0 to 1 how far the words beside a figure are those beside it in a source.

        An operand has none of its own, so those beside the same figure elsewhere count too.
        """
        cell = match.cell
        is_row = cell is not None and cell.row.has_siblings
        theirs = match.source.context_words.get(match.token, frozenset())
        label = cell.row.words if cell and is_row else theirs
        ratings = [0.0]
        for token in self._mentions(figure):
            near, *wider = (wording.content for wording in self._around(token))
            size = max(len(label) if is_row else min(len(label), 2 * _WORDS_OF_A_LABEL), 1)
            named = (len(label & near) + len(label & near.union(*wider))) / (2 * size)
            told = len(theirs & near.union(*wider)) / _WORDS_OF_A_LABEL
            ratings.append((2 * min(named, 1) + min(told, 1)) / 3 * (1 if token is figure else 0.8))
        return max(ratings)

    def _mentions(self, figure: Token) -> list[Token]:
        twins = (token for token in self._twins[figure.digits] if token is not figure)
        return [figure, *twins][:_MOST_TWINS]

    def _around(self, figure: Token) -> list[Wording]:
        """Return the words between a figure's neighbours, its sentence, and its lead-in."""
        statement = self._said_in[figure]
        wording = statement.wording
        start = max((t.end for t in wording.amounts if t.end <= figure.start), default=0)
        end = min((t.start for t in wording.amounts if t.start >= figure.end), default=10**9)
        near = Wording("", "", [token for token in wording.tokens if start <= token.start < end])
        return [near, wording, *([statement.above.wording] if statement.above else [])]


def _shared_lead_up(claim: Wording, figure: Token, match: FigureMatch) -> float:
    """Rate the words just before a figure, which tell apart its two uses in one sentence."""
    ours, theirs = (
        {token.key for token in text.tokens[: text.places[last]][-_TOKENS_BEFORE:]} & text.content
        for text, last in ((claim, figure), (match.source.body, match.token))
    )
    is_in_prose = not (match.cell and match.cell.row.has_siblings)
    return len(ours & theirs) / max(len(ours), 1) * is_in_prose


def _words_of_headings(statement: Statement, match: FigureMatch) -> float:
    """Count the words of a cell's label and column that a sentence has, less those that it lacks.

    This tells "Level 2" from "Total", and "Total revenues" from "Revenues".
    """
    if not (cell := match.cell):
        return 0
    headings = (Wording.of(text).tokens for text in (cell.row.label, cell.column))
    keys = [t.key for tokens in headings for t in tokens if t.is_content or t.is_number]
    said = sum(key in statement.wording.vocabulary for key in keys)
    return max(said - _UNSAID_WORD * (len(keys) - said), 0)
