"""Numbers that no source states: those that are implied, and those that may be the writer's own."""

import re
from collections.abc import Sequence

from ..text.units import CURRENCIES, PERCENT, unit_named
from ..text.wording import Token, Wording
from .periods import is_date, year_of
from .sources import Source, closest_rows, closest_sentences
from .statements import Statement

_YEARS = unit_named("years")
_SUPPOSES = re.compile(r"\W*(?:for (?:example|instance), (?:an?|if)|suppose|say)\b|假[设如]", re.I)
_MOST_COUNTED = 12


def is_implied(
    figure: Token, statement: Statement, answer: Sequence[Statement], cited: Sequence[Source]
) -> bool:
    """By a word such as "March" or "half", or by the number of items or years that follow."""
    is_plain = figure.unit is None or (figure.unit == PERCENT and figure.value == 50)
    if is_plain and any(figure.key in source.implied_numbers for source in cited):
        return True
    if figure.unit == _YEARS:
        return _counts_years(figure, statement, answer, cited)
    is_count = statement.sentence.introduces and figure.unit is None and figure.key.isdigit()
    return is_count and 0 < int(figure.key) <= sum(other.above is statement for other in answer)


def may_be_writers_own(claim: Wording, figure: Token, cited: Sequence[Source]) -> bool:
    """Whether a missing number may be sound all the same, so that it is only suspected."""
    if figure.is_version:  # "3.8 is too old, since it needs 3.9"
        given = {token.digits for source in cited for token in source.body.numbers}
        return any(token.is_version and token.digits in given for token in claim.numbers)
    if figure.is_in_name or _SUPPOSES.match(claim.plain):
        return True
    if is_date(claim, figure):  # The sources give no year, or a term that it may be the end of.
        near = (t for _, s in closest_sentences(claim, cited, 1) for t in s.numbers)
        has_term = any(
            t.unit and t.unit.measures in ("time", "months") and not t.is_year for t in near
        )
        is_undated = not any(token.is_year for source in cited for token in source.body.numbers)
        return has_term or (figure.is_year and is_undated)
    is_money = figure.unit is not None and figure.unit.measures in CURRENCIES
    if figure.value in (0, 100 if figure.unit == PERCENT else 1) and is_money:
        return True  # "for each $1 of sales"
    is_yardstick = figure.unit == PERCENT and figure.value in (0, 100)
    is_small = figure.key.isdigit() and (not figure.digits or int(figure.key) <= _MOST_COUNTED)
    is_count = figure.unit is None and is_small
    return (is_yardstick or is_count) and not _has_rival(claim, figure, cited)


def said_instead(claim: Wording, cited: Sequence[Source]) -> str | None:
    """The row that the claim names, or else the closest sentence, if that has a number."""
    for _, row in closest_rows(claim, cited)[:1]:
        if row.words <= claim.content and len(row.table) > 1:
            cells = (
                f"{c.token.written} ({c.column})" if c.column else c.token.written
                for c in row.cells
            )
            return f"{row.label}: {', '.join(cells)}"
    return next((s.text for _, s in closest_sentences(claim, cited, 1) if s.numbers), None)


def _has_rival(claim: Wording, figure: Token, cited: Sequence[Source]) -> bool:
    """Whether a source gives another number for what it counts: "two devices" for "3 devices"."""
    counted = _next_key(claim, figure)
    return any(
        counted in source.cells[token].words
        if token in source.cells and len(source.cells[token].row.table) > 1
        else _next_key(source.body, token) == counted
        for source in cited
        for token in source.body.numbers
        if token.kind != "loose number"
    )


def _next_key(wording: Wording, token: Token) -> str:
    at = wording.places[token] + 1
    return wording.keys[at] if at < len(wording.keys) else ""


def _counts_years(
    figure: Token, statement: Statement, answer: Sequence[Statement], cited: Sequence[Source]
) -> bool:
    """As "the three years" does, in an answer that names 2020, 2021 and 2022."""
    if not figure.digits and re.search(r"\b(?:the|these|all) \Z", statement.wording.before(figure)):
        return float(figure.key) <= len(_years_in([source.body for source in cited]))
    spans = (_years_in([statement.wording]), _years_in([other.wording for other in answer]))
    return any(figure.value in (len(y), max(y) - min(y)) for y in spans if len(y) > 1)


def _years_in(wordings: Sequence[Wording]) -> set[int]:
    return set(filter(None, (year_of(token) for w in wordings for token in w.numbers)))
