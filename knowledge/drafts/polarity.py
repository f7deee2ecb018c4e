"""Find a reworded claim that says the opposite of the sentence that it rests on."""

import re
from collections.abc import Iterator

from ..verify.findings import excerpt
from .bearing import Bearing
from .doubts import Doubt
from .lines import Line
from .vocabulary import MEASURES, MOVEMENT, Terms, terms_of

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
_PLAIN_WAYS = ({"rise"}, {"fall"})
_MOVES = re.compile(MOVEMENT.pattern.replace("(?P<fall>", r"(?P<fall>\blost\b|"), re.IGNORECASE)
_IS_UNREAL = re.compile(rf"{_NOT}|\b(?:may|might|could|would|if|only)\b|[不没未]", re.IGNORECASE)
_IN_PASSING = re.compile(r"\b(?:growth|higher|lower|increases)\b", re.IGNORECASE)
_EXCEPTS = re.compile(r"\b(?:other than|except)\b")
_CLOSE, _NEARLY_AS_CLOSE = 0.5, 0.85
_MOST_OF_IT, _MOST_OF_A_THING, _FEWEST_TERMS = 0.5, 0.7, 2


def check_polarity(bearing: Bearing) -> Iterator[Doubt]:
    if not bearing.claim.figures and (line := _negated(bearing) or _moved_otherwise(bearing)):
        yield Doubt(f"{{0}} seems to say the opposite: {excerpt(line.text)}.", (line,))


def _negated(bearing: Bearing) -> Line | None:
    """Check whether every sentence that has most of the claim's words differs by a negation."""
    text, terms, dossier = bearing.claim.wording.plain, bearing.terms, bearing.dossier
    shares = {
        line: dossier.weight(terms & line.terms) / dossier.weight(terms)
        for _, line in bearing.closest
    }
    least = max(max(shares.values(), default=0) * _NEARLY_AS_CLOSE, _CLOSE)
    lines = [line for line, share in shares.items() if share >= least]

    def denies(one: str, other: str, shared: Terms) -> bool:
        denied = _denied(one) & shared
        is_main = dossier.weight(denied) >= _MOST_OF_IT * dossier.weight(shared)
        return len(denied) >= _FEWEST_TERMS and is_main and not _MAY_DENY.search(other)

    def is_opposite(line: Line) -> bool:
        said, shared = line.wording.plain, terms & line.terms
        return not line.is_row and (denies(text, said, shared) or denies(said, text, shared))

    return lines[0] if lines and all(map(is_opposite, lines)) else None


def _moved_otherwise(bearing: Bearing) -> Line | None:
    """Check whether all that the documents say of a thing has it go the other way."""
    dossier = bearing.dossier
    for way, about in _moves(_IN_PASSING.sub(" ", bearing.claim.wording.plain)):
        thing = frozenset(filter(dossier.has, about & bearing.terms))
        # A measure alone, as in "Sales fell", is checked by its figures.
        if len(thing) < _FEWEST_TERMS or thing <= MEASURES:
            continue
        least = _MOST_OF_A_THING * dossier.weight(thing)
        lines = (
            one for one in dossier.lines_with(thing) if dossier.weight(thing & one.terms) >= least
        )
        told = [
            (theirs, line)
            for line in lines
            for theirs, their_terms in _moves(line.text)
            if not (line.is_row or line.text.endswith(":"))
            and dossier.weight(thing & their_terms) >= least
        ]
        if told and all(theirs != way for theirs, _ in told):
            return told[0][1]
    return None


def _denied(text: str) -> Terms:
    parts = (found["denied"] or found["chinese"] or "" for found in _DENIES.finditer(text))
    return terms_of(" ".join(part for part in parts if not _EXCEPTS.search(part)))


def _moves(text: str) -> list[tuple[int, Terms]]:
    """Return which way each clause goes, if it has only one way, and what it is about."""
    clauses = [part for part in _CLAUSE_END.split(text) if not _IS_UNREAL.search(part)]
    ways = ({found.lastgroup for found in _MOVES.finditer(part)} for part in clauses)
    pairs = zip(ways, (terms_of(_MOVES.sub(" ", part)) for part in clauses), strict=True)
    return [(1 if "rise" in way else -1, about) for way, about in pairs if way in _PLAIN_WAYS]
