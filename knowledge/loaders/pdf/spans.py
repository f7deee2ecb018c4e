"""The pieces of text on a page, with their places, and the rows that they form.

Distances are in points, with x growing to the right and y growing down the page as it is read.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import NamedTuple

from ..document import superscript

CURRENCY = "$€£¥￥₹₩"
# These distances are fractions of the type's size.
_SPACE, _BETWEEN_FIGURES, _BETWEEN_CELLS = 0.15, 0.34, 0.8
_BETWEEN_NARROW_CELLS, _BEFORE_A_MARK = 0.36, 2.0
_SAME_BASELINE, _LEAST_RAISE, _MOST_RAISE = 0.3, 0.12, 0.75
_LONGEST_MARK = 12
_FIGURE_END = re.compile(r"[\d)%—–]$")
_FIGURE_START = re.compile(rf"[{CURRENCY}(]*[-−]?\.?\d|[{CURRENCY}—–]|-+$")
_LONE_CURRENCY = re.compile(rf"\(?(?:[A-Z]{{0,2}}[{CURRENCY}])\(?|\(")
_CLOSING = re.compile(r"\)?%?\)?|\)? ?(?:pts?\.?|bps)")


@dataclass(slots=True, eq=False)
class Span:
    """A run of text on one line, with no wide gap in it."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    # These are the places of its first and last characters in the file. Programs write the lines
    # of a cell, or of a column, one after another.
    order: int = 0
    last_order: int = 0
    is_bold: bool = False
    is_monospaced: bool = False
    starts_word: bool = False  # However narrow the gap before it is, it is a space.

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


class Rule(NamedTuple):
    """A drawn line. A horizontal one lies `at` some y, and runs from x `start` to x `end`."""

    at: float
    start: float
    end: float


class Row:
    """The spans that share a baseline, from left to right."""

    __slots__ = ("baseline", "left", "right", "size", "spans", "text")

    def __init__(self, spans: list[Span]) -> None:
        longest = spans[0] if len(spans) == 1 else max(spans, key=lambda span: len(span.text))
        self.spans = spans
        self.baseline, self.size = longest.baseline, longest.size
        self.left, self.right = spans[0].left, spans[-1].right
        self.text = " ".join([span.text for span in spans])

    @property
    def is_bold(self) -> bool:
        return all(span.is_bold for span in self.spans)

    @property
    def is_monospaced(self) -> bool:
        return all(span.is_monospaced for span in self.spans)


@dataclass
class Page:
    rows: list[Row]
    height: float
    rules: list[Rule] = field(default_factory=list)  # These are horizontal, from the top down.
    uprights: list[Rule] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)  # This text runs in another direction.
    is_ocr: bool = False

    def rules_between(self, top: float, bottom: float) -> list[Rule]:
        return self.rules[bisect_left(self.rules, (top,)) : bisect_left(self.rules, (bottom,))]


def into_rows(spans: Iterable[Span], uprights: Sequence[Rule] = ()) -> list[Row]:
    """Group spans by baseline, and join neighbours that no gap or upright rule divides."""
    lines: list[list[Span]] = []
    for span in sorted(spans, key=attrgetter("baseline")):
        first = lines[-1][0] if lines else None
        if first and span.baseline - first.baseline <= _SAME_BASELINE * max(span.size, first.size):
            lines[-1].append(span)
        else:
            lines.append([span])
    for above, below in zip(lines, lines[1:], strict=False):  # noqa: RUF007
        _move_marks(above, below)
        _move_marks(below, above)
    return [Row(_joined(line, uprights)) for line in lines if line]


def _move_marks(line: list[Span], other: list[Span]) -> None:
    """Move raised and lowered marks to the line of the text that they touch."""
    if not line or not other or abs(line[0].baseline - other[0].baseline) > other[0].size * 1.2:
        return
    for mark in [span for span in line if len(span.text) <= _LONGEST_MARK]:
        if any(_is_mark_of(mark, span) for span in other):
            line.remove(mark)
            other.append(mark)


