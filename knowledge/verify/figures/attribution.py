"""Check that a figure comes from the row, column, year and sign that the claim gives it."""

import re

from ...text.periods import years_by_figure
from ...text.terms import CJK_CHARACTER, stem
from ...text.wording import MONTH_NUMBERS, Token, Wording
from ..calculations.derivations import direction_before
from ..calculations.values import has_minus, is_shown_negative, says_negative
from ..findings import Finding, excerpt, suspected
from ..sources.matching import FigureMatch, Matches
from ..sources.source import Sources
from ..sources.tables import Cell, Row
from ..statements import Statement

_PERIOD_WORDS = "fiscal year end ended as quarter annual full about approximately 年 度 财 约"
_PERIOD_KEYS = frozenset([*map(stem, _PERIOD_WORDS.split()), *MONTH_NUMBERS])
_TOTAL_KEYS = frozenset(["total", "subtot", "合", "总", "小", "计"])
_CLEAR_LEAD = 4  # Another figure needs this many of the claim's words to be the better match.
_SAYS_POSITIVE = re.compile(
    r"\b(?:profit|net (?:income|earnings)|earned|gain|increas|rose|gr[eo]w|provided|generated"
    r"|positive|inflow)|盈利|利润|增",
    re.IGNORECASE,
)


def check_table_position(statement: Statement, figure: Token, matches: Matches) -> Finding | None:
    """Check a figure's year, column, row and sign. It passes if any of its matches fits."""
    findings: list[Finding] = []
    for match in sorted(matches, key=lambda m: (not m.is_exact, m.token.unit != figure.unit)):
        cell, mark = match.cell, f"[{match.source.number}]"
        finding = cell and (
            _wrong_year(statement, figure, cell, mark)
            or _wrong_column(statement, figure, cell, mark)
            or _wrong_row(statement, figure, cell, mark)
        )
        if not (finding := finding or _wrong_sign(statement.wording, figure, match, mark)):
            return None
        findings.append(finding)
    return min(findings, key=lambda finding: finding.is_proved, default=None)


def check_subject(
    statement: Statement, figure: Token, matches: Matches, cited: Sources
) -> Finding | None:
    """Suspect a figure that the sources give for something else, if another one fits better."""
    subject = statement.wording.content - _PERIOD_KEYS
    around = [match.source.context_words.get(match.token) for match in matches]
    if figure.unit is None or any(words is None or len(subject & words) > 1 for words in around):
        return None
    used = {token.key for token in statement.wording.numbers}
    least = _CLEAR_LEAD * (2 if CJK_CHARACTER.search(statement.text) else 1)
    rivals = (
        (len(subject & words), source.number, token.written)
        for source in cited
        for token, words in source.context_words.items()
        if token.unit == figure.unit and token.key not in used and len(subject & words) >= least
    )
    if not (rival := max(rivals, default=None)):
        return None
    _, cite, right = rival
    return suspected(f"[{cite}] gives {right} for this, and {figure.written} for another thing.")


def _wrong_year(statement: Statement, figure: Token, cell: Cell, mark: str) -> Finding | None:
    year, is_certain = _year_claimed(statement, figure)
    if not cell.years or year is None or year in cell.years:
        return None
    # A quarter may end in the calendar year before its fiscal one.
    if year - 1 in cell.years and {"fiscal", "quarter"} <= statement.wording.vocabulary:
        return None
    beside = [*cell.row.cells, *cell.column_mates]
    right = next((other for other in beside if year in other.years), None)
    if right is None:
        return None
    reason = f"{figure.written} is the figure for {max(cell.years)} in {mark}"
    return Finding(f"{reason}: for {year} it gives {right.token.written}.", is_certain)


def _year_claimed(statement: Statement, figure: Token) -> tuple[int | None, bool]:
    """Return the year that the claim gives a figure, and whether that year is certain."""
    wording = statement.wording
    if len(years := _column_header(statement, figure).years) == 1:
        return min(years), True
    figures = wording.amounts
    if figure not in figures:
        return None, False
    if wording.years:
        return years_by_figure(wording, figures).get(figure), True
    if statement.above and len(figures) == 1:
        joined = Wording.of(f"{statement.above.wording.plain} {wording.plain}")
        if len(in_both := joined.amounts) == 1:
            return years_by_figure(joined, in_both).get(in_both[0]), False
    return None, False


