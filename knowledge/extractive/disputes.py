"""Make an answer show both sides of each conflict between its sources."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..text.layout import find_sentences
from ..text.terms import index_terms
from ..verify.claims import MAX_CHARACTERS, check_claims
from .quoting import cited

_SAME_STATEMENT = 0.5


def with_both_sides(
    answer: str, conflicts: Sequence[Mapping[str, Any]], evidence: Sequence[Mapping[str, Any]]
) -> str:
    """The answer, and after it a quotation of each conflicting sentence that it leaves out."""
    claims = check_claims(answer, evidence) if conflicts else []
    quotations = [
        cited(sentence, number, evidence[number - 1])
        for conflict in conflicts
        for number, side in zip(conflict["cites"], conflict["sentences"], strict=True)
        if not any(number in claim["cites"] and _states(claim["claim"], side) for claim in claims)
        for sentence in find_sentences(side)
    ]
    added = "\n".join(dict.fromkeys(filter(None, quotations)))
    whole = f"{answer}\n\n{added}"
    return whole if added and len(whole) <= MAX_CHARACTERS else answer


def _states(claim: str, side: str) -> bool:
    """Whether a claim gives this sentence, and not some other one of the same passage."""
    terms = set(index_terms(side))
    if len(terms.intersection(index_terms(claim))) < _SAME_STATEMENT * len(terms):
        return False
    return all(c["verdict"] != "unsupported" for c in check_claims(f"{claim} [1]", [side]))
