"""Tell what spans hold, such as figures, years or list markers, and join their text."""

import re

from ...text.terms import CJK
from .spans import CURRENCY, Row, Span

_AMOUNT = rf"[-−–+<>~≈±(\s]*(?:[A-Z]{{0,3}}[{CURRENCY}])?[-−–+(\s]*\.?\d[\d,.' ]*+\)?"
_SUFFIX = r"\s?(?:%\)?|[x×KMB]|pts?\.?|bps?|[万亿]?元?)?(?:\s?(?:\^[\d,]+|\(\w{1,2}\)|\*+))*"
_FIGURE = re.compile(rf"{_AMOUNT}{_SUFFIX}(?:\s?[-–—]\s?{_AMOUNT}{_SUFFIX})?")
_NOTHING = re.compile(rf"[{CURRENCY}]?\s?(?:[-–—−*]{{1,3}}|n/?[am]|n\.[am]\.)\s?%?", re.IGNORECASE)
_YEAR = r"(?:19|20)\d\d"
_YEARS = re.compile(rf"{_YEAR}(?:\s?[-–—/]\s?\d{{2,4}})?(?:\s?(?:\^[\d,]+|\(\w{{1,2}}\)|\*+))*")
HAS_YEAR = re.compile(rf"(?<!\d){_YEAR}(?!\d)")
BULLETS = "•·●▪■◦○‣∙§\ufffd"
_MARKER = re.compile(
    rf"[{BULLETS}o*†‡☐☑☒\-–—]+|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivxIVX]{{1,5}})[.)）]|\d+(?:\.\d+)*\.?"
)
_CJK_BREAK = re.compile(
    rf"(?<=[{CJK}，、；。：（）“”])\n|\n(?=[{CJK}，、；。：（）“”])|(?<=\S[\xad/])\n"
)
_JOINING_DASH = re.compile(r"(?<=[^\W\d]-)\n(?!(?:and|or|to)\b)|(?<=\d-)\n(?=[^\W\d])")
UNFINISHED = re.compile(
    r"(?:[,，、\-–—\xad]|\b(?:an?|and|at|by|for|from|in|o[fnr]|[Tt]he|to|with))$"
)
_PADDING = re.compile(rf"(?<=[{CURRENCY}(]) | (?=[)%])")


def join_lines(lines: list[str]) -> str:
    """Join wrapped lines with spaces, except in Chinese and after a hyphen."""
    if len(lines) < 2:
        return "".join(lines)
    return _JOINING_DASH.sub("", _CJK_BREAK.sub("", "\n".join(lines))).replace("\n", " ")


def cell_text(spans: list[Span]) -> str:
    if len(spans) == 1 and is_figure(spans[0]):
        return _PADDING.sub("", spans[0].text)
    return join_lines([span.text for span in spans])


def is_year(span: Span) -> bool:
    return bool(_YEARS.fullmatch(span.text))


def is_figure(span: Span) -> bool:
    """Check for an amount, or for the dash that stands where there is none."""
    text = span.text
    return bool(_FIGURE.fullmatch(text) or _NOTHING.fullmatch(text)) and not is_year(span)


def has_figures(row: Row) -> bool:
    return any(map(is_figure, row.spans[1:]))


def is_list_item(row: Row) -> bool:
    """Check for a bullet or a number, with its text close behind it."""
    if len(row.spans) < 2:
        return False
    marker, text = row.spans[:2]
    is_close = text.left - marker.right < 5 * row.size
    return is_close and bool(_MARKER.fullmatch(marker.text)) and not has_figures(row)
