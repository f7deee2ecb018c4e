"""Make an answer show both sides of each conflict between its sources."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..text.layout import find_sentences
from ..text.terms import index_terms
from ..verify.claims import MAX_CHARACTERS, check_claims
from .quoting import quote_with_citation
from .relevance import Evidence

_SAME_STATEMENT = 0.5


def append_conflicting_quotes(
    answer: str, conflicts: Sequence[Mapping[str, Any]], evidence: Evidence
) -> str:
    """Append a quotation of each conflicting sentence that the answer leaves out."""
    claims = check_claims(answer, evidence) if conflicts else []
    quotations = [
        quote_with_citation(sentence, number, evidence[number - 1])
        for conflict in conflicts
        for number, side in zip(conflict["cites"], conflict["sentences"], strict=True)
        if not any(number in c["cites"] and _restates(c["claim"], side) for c in claims)
        for sentence in find_sentences(side)
    ]
    added = "\n".join(dict.fromkeys(filter(None, quotations)))
    whole = f"{answer}\n\n{added}"
    return whole if added and len(whole) <= MAX_CHARACTERS else answer


def _restates(claim: str, side: str) -> bool:
    """Return whether a claim restates this sentence, and not another of the same passage."""
    terms = set(index_terms(side))
    if len(terms.intersection(index_terms(claim))) < _SAME_STATEMENT * len(terms):
        return False
    return all(c["verdict"] != "unsupported" for c in check_claims(f"{claim} [1]", [side]))
