"""Read whether a figure is a change or a level, and which way it went."""

import re

from .clauses import BREAK, HEDGE
from .figures import Figure
from .vocabulary import BURDENS, MOVEMENT, Terms, terms_of

IS_LEVEL = re.compile(rf"(?:\b(?:to|from|at|reach(?:ing)?)|[至到从由]) ?{HEDGE}$", re.IGNORECASE)
_IS_AMOUNT_MOVED = re.compile(rf"(?: by| of| was| were|了|约)? ?{HEDGE}", re.IGNORECASE)
_MOVED_AFTER = re.compile(
    r" ?(?:(?:year-over-year|comparable|organic|sales|revenue|net) ){0,2}(?:(?P<rise>increase|rise"
    r"|growth|jump|higher|more|above)|decrease|decline|drop|fall|reduction|lower|less|fewer|below)\b",
    re.IGNORECASE,
)
_AT_A_PACE = re.compile(rf" (?:\w+est|\w+ly|fast),? (?:at|by) {HEDGE}")
_RESTATES = re.compile(rf"(?:,? ?(?:or|and)|[(,]|即)? ?{HEDGE}", re.IGNORECASE)
IS_PORTION = re.compile(r" of (?!growth)", re.IGNORECASE)


def direction_of(text: str, subject: Terms) -> int:
    """Return which way the last word of movement in a text goes, or 0 if that is not clear."""
    *_, last = None, *MOVEMENT.finditer(text)
    if last is None or re.search(r"(?:\bnot|\bnever|[未不没]有?) ?$", text[: last.start()]):
        return 0
    if last.lastgroup in ("better", "worse") and (subject & BURDENS or "loss" in text):
        return 0
    return 1 if last.lastgroup in ("rise", "better") else -1


def read_movement(figure: Figure, before: str, after: str, last: Figure | None) -> None:
    """Set whether the figure is itself a change, and which way its subject moved."""
    *_, moved = None, *MOVEMENT.finditer(before)
    is_level = IS_LEVEL.search(before) is not None
    if (noun := _MOVED_AFTER.match(after)) and not is_level:
        figure.is_change, figure.direction = True, 1 if noun["rise"] else -1
    elif moved:
        between = before[moved.end() :]
        is_beside = _IS_AMOUNT_MOVED.fullmatch(between) is not None
        is_rate = figure.is_share and not (BREAK.search(between) or IS_PORTION.match(after))
        # In "That jump reflects a tax rate of 16%", what moved is something else.
        is_rate &= not (between.endswith(" of ") and terms_of(between))
        is_level &= not (figure.is_share and _AT_A_PACE.fullmatch(between))
        is_rate |= figure.is_share and _AT_A_PACE.fullmatch(between) is not None
        # "Raised $5 billion of debt" is no change, and "higher prices took $5 million" no rise.
        is_object = not figure.is_share and IS_PORTION.match(after)
        figure.is_change = not (is_level or is_object) and (is_beside or is_rate)
        if (
            figure.is_share
            and re.search(r"\bgrowth\b|增[速幅]", before, re.IGNORECASE)
            and is_level
        ):
            figure.is_change, figure.direction = True, 1  # "Growth fell to 5%" is still growth.
        elif figure.is_change or is_level:
            figure.direction = direction_of(before, figure.subject)
    elif last and figure.leader:
        is_again = _RESTATES.fullmatch(before) and not IS_PORTION.match(after)
        is_earlier_rate = figure.is_base and figure.is_share and last.is_share and not is_level
        figure.is_change = last.is_change and bool(is_again or is_earlier_rate)
        figure.direction = last.direction if figure.is_change or is_level else 0
    if figure.is_change and figure.is_negative:
        figure.direction = -1
