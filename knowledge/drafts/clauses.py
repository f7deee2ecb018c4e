"""Divide a sentence into the clauses that its figures belong to."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..text.wording import Token
from .vocabulary import MEASURES, terms_of

HEDGE = (
    r"(?:(?:about|around|approximately|roughly|nearly|almost|some|over|under|just|only|an?"
    r"|more than|less than|a record|约|近|超过) ?|[~≈-] ?)*"
)
_FIGURE_NEXT = rf" ?{HEDGE}(?:US)?[$€£¥]?\d"
COMPARES = (
    r"\b(?:compare[ds](?: with| to)?|versus|vs|against|than in|relative to)\b"
    r"|相比|较|(?<![同环占])比(?![例重率])"
)
BREAK = re.compile(
    rf"[;:()—–、]|,(?!\d{{3}})(?! ?(?:19|20)\d\d\b)| - |{COMPARES}"
    r"|\b(?:and|but|or|while|whereas|because|which|whom|including|with|despite|driven|due|reflecting"
    r"|primarily|mainly|offset|as well as|after|although|(?:even )?though|once|when"
    r"|as(?= (?:the|its|their|it|they) )|on(?= [a-z]+ of \W?\d)"
    rf")\b|(?:\b(?:from|to)|[从由至到])(?={_FIGURE_NEXT})",
    re.IGNORECASE,
)
_STATEMENT_END = re.compile(r";|(?: [^ ,;:]+){4}(?::|, (?:and|but|while)\b)")


_TAIL = re.compile(r"and [^\W\d][a-zA-Z -]{1,30}(?:\W*$|(?=;))|\(\W?[a-zA-Z ]+\W?\)[a-z ]*(?=[,;])")


class Clause(NamedTuple):
    start: int  # The clauses without a figure before it count as part of it.
    own_start: int
    end: int


def statement_start(words: str, clause: Clause) -> int:
    """Leave out an earlier statement in the sentence, but not a label such as "Europe:"."""
    ends = _STATEMENT_END.finditer(words, clause.start, clause.own_start + len(", while"))
    start = max((found.end() for found in ends), default=clause.start)
    return start if terms_of(words[start : clause.end]) & MEASURES else clause.start


def in_clauses(text: str, tokens: Sequence[Token]) -> Iterator[tuple[Token, Clause]]:
    breaks = [
        found.start()
        for found in BREAK.finditer(text)
        if not any(token.start < found.start() < token.end for token in tokens)
    ]
    clause = Clause(0, 0, 0)
    for token in tokens:
        if token.start >= clause.end:
            own_start = max((at for at in breaks if at <= token.start), default=0)
            end = min((at for at in breaks if at >= token.end), default=len(text))
            # In "$5 million of cash and securities.", the last words are the figure's too.
            if tail := _TAIL.match(text, end):
                end = tail.end()
            clause = Clause(clause.end, own_start, end)
        yield token, clause
