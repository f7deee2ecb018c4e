"""Mend an answer's citations where a source bears the sentence out, so that no model need to."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from ..text.citations import CITATION, as_marks, with_plain_citations
from ..text.terms import CJK_CHARACTER
from .checker import Checker, Entailment
from .claims import checker_for
from .coverage import share_held
from .sources import SourceLike
from .statements import Statement

# Code chooses a source only on more overlap than it asks of one that the writer chose.
_LEAST_HELD = 0.6
_LEAST_HELD_WITH_FIGURES = 0.3
_MOST_TRIED = 4
_OPENING_MARKS = re.compile(
    r"^(?P<marks>(?:\[\d+\])+) ?(?P<rest>[^\W\d].*[.。])[ \r]*$", re.MULTILINE
)


def with_mended_citations(
    text: str,
    sources: Sequence[SourceLike],
    *,
    question: str | None = None,
    entailment: Entailment | None = None,
) -> str:
    """The text with each citation written as `[1]`, and missing or wrong ones put right.

    A weak model numbers its sentences, on past the last source. A number beyond that is made up,
    and stays for the reviser to see.
    """
    text = _with_citations_last(with_plain_citations(text))
    checker = checker_for(text, sources, question, entailment)
    parts: list[str] = []
    done = 0
    for statement in checker.statements:
        if cites := _better_citations(statement, checker):
            parts += [text[done : statement.sentence.start], _recited(statement, cites)]
            done = statement.sentence.end
    return "".join(parts) + text[done:]


def _with_citations_last(text: str) -> str:
    """A mark that opens a sentence's line would be read as that of the line before."""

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
    passing = (
        (cites, found)
        for cites in _candidates(statement, checker)
        if not (found := checker.examine(statement, cites)).findings
    )
    for cites, found in passing:
        cited = [checker.sources[number - 1] for number in cites]
        least = _LEAST_HELD_WITH_FIGURES if found.has_figures else _LEAST_HELD
        is_neighbours = not statement.cites and cites == statement.nearby
        if found.vouched_by or is_neighbours or share_held(statement.wording, cited) >= least:
            return cites
    return None


def _candidates(statement: Statement, checker: Checker) -> Iterator[list[int]]:
    """The closest sources alone, then with those that it cites, then in pairs."""
    claim = statement.wording
    keys = claim.content | {token.key for token in claim.numbers}
    by_overlap = sorted(
        checker.sources,
        key=lambda source: (-len(keys & source.vocabulary), source.number not in statement.nearby),
    )
    holding = [s.number for s in by_overlap if claim.phrase in s.phrase]
    closest = list(dict.fromkeys([*holding, *(s.number for s in by_overlap)]))[:_MOST_TRIED]
    yield from ([number] for number in closest if [number] != statement.cites)
    real = [number for number in statement.cites if number <= len(checker.sources)]
    if own := real or statement.nearby:
        yield from [own] if not statement.cites else ()
        yield from ([*own, number] for number in closest if number not in own)
    yield from map(sorted, combinations(closest, 2))


def _recited(statement: Statement, cites: list[int]) -> str:
    text, marks = statement.text, as_marks(cites)
    if statement.sentence.kind == "row":
        return f"{text.rstrip('| ')} {marks} |"
    is_chinese = CJK_CHARACTER.search(text[-3:]) is not None
    return f"{text}{'' if is_chinese else ' '}{marks}"
