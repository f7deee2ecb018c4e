"""The claim checks, as objections that no reviewer can overrule."""

from collections.abc import Sequence
from typing import Any

from ..knowledge import check_claims
from ..state import Issue, issue
from .retriever import Evidence


def objections_to(draft: str, author: str, evidence: Sequence[Evidence]) -> list[Issue]:
    claims: Sequence[Any] = check_claims(draft, evidence)
    faults = [f"“{c['claim']}” {c['reason']}" for c in claims if c["verdict"] == "unsupported"]
    if not any(claim["cites"] for claim in claims) and not faults:
        faults = ["The draft has no sentence that cites the evidence."]
    return [issue("unsupported_claim", author, fault) for fault in faults]