def _column_header(statement: Statement, figure: Token) -> Wording:
    """Return the header above a figure, if the figure is in a table of the answer's own."""
    above = statement.above
    if not (above and above.sentence.kind == "table header"):
        return Wording.of("")
    at = statement.wording.plain.count("|", 0, figure.start)
    return Wording.of("".join(above.wording.plain.split("|")[at : at + 1]))


def _wrong_column(statement: Statement, figure: Token, cell: Cell, mark: str) -> Finding | None:
    """Check columns that are headed by names. `_wrong_year` checks those headed by years."""
    subject = _subject(statement, figure)
    counted = statement.wording.keys[statement.wording.places[figure] + 1 :][:1]
    named = {*subject, *counted} - cell.row.words
    own = _keys(cell.column)
    for other in cell.row.cells:
        theirs = _keys(other.column)
        is_rival = theirs and not other.years and other.token.key != cell.token.key
        if is_rival and theirs <= named and not (own - theirs) & {*statement.wording.keys, *named}:
            reason = f"{figure.written} stands under {excerpt(cell.column)} in {mark}"
            reason += f": under {excerpt(other.column)} it gives {other.token.written}."
            return Finding(reason, len(statement.wording.amounts) == 1 and not theirs < own)
    return None


def _wrong_row(statement: Statement, figure: Token, cell: Cell, mark: str) -> Finding | None:
    subject, own = _subject(statement, figure), cell.row.words
    others = (other for other in cell.column_mates if other.token.key != cell.token.key)
    rivals = (other for other in others if other.row.words and other.row.words <= subject)
    right = max(rivals, key=lambda other: len(other.row.words), default=None)
    if right is None or not own or own <= subject or (own - right.row.words) & subject:
        return None
    # Naming the other row is no fault if the sentence gives that row's figure as well.
    if _is_row_given(right.row, statement, figure):
        return None
    names = {token.key for token in statement.wording.tokens[1:] if token.written[:1].isupper()}
    rest = subject - right.row.words - _PERIOD_KEYS - names - _keys(cell.column)
    reason = f"{figure.written} stands in the row {excerpt(cell.row.label)} of {mark}"
    reason += f": for {excerpt(right.row.label)} it gives {right.token.written}."
    # A row labelled "Total" does not say what it is the total of, so it proves nothing.
    is_proved = not right.row.words < own and not own <= _TOTAL_KEYS
    return Finding(reason, is_proved) if len(rest) <= 1 else None


def _is_row_given(row: Row, statement: Statement, figure: Token) -> bool:
    others = [token for token in statement.wording.amounts if token is not figure]
    values = {cell.token.digits for cell in row.cells}
    return any(t.digits in values and row.words <= _subject(statement, t) for t in others)


def _subject(statement: Statement, figure: Token) -> frozenset[str]:
    """Return the words that say what a figure is, mostly those since the previous figure."""
    wording = statement.wording
    if statement.sentence.kind == "row":
        label = "".join(wording.plain.split("|")[1:2])
        return _keys(label) | _keys(_column_header(statement, figure).text)
    earlier = [token.end for token in wording.amounts if token.end <= figure.start]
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


def _wrong_sign(claim: Wording, figure: Token, match: FigureMatch, mark: str) -> Finding | None:
    cell, body = match.cell, match.source.body
    if match.token not in body.places:
        return None
    if not cell and direction_before(claim, figure) * direction_before(body, match.token) < 0:
        return suspected(f"{figure.written} is a change in the other direction in {mark}.")
    if cell.is_negative if cell else has_minus(body, match.token):
        says_positive = _SAYS_POSITIVE.search(claim.plain) or not cell
        if says_positive and not is_shown_negative(claim, figure):
            return suspected(f"{figure.written} is negative in {mark}.")
    elif has_minus(claim, figure):
        before = body.before(match.token, 80)
        if not says_negative(cell.row.label if cell else before) and "(" not in before[-2:]:
            return suspected(f"{figure.written} is not negative in {mark}.")
    return None
