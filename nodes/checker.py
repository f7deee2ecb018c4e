"""The claim checks, as objections that no reviewer can overrule."""

from collections.abc import Sequence
from typing import Any

from ..knowledge import check_claims
from ..state import Issue, issue
from .retriever import Evidence

Claim = dict[str, Any]


def claims_in(
    draft: str, evidence: Sequence[Evidence], rejected: Sequence[Claim] = ()
) -> list[Claim]:
    """The checked claims. One that a reviewer has `rejected` stays so until it is changed."""
    overruled = {(claim["claim"], *claim["cites"]): claim for claim in rejected}
    claims = check_claims(draft, evidence)
    return [overruled.get((claim["claim"], *claim["cites"]), claim) for claim in claims]


def objections_to(claims: Sequence[Claim], author: str) -> list[Issue]:
    faults = [f"“{c['claim']}” {c['reason']}" for c in claims if c["verdict"] == "unsupported"]
    if not any(claim["cites"] for claim in claims) and not faults:
        faults = ["The draft has no sentence that cites the evidence."]
    return [issue("unsupported_claim", author, fault) for fault in faults]
