"""Correct an answer's citations where a source supports the sentence, which saves a revision."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from ..text.citations import CITATION, format_citations, with_plain_citations
from ..text.terms import CJK_CHARACTER
from .checker import Checker, Entailment
from .claims import make_checker
from .sources.source import SourceLike
from .statements import Statement
from .wording.overlap import word_overlap

# A source that code picks needs more word overlap than a source that the writer cited.
_MIN_OVERLAP = 0.6
_MIN_OVERLAP_WITH_FIGURES = 0.3
_MOST_TRIED = 4
_OPENING_MARKS = re.compile(r"(?m)^(?P<marks>(?:\[\d+\])+) ?(?P<rest>[^\W\d].*[.。])[ \r]*$")


def repair_citations(
    text: str,
    sources: Sequence[SourceLike],
    *,
    question: str | None = None,
    entailment: Entailment | None = None,
) -> str:
    """Rewrite each citation as `[1]`, and correct the missing or wrong ones.

    A weak model may number its sentences instead of its sources, and such numbers are corrected
    too. A number too high even for that is invented, and is left for the reviser to see.
    """
    text = _with_citations_last(with_plain_citations(text))
    checker = make_checker(text, sources, question, entailment)
    parts: list[str] = []
    done = 0
    for statement in checker.statements:
        if cites := _better_citations(statement, checker):
            parts += [text[done : statement.sentence.start], _with_citations(statement, cites)]
            done = statement.sentence.end
    return "".join(parts) + text[done:]


def _with_citations_last(text: str) -> str:
    """Move a mark from the start of a line to its end, or it would cite the line before."""

    def moved(found: re.Match[str]) -> str:
        if not CITATION.search(found["rest"]):
            return f"{found['rest']} {found['marks']}"
        return found[0] if found.start() else found["rest"]

    return _OPENING_MARKS.sub(moved, text)


def _better_citations(statement: Statement, checker: Checker) -> list[int] | None:
    judgement = checker.judge(statement)
    last = len(checker.sources) + len(checker.statements) - 1
    is_invented = any(not 0 < number <= last for number in statement.cites)
    if not (judgement and judgement.findings) or is_invented:
        return None
    # A mark would break a line of code, and a heading needs none.
    if statement.sentence.kind in ("code", "heading", "table header"):
        return None
    for cites in _candidates(statement, checker):
        if (found := checker.examine(statement, cites)).findings:
            continue
        cited = [checker.sources[number - 1] for number in cites]
        has_figures = found.figures.stated or found.figures.computed
        least = _MIN_OVERLAP_WITH_FIGURES if has_figures else _MIN_OVERLAP
        is_neighbours = not statement.cites and cites == statement.nearby
        if found.vouched_by or is_neighbours or word_overlap(statement.wording, cited) >= least:
            return cites
    return None


def _candidates(statement: Statement, checker: Checker) -> Iterator[list[int]]:
    """Yield citations to try: the closest sources alone, with the current ones, then in pairs."""
    claim = statement.wording
    keys = claim.content | {token.key for token in claim.numbers}
    shared = {source: len(keys & source.whole.vocabulary) for source in checker.sources}
    by_overlap = sorted(shared, key=lambda s: (-shared[s], s.number not in statement.nearby))
    quoted = [s.number for s in by_overlap if claim.phrase in s.whole.phrase]
    closest = list(dict.fromkeys([*quoted, *(s.number for s in by_overlap)]))[:_MOST_TRIED]
    yield from ([number] for number in closest if [number] != statement.cites)
    real = [number for number in statement.cites if number <= len(checker.sources)]
    if own := real or statement.nearby:
        yield from [own] if not statement.cites else ()
        yield from ([*own, number] for number in closest if number not in own)
    yield from map(sorted, combinations(closest, 2))


def _with_citations(statement: Statement, cites: list[int]) -> str:
    text, marks = statement.text, format_citations(cites)
    if statement.sentence.kind == "row":
        return f"{text.rstrip('| ')} {marks} |"
    is_chinese = CJK_CHARACTER.search(text[-3:]) is not None
    return f"{text}{'' if is_chinese else ' '}{marks}"
