"""Judge a number that no source states: it may be implied, or may be the writer's own."""

import re

from ...text.units import PERCENT, parse_unit
from ...text.wording import Token, Wording
from ..sources.source import Sources, closest_rows, closest_sentences
from ..statements import Statement, Statements

_YEARS = parse_unit("years")
_SUPPOSES = re.compile(r"\W*(?:for (?:example|instance), (?:an?|if)|suppose|say)\b|假[设如]", re.I)
_MOST_COUNTED = 12


def is_implied(figure: Token, statement: Statement, answer: Statements, cited: Sources) -> bool:
    """Accept a number implied by a word ("March", "half"), or by a count of items or years."""
    is_plain = figure.unit is None or (figure.unit == PERCENT and figure.value == 50)
    if is_plain and any(figure.key in source.implied_numbers for source in cited):
        return True
    if figure.unit == _YEARS:
        return _counts_years(figure, statement, answer, cited)
    is_count = statement.sentence.introduces and figure.unit is None and figure.key.isdigit()
    return is_count and 0 < int(figure.key) <= sum(other.above is statement for other in answer)


def may_be_valid(claim: Wording, figure: Token, cited: Sources) -> bool:
    """Return whether a missing number may still be right, so that it is only suspected."""
    if figure.is_version:  # A claim may compare versions: "3.8 is too old, as it needs 3.9".
        given = {token.digits for source in cited for token in source.body.numbers}
        return any(token.is_version and token.digits in given for token in claim.numbers)
    if figure.is_in_name or _SUPPOSES.match(claim.plain):
        return True
    if claim.is_date(figure):  # The sources may give no year, or a period that ends on this date.
        near = (t for _, s in closest_sentences(claim, cited, 1) for t in s.numbers)
        has_term = any(t.is_duration and not t.is_year for t in near)
        is_undated = not any(token.is_year for source in cited for token in source.body.numbers)
        return has_term or (figure.is_year and is_undated)
    if figure.is_money and figure.value in (0, 1):
        return True  # Such amounts are a turn of phrase: "for each $1 of sales".
    is_yardstick = figure.unit == PERCENT and figure.value in (0, 100)
    is_small = figure.key.isdigit() and (not figure.digits or int(figure.key) <= _MOST_COUNTED)
    is_count = figure.unit is None and is_small
    return (is_yardstick or is_count) and not _has_competing_count(claim, figure, cited)


def closest_source_figures(claim: Wording, cited: Sources) -> str | None:
    """Return the row that the claim names, or else the closest sentence with a number."""
    for _, row in closest_rows(claim, cited)[:1]:
        if row.words <= claim.content and row.has_siblings:
            cells = (c.token.written + (f" ({c.column})" if c.column else "") for c in row.cells)
            return f"{row.label}: {', '.join(cells)}"
    return next((s.text for _, s in closest_sentences(claim, cited, 1) if s.numbers), None)


def _has_competing_count(claim: Wording, figure: Token, cited: Sources) -> bool:
    """Return whether a source counts the same thing: "two devices" against "3 devices"."""
    counted = _next_key(claim, figure)
    return any(
        counted in source.cells[token].words
        if token in source.cells and source.cells[token].row.has_siblings
        else _next_key(source.body, token) == counted
        for source in cited
        for token in source.body.numbers
        if token.kind != "loose number"
    )


def _next_key(wording: Wording, token: Token) -> str:
    at = wording.places[token] + 1
    return wording.keys[at] if at < len(wording.keys) else ""


def _counts_years(figure: Token, statement: Statement, answer: Statements, cited: Sources) -> bool:
    """Accept "the three years" in an answer that names 2020, 2021 and 2022."""
    if not figure.digits and re.search(r"\b(?:the|these|all) \Z", statement.wording.before(figure)):
        return float(figure.key) <= len({year for source in cited for year in source.body.years})
    spans = (statement.wording.years, {year for other in answer for year in other.wording.years})
    return any(figure.value in (len(y), max(y) - min(y)) for y in spans if len(y) > 1)
