"""Find the figures of a sentence, and what each is about.

A draft and its documents are read alike, so that their figures can be compared.
"""

import re
from collections.abc import Sequence

from ..text.wording import Token, Wording
from .clauses import COMPARES, Clause, in_clauses, statement_start
from .figure_periods import period_of, spread_periods
from .figures import MOST_FIGURES, Figure, measured
from .movements import IS_LEVEL, IS_PORTION, read_movement
from .periods import SPAN
from .vocabulary import MEASURES, REVENUE, Terms, terms_of

_IS_BASE = re.compile(rf"^(?:{COMPARES}|from\b|[从由])", re.IGNORECASE)
_NAME = r"[A-Z][\w.&'-]+(?: [A-Z][\w.&'-]+){0,3}"
_NAME_LIST = re.compile(rf"\b{_NAME}(?:, {_NAME}){{0,9}},? and {_NAME}")
_MORE_OR_FEWER = re.compile(r" (?:more|fewer|less) than\b")
_COMES_FROM = re.compile(r"\b(?:c[ao]mes?|coming|benefit\w*|result\w*|stem\w*|ar[io]se) $")
_COUNTED = re.compile(
    r"(?: (?!(?:of|in|to|and|or|at|for|from|by|on|as|were|was|who|that)\b)[a-z-]+){1,3}"
)
_IS_RANGE = re.compile(r" ?(?:to|and|[-–至到~]) ?(?:US)?")
_HAS_NO_VERB = re.compile(r",? and (?:(?!(?:of|at|to|is|was|were|for|a|an) )[\w-]+ ){1,4}")
_OF_SAME_OWNER = re.compile(r",? ?(?:and|with) (?:an?|its) ")
_OF_REVENUE = re.compile(
    r" of (?:(?:its|our|the|all|total|net|group|consolidated) )*(?:sales|revenue)"
)
_IS_REFERENCE = re.compile(
    r"\b(?:pages?|pp?\.|notes?|items?|forms?|sections?|exhibits?|tables?|figures?|parts?|no\.|rule"
    r"|phase|tier|level) ?$|[#第]$|\d:$",
    re.IGNORECASE,
)
_BEFORE_TIME_FRAME = re.compile(r"\b(?:(?:over|across|for) the|past|last|previous) $|过去$|近$")
_AFTER_TIME_FRAME = re.compile(r" (?:average|cagr|compound|trend|over year)|平均|复合", re.I)
_EXCLUSION = re.compile(r"\((?:excluding|less|after|before|net of) [^()\d]*\)", re.IGNORECASE)
_AFTER_NAME = re.compile(r"\w,? (?:[A-Z][\w&]+ )+$")
_IS_NEGATIVE = re.compile(r"(?<![\w%)])[-−]$|\b(?:negative|minus) $")


def find_figures(wording: Wording) -> list[Figure]:
    text = wording.plain
    tokens = [token for token in wording.amounts[:MOST_FIGURES] if _is_figure(wording, token)]
    words = _EXCLUSION.sub(lambda aside: " " * len(aside[0]), _blanked(text, tokens))
    figures: list[Figure] = []
    whose: Terms = frozenset()
    for token, clause in in_clauses(text, tokens):
        last, start = figures[-1] if figures else None, statement_start(words, clause)
        figure = _in_its_clause(wording, words, token, clause, last)
        whose = whose if last else figure.subject - MEASURES
        if last:
            _tie_to_earlier(text, figure, clause, figures, whose)
            start = last.token.end if figure.leader else max(start, last.token.end)
        read_movement(figure, text[start : token.start], text[token.end : clause.end], last)
        figure.period = period_of(wording, token, clause, figure)
        if last and _is_range(text, last, figure):
            last.subject = figure.subject = last.subject | figure.subject
            last.period = figure.period = last.period.within(figure.period)
            figure.is_change, figure.direction = last.is_change, last.direction
        elif last and figures[0].is_change and _borrows_verb(text, last, figure):
            figure.subject |= whose
            figure.is_change, figure.direction = True, figure.direction or figures[0].direction
        figures.append(figure)
    spread_periods(wording, figures)
    # What the first figure is said of holds for the rest, but a later one's subject is its own.
    others = frozenset[str]().union(*(figure.subject for figure in figures[1:]))
    shared = terms_of(words) - others | (figures[0].subject if figures else others)
    for figure in figures:
        figure.context = shared - figure.subject
    _spread_names(text, figures)
    return figures


def _in_its_clause(
    wording: Wording, words: str, token: Token, clause: Clause, last: Figure | None
) -> Figure:
    """`words` is the sentence with its figures blanked out."""
    text = wording.plain
    subject = terms_of(words[statement_start(words, clause) : clause.end])
    # In "a gain of 5 was offset by 3 of impairments", the second figure names its own subject.
    is_second = last is not None and last.token.start >= clause.own_start
    if is_second and IS_PORTION.match(text, token.end) and token.is_money:
        subject = terms_of(words[token.end : clause.end]) or subject
    figure = measured(token, text[token.end :], subject)
    if figure.is_share and _OF_REVENUE.match(text, token.end):
        figure.subject -= REVENUE  # The revenue is only its yardstick.
    if not figure.measures and (noun := _COUNTED.match(text, token.end)):
        figure.counts = terms_of(noun[0])
    is_origin = _COMES_FROM.search(text, 0, clause.own_start)
    figure.is_base = bool(_IS_BASE.match(text[clause.own_start :])) and not is_origin
    figure.is_negative = _IS_NEGATIVE.search(wording.before(token, 10)) is not None
    return figure


