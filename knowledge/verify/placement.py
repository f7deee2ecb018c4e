"""Whether a figure is taken from the row, the column and the sign that the claim gives it."""

import re
from collections.abc import Sequence

from ..text.terms import CJK_CHARACTER, stem
from ..text.wording import MONTH_NUMBERS, Token, Wording
from .derivations import direction_before
from .findings import Finding, excerpt, proved, suspected
from .periods import amounts_in, year_of, years_of_figures
from .readings import Reading
from .sources import Source
from .statements import Statement
from .tables import Cell, Row
from .values import has_minus, is_shown_negative, says_negative

_PERIOD_WORDS = "fiscal year end ended as quarter annual full about approximately 年 度 财 约"
_PERIOD_KEYS = frozenset([*map(stem, _PERIOD_WORDS.split()), *MONTH_NUMBERS])
_TOTAL_KEYS = frozenset(["total", "subtot", "合", "总", "小", "计"])
_CLEAR_LEAD = 4  # words of the claim that stand with another figure, and not with its own
_SAYS_POSITIVE = re.compile(
    r"\b(?:profit|net (?:income|earnings)|earned|gain|increas|rose|gr[eo]w|provided|generated"
    r"|positive|inflow)|盈利|利润|增",
    re.IGNORECASE,
)


def misplacement(
    statement: Statement, figure: Token, readings: Sequence[Reading]
) -> Finding | None:
    """None if any place where the figure stands fits the claim."""
    findings: list[Finding] = []
    for reading in sorted(readings, key=lambda r: (not r.is_exact, r.token.unit != figure.unit)):
        cell, mark = reading.cell, f"[{reading.source.number}]"
        finding = cell and (
            _wrong_year(statement, figure, cell, mark)
            or _wrong_column(statement, figure, cell, mark)
            or _wrong_row(statement, figure, cell, mark)
        )
        if not (finding := finding or _wrong_sign(statement.wording, figure, reading, mark)):
            return None
        findings.append(finding)
    return min(findings, key=lambda finding: finding.is_proved, default=None)


def misattribution(
    statement: Statement, figure: Token, readings: Sequence[Reading], cited: Sequence[Source]
) -> Finding | None:
    """Whether the sources give it only for other things, and another figure for its subject."""
    subject = statement.wording.content - _PERIOD_KEYS
    around = [reading.source.surroundings.get(reading.token) for reading in readings]
    if figure.unit is None or any(words is None or len(subject & words) > 1 for words in around):
        return None
    used = {token.key for token in statement.wording.numbers}
    least = _CLEAR_LEAD * (2 if CJK_CHARACTER.search(statement.text) else 1)
    rivals = (
        (len(subject & words), source.number, token.written)
        for source in cited
        for token, words in source.surroundings.items()
        if token.unit == figure.unit and token.key not in used and len(subject & words) >= least
    )
    if rival := max(rivals, default=None):
        return suspected(
            f"[{rival[1]}] gives {rival[2]} for this, and {figure.written} for another thing."
        )
    return None


def _wrong_year(statement: Statement, figure: Token, cell: Cell, mark: str) -> Finding | None:
    year, is_certain = _year_claimed(statement, figure)
    if not cell.years or year is None or year in cell.years:
        return None
    # A quarter may end in the calendar year before its fiscal one.
    if year - 1 in cell.years and {"fiscal", "quarter"} <= statement.wording.vocabulary:
        return None
    beside = [*cell.row.cells, *cell.beside_in_column]
    right = next((other for other in beside if year in other.years), None)
    if right is None:
        return None
    reason = (
        f"{figure.written} is the figure for {max(cell.years)} in {mark}: "
        f"for {year} it gives {right.token.written}."
    )
    return proved(reason) if is_certain else suspected(reason)


def _year_claimed(statement: Statement, figure: Token) -> tuple[int | None, bool]:
    """The year that the figure is given for, and whether its own sentence or table says so."""
    wording = statement.wording
    if (year := _only_year(_own_column(statement, figure))) is not None:
        return year, True
    figures = amounts_in(wording)
    if figure not in figures:
        return None, False
    if any(map(year_of, wording.numbers)):
        return years_of_figures(wording, figures).get(figure), True
    if statement.above and len(figures) == 1:
        joined = Wording.of(f"{statement.above.wording.plain} {wording.plain}")
        if len(in_both := amounts_in(joined)) == 1:
            return years_of_figures(joined, in_both).get(in_both[0]), False
    return None, False


def _own_column(statement: Statement, figure: Token) -> Wording:
    """The header of the figure's column, where the answer has a table of its own."""
    above = statement.above
    if not (above and above.sentence.kind == "table header"):
        return Wording.of("")
    at = statement.wording.plain.count("|", 0, figure.start)
    return Wording.of("".join(above.wording.plain.split("|")[at : at + 1]))