def _is_mark_of(mark: Span, span: Span) -> bool:
    gap = max(mark.left - span.right, span.left - mark.right)
    lift = (span.baseline - mark.baseline) / span.size
    is_smaller = mark.size < span.size * 0.92
    touches = abs(gap) < span.size * _SPACE and 0 < lift < 0.55 and mark.left > span.left
    is_near = gap < span.size * _reach(mark, span) and -0.45 < lift < _MOST_RAISE
    return (is_smaller and is_near) or (touches and mark.size <= span.size)


def _reach(span: Span, last: Span) -> float:
    """Return the widest gap over which a span belongs to the one before it."""
    if len(span.text) <= _LONGEST_MARK and span.size < last.size * 0.75:
        return _BEFORE_A_MARK
    is_written_next = 0 <= span.order - last.last_order <= 4
    return _BETWEEN_CELLS if is_written_next else _BETWEEN_NARROW_CELLS


def _joined(line: list[Span], uprights: Sequence[Rule]) -> list[Span]:
    if len(line) == 1:
        return line
    line.sort(key=attrgetter("left"))
    y = line[0].baseline - line[0].size / 3
    walls = [rule.at for rule in uprights if rule.start <= y <= rule.end]
    joined = [line[0]]
    for at, span in enumerate(line[1:], 2):
        last = joined[-1]
        is_walled = walls and any(last.right - 1 <= wall <= span.left + 1 for wall in walls)
        opens_cell = span.text in CURRENCY and at < len(line) and _is_set_apart(span, line[at])
        text = None if is_walled or opens_cell else _text_of_both(last, span)
        if text is None:
            joined.append(span)
        else:
            joined[-1] = _merged(last, span, text)
    return joined


def _is_set_apart(sign: Span, figure: Span) -> bool:
    return figure.left - sign.right > sign.size and bool(_FIGURE_START.match(figure.text))


def _text_of_both(last: Span, span: Span) -> str | None:
    """Return the text of two neighbours as one, or None if they belong to different cells."""
    gap = (span.left - last.right) / max(last.size, span.size)
    # Accountants set a currency sign at the left of its cell, and brackets outside the column.
    if _LONE_CURRENCY.fullmatch(last.text) and _FIGURE_START.match(span.text):
        return last.text + span.text
    if gap < _BEFORE_A_MARK * 2 and _CLOSING.fullmatch(span.text) and _FIGURE_END.search(last.text):
        return last.text + " " * span.text[-1].isalpha() + span.text
    if gap >= _reach(span, last):
        return None
    lift = last.baseline - span.baseline
    if lift > _LEAST_RAISE * last.size and len(span.text) <= _LONGEST_MARK:
        raised = superscript(span.text)
        return last.text + " " * (raised[0] in "([" or abs(gap) > _BETWEEN_CELLS) + raised
    if -lift > _LEAST_RAISE * span.size and last.size < span.size:  # A footnote starts so.
        return f"{last.text} {span.text}"
    are_figures = _FIGURE_END.search(last.text) and _FIGURE_START.match(span.text)
    is_bare = are_figures and gap > 0 and not any(map(str.isalpha, last.text))
    if are_figures and (gap >= _BETWEEN_FIGURES or (span.text[0] in CURRENCY and is_bare)):
        return None
    follows_mark = span.text[0].isdigit() and re.search(r"\^[-−+]?\d+$", last.text)
    return (
        last.text + " " * bool(abs(gap) >= _SPACE or follows_mark or span.starts_word) + span.text
    )


def _merged(last: Span, span: Span, text: str) -> Span:
    is_mark = span.size < last.size * 0.92 and len(span.text) <= _LONGEST_MARK
    opens_with_mark = last.size < span.size * 0.92 and len(last.text) <= _LONGEST_MARK
    keeps_style = is_mark or (not opens_with_mark and len(last.text) >= len(span.text))
    worded = [one for one in (last, span)[: 2 - is_mark] if any(map(str.isalnum, one.text))]
    return replace(
        last if keeps_style else span,
        text=text,
        left=last.left,
        right=max(last.right, span.right),
        order=last.order if is_mark else min(last.order, span.order),
        last_order=last.last_order if is_mark else span.last_order,
        is_bold=all(one.is_bold for one in worded or [last]),
        is_monospaced=last.is_monospaced and span.is_monospaced,
        starts_word=last.starts_word,
    )