def _tie_to_earlier(
    text: str, figure: Figure, clause: Clause, earlier: Sequence[Figure], whose: Terms
) -> None:
    """Give a figure the subject of the one that it goes with. `whose` is that of the first."""
    subject, token, last = figure.subject, figure.token, earlier[-1]
    if figure.is_base:
        compared = _compared_with(figure, earlier)
        if subject & MEASURES <= last.subject | compared.subject:
            figure.subject, figure.leader = subject | compared.subject, compared.leader or compared
            return
        # In "cash of 5, against debt of 9", two things are compared, and not two years.
        figure.is_base = text.startswith(("from", "从", "由"), clause.own_start)
    between = text[last.token.end : token.start].lstrip(", ")
    is_reached = last.is_change and IS_LEVEL.fullmatch(between)
    is_gap = not subject & MEASURES and _MORE_OR_FEWER.match(text, token.end)
    if is_reached or is_gap or (subject <= last.subject and not _narrows(subject, last)):
        figure.subject, figure.leader = last.subject, last.leader or last
    elif subject <= MEASURES and _OF_SAME_OWNER.match(text, clause.start):
        figure.subject |= whose
    elif subject & MEASURES:
        figure.whose = whose


def _compared_with(base: Figure, earlier: Sequence[Figure]) -> Figure:
    """In "$9 million, or $2 a share, against $8 million", the last goes with the first."""
    alike = [f for f in earlier if (f.measures, f.token.scale) == (base.measures, base.token.scale)]
    last = earlier[-1]
    is_unlike = last.measures == base.measures and bool(last.token.scale) != bool(base.token.scale)
    return alike[-1] if alike and is_unlike else last


def _is_range(text: str, low: Figure, high: Figure) -> bool:
    link = _IS_RANGE.fullmatch(text, low.token.end, high.token.start)
    opens = re.search(r"(between|from|从|由)? ?(?:US)?$", text[: low.token.start])
    if not (link and opens) or low.measures != high.measures or low.amount >= high.amount:
        return False
    is_moved = low.is_change and not low.is_share  # "It rose $2 to $12."
    return opens[1] == "between" or not (opens[1] or "and" in link[0] or is_moved or low.direction)


def _borrows_verb(text: str, last: Figure, figure: Figure) -> bool:
    """In "It lifted sales 5% and profit 9%", the verb is that of both."""
    between = text[last.token.end : figure.token.start]
    return figure.is_share and _HAS_NO_VERB.fullmatch(between) is not None


def _narrows(subject: Terms, last: Figure) -> bool:
    """After "gross profit margin of 40%", "gross profit of 8" is another thing."""
    return bool(subject & MEASURES) and subject != last.subject


def _is_figure(wording: Wording, token: Token) -> bool:
    """Tell a quantity from "page 4", "Office 365", "the fourth" and "three months ended"."""
    before = wording.before(token, 30)
    around = SPAN.finditer(wording.plain, max(token.start - 10, 0), token.end + 10)
    if any(span.start() <= token.start < span.end() for span in around):
        return False
    if re.match(r"(?i)first|second |third", token.written):
        return False
    if token.is_duration and _is_time_frame(wording, token):
        return False
    if token.unit or token.scale:
        return True
    if _IS_REFERENCE.search(before) or re.search(r"(?:th|st|nd|rd)$", token.written):
        return False
    if re.match(r"[ -](?:quarters|thirds|fifths)\b|:\d", wording.plain[token.end :]):
        return False
    return not (token.written.isdigit() and _AFTER_NAME.search(before) and before[-2] != ",")


def _is_time_frame(wording: Wording, token: Token) -> bool:
    """The years of "a 3-year average" say which figures are meant, and are not one of them."""
    is_framed = _BEFORE_TIME_FRAME.search(wording.before(token, 30))
    return bool(is_framed or _AFTER_TIME_FRAME.match(wording.plain, token.end))


def _blanked(text: str, tokens: Sequence[Token]) -> str:
    characters = list(text)
    for token in tokens:
        characters[token.start : token.end] = " " * (token.end - token.start)
    return re.sub(
        r"(?<=  )(?:cents?|bps?|pp)\b", lambda unit: " " * len(unit[0]), "".join(characters)
    )


def _spread_names(text: str, figures: Sequence[Figure]) -> None:
    """Deal out the names of "Spain and Italy made 50% and 27%, respectively"."""
    listed = _NAME_LIST.search(text) if "respectively" in text else None
    names = [*map(terms_of, re.split(r",? and |, ", listed[0]))] if listed else []
    if len(names) == len(figures) and all(names):
        every = frozenset[str]().union(*names)
        common = frozenset[str]().union(*(figure.subject for figure in figures)) - every
        for figure, name in zip(figures, names, strict=True):
            figure.subject, figure.context = common | name, figure.context - every