def _only_year(wording: Wording) -> int | None:
    years = set(filter(None, map(year_of, wording.numbers)))
    return years.pop() if len(years) == 1 else None


def _wrong_column(statement: Statement, figure: Token, cell: Cell, mark: str) -> Finding | None:
    """For columns that have names, and are not years."""
    subject = _subject(statement, figure)
    counted = statement.wording.keys[statement.wording.places[figure] + 1 :][:1]
    named = {*subject, *counted} - cell.row.words
    own = _keys(cell.column)
    for other in cell.row.cells:
        theirs = _keys(other.column)
        is_rival = theirs and not other.years and other.token.key != cell.token.key
        if is_rival and theirs <= named and not (own - theirs) & {*statement.wording.keys, *named}:
            reason = (
                f"{figure.written} stands under {excerpt(cell.column)} in {mark}: "
                f"under {excerpt(other.column)} it gives {other.token.written}."
            )
            is_certain = len(amounts_in(statement.wording)) == 1 and not theirs < own
            return proved(reason) if is_certain else suspected(reason)
    return None


def _wrong_row(statement: Statement, figure: Token, cell: Cell, mark: str) -> Finding | None:
    subject, own = _subject(statement, figure), cell.row.words
    rivals = [
        other
        for other in cell.beside_in_column
        if other.row.words and other.row.words <= subject and other.token.key != cell.token.key
    ]
    right = max(rivals, key=lambda other: len(other.row.words), default=None)
    if right is None or not own or own <= subject or (own - right.row.words) & subject:
        return None
    # The other row is accounted for if the sentence gives its figure in the same breath.
    if _is_given(right.row, statement, figure):
        return None
    names = {token.key for token in statement.wording.tokens[1:] if token.written[:1].isupper()}
    rest = subject - right.row.words - _PERIOD_KEYS - names - _keys(cell.column)
    reason = (
        f"{figure.written} stands in the row {excerpt(cell.row.label)} of {mark}: "
        f"for {excerpt(right.row.label)} it gives {right.token.written}."
    )
    # "Total" does not say what it is the total of.
    if len(rest) <= 1 and not right.row.words < own and not own <= _TOTAL_KEYS:
        return proved(reason)
    return suspected(reason) if len(rest) <= 1 else None


def _is_given(row: Row, statement: Statement, figure: Token) -> bool:
    others = [token for token in amounts_in(statement.wording) if token is not figure]
    values = {cell.token.digits for cell in row.cells}
    return any(t.digits in values and row.words <= _subject(statement, t) for t in others)


def _subject(statement: Statement, figure: Token) -> frozenset[str]:
    """The words that say what a figure is: those since the figure before it."""
    wording = statement.wording
    if statement.sentence.kind == "row":
        label = Wording.of("".join(wording.plain.split("|")[1:2]))
        return _keys(label.text) | _keys(_own_column(statement, figure).text)
    earlier = [token.end for token in amounts_in(wording) if token.end <= figure.start]
    start = max(earlier, default=0)
    # In "$5 million in revenue and ...", the words after a figure are its own.
    if start and (clause := re.compile(r"[,;]| and | while ").search(wording.plain, start)):
        start = min(clause.end(), figure.start)
    trailing = re.compile(r"\)? (?:in|of|on|for|from) [^,;.\d]*?(?= and |[,;.\d]|$)")
    after = trailing.match(wording.plain, figure.end)
    return _keys(f"{wording.plain[start : figure.start]} {after[0] if after else ''}")


def _keys(text: str) -> frozenset[str]:
    wording = Wording.of(text)
    return wording.content | {token.key for token in wording.numbers if not token.is_year}


def _wrong_sign(claim: Wording, figure: Token, reading: Reading, mark: str) -> Finding | None:
    cell, body = reading.cell, reading.source.body
    if reading.token not in body.places:
        return None
    if not cell and direction_before(claim, figure) * direction_before(body, reading.token) < 0:
        return suspected(f"{figure.written} is a change in the other direction in {mark}.")
    if cell.is_negative if cell else has_minus(body, reading.token):
        says_positive = _SAYS_POSITIVE.search(claim.plain) or not cell
        if says_positive and not is_shown_negative(claim, figure):
            return suspected(f"{figure.written} is negative in {mark}.")
    elif has_minus(claim, figure):
        before = body.plain[max(reading.token.start - 80, 0) : reading.token.start]
        if not says_negative(f"{cell.row.label if cell else before}") and "(" not in before[-2:]:
            return suspected(f"{figure.written} is not negative in {mark}.")
    return None
