"""Find a reworded claim that says the opposite of the sentence that it rests on."""

import re
from collections.abc import Iterator
from itertools import product

from ..verify.findings import excerpt
from .bearing import Bearing
from .doubts import Doubt
from .lines import Line
from .vocabulary import MOVEMENT, Terms, terms_of

_NOT = r"\b(?:not(?! only| just| limited| yet)|no(?! (?:more|less|later|fewer))|never|cannot)\b|n't"
_DENIES = re.compile(
    rf"(?:{_NOT}|\b(?:terminat(?:ed|ion of)|abandon(?:ed|ment of)|called off)\b)"
    r"(?P<denied>(?:(?! (?:that|which|but|if|unless|because|so) )[^,;:.()])*)"
    r"|(?:不再?(?![仅但少断同久过到足])|没有|并?未(?!来)|无法)(?P<chinese>[^，。；,;]*)",
    re.IGNORECASE,
)
# These may stand for a negation: "lacks" for "does not have".
_MAY_DENY = re.compile(
    rf"{_NOT}|\b(?:without|none|nor|neither|only|lacks?|fail\w*|unable|rather than|instead|avoid\w*"
    r"|exclud\w+|except|stop\w*|ceas\w+|end(?:s|ed)|los[et]|ban\w*|prohibit\w*|few|little|free"
    r"|terminat\w+|abandon\w*|cancel\w*|called off|scrapped|walked away|fell through|dropped"
    r"|un\w{4,}(?:ed|able|ly))\b|[不没未无非免停禁拒]",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;:，；]| and (?=\w+ed\b)| but | while ")
_PLAIN_WAYS = (["rise"], ["fall"])
_EXCEPTS = re.compile(r"\b(?:other than|except)\b")
_CLOSE, _NEARLY_AS_CLOSE = 0.5, 0.85
_MOST_OF_IT, _FEWEST_TERMS = 0.5, 2


def check_polarity(bearing: Bearing) -> Iterator[Doubt]:
    """Doubt a claim if every sentence that has most of its words goes the other way."""
    claim, terms, dossier = bearing.claim, bearing.terms, bearing.dossier
    closest = [line for _, line in bearing.closest]
    shares = {line: dossier.weight(terms & line.terms) / dossier.weight(terms) for line in closest}
    least = max(max(shares.values(), default=0) * _NEARLY_AS_CLOSE, _CLOSE)
    lines = [line for line in closest if shares[line] >= least]
    if claim.figures or not lines or any(line.is_row for line in lines):
        return
    text = claim.wording.plain

    def denies(one: str, other: str, theirs: Terms) -> bool:
        denied = _denied(one) & terms & theirs
        is_main = dossier.weight(denied) >= _MOST_OF_IT * dossier.weight(terms & theirs)
        return len(denied) >= _FEWEST_TERMS and is_main and not _MAY_DENY.search(other)

    def is_opposite(line: Line) -> bool:
        said = line.wording.plain
        ways = {
            ours * theirs
            for (ours, about), (theirs, their_terms) in product(_moves(text), _moves(said))
            if len(shared := about & their_terms) >= _FEWEST_TERMS and len(shared) > len(about) / 2
        }
        is_reversed = ways == {-1}
        return is_reversed or denies(text, said, line.terms) or denies(said, text, line.terms)

    if all(map(is_opposite, lines)):
        yield Doubt(f"{{0}} seems to say the opposite: {excerpt(lines[0].text)}.", (lines[0],))


def _denied(text: str) -> Terms:
    parts = (found["denied"] or found["chinese"] or "" for found in _DENIES.finditer(text))
    return terms_of(" ".join(part for part in parts if not _EXCEPTS.search(part)))


def _moves(text: str) -> list[tuple[int, Terms]]:
    """Return which way each clause with one movement goes, and what it is about."""
    clauses = [part for part in _CLAUSE_END.split(text) if not _DENIES.search(part)]
    ways = ([found.lastgroup for found in MOVEMENT.finditer(part)] for part in clauses)
    pairs = zip(ways, map(terms_of, clauses), strict=True)
    return [(1 if way == ["rise"] else -1, about) for way, about in pairs if way in _PLAIN_WAYS]
