"""Lay out a table of a Word report, so that no figure is broken over two lines."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..text.citations import without_citations
from ..text.scripts import CJK
from .word_markup import paragraph, tag
from .word_styles import CELL_MARGIN, TEXT_WIDTH

_FIGURE = re.compile(r"\W*\d[\d\W]*[a-zA-Z]{0,3}\W*")
_WIDE = re.compile(f"[{CJK}]")
_UNBROKEN = re.compile(rf"[{CJK}]|[^\s{CJK}]{{1,20}}")
# These are the widths of letters in the table's font, in twentieths of a point, rounded up.
_LETTER, _CAPITAL, _IDEOGRAPH = 104, 122, 195
_LABELS_WIDTH = 1_900


class Column(NamedTuple):
    at: int
    least: int
    wanted: int
    holds_figures: bool


def parts_of(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[list[Column]]:
    """A table too wide for the page goes in parts, each of which repeats the first column."""
    first, *others = (_column(at, name, [r[at] for r in rows]) for at, name in enumerate(header))
    parts = [[first]]
    for column in others:
        if sum(one.least for one in parts[-1]) + column.least > TEXT_WIDTH:
            parts.append([first])
        parts[-1].append(column)
    return parts


def table(columns: Sequence[Column], rows: Sequence[Sequence[list[Any]]], has_header: bool) -> Any:
    """Each cell is a list of runs."""
    spare = TEXT_WIDTH - sum(column.least for column in columns)
    asked = [column.wanted - column.least + _LETTER for column in columns]
    widths = [c.least + spare * more // sum(asked) for c, more in zip(columns, asked, strict=True)]
    about = [tag("tblStyle", val="ReportTable"), tag("tblW", w=5000, type="pct")]
    about.append(tag("tblLook", val="0620" if has_header else "0600", firstRow=int(has_header)))
    grid = tag("tblGrid", *(tag("gridCol", w=width) for width in widths))
    element = tag("tbl", tag("tblPr", *about), grid)
    for at, row in enumerate(rows):
        is_header = has_header and at == 0
        line = tag("tr", tag("trPr", tag("cantSplit"), tag("tblHeader") if is_header else None))
        for runs, width, column in zip(row, widths, columns, strict=True):
            text = paragraph("TableText", *runs)
            text.pPr.extend([tag("keepNext")] * is_header)
            text.pPr.extend([tag("jc", val="right")] * column.holds_figures)
            foot = tag("vAlign", val="bottom") if is_header or column.holds_figures else None
            line.append(tag("tc", tag("tcPr", tag("tcW", w=width, type="dxa"), foot), text))
        element.append(line)
    return element


def _column(at: int, name: str, cells: Sequence[str]) -> Column:
    bare = [without_citations(cell) for cell in cells]
    filled = [text for text in bare if any(map(str.isalnum, text))]
    figures = sum(bool(_FIGURE.fullmatch(text[:80])) for text in filled)
    holds_figures = at > 0 and figures > len(filled) / 2
    words = _UNBROKEN.findall(" ".join([without_citations(name), *cells]))
    least = max(map(_width, words or [""]))
    wanted = min(max([least, *map(_width, bare)]), TEXT_WIDTH // 2)
    if not holds_figures:
        least = max(least, min(wanted, _LABELS_WIDTH))
    return Column(at, least, wanted, holds_figures)


def _width(text: str) -> int:
    letters = (_IDEOGRAPH if _WIDE.match(c) else _CAPITAL if c.isupper() else _LETTER for c in text)
    return sum(letters) + 2 * CELL_MARGIN
