"""Applies the reviewer's rulings to the checker's claims, and reports the faults as issues."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...knowledge import Claim
from ...knowledge.text.citations import format_citations
from ...state import Issue, issue


def with_rulings(claims: Sequence[Claim], rulings: Sequence[Claim]) -> list[Claim]:
    """A reviewer's ruling on a claim holds until the claim is changed.

    A later ruling replaces an earlier one, so pass the rejections last to make them stand.
    """
    ruled: dict[tuple[Any, ...], Claim] = {_identity(ruling): ruling for ruling in rulings}
    # A stored ruling may lack keys that a claim has, so it is laid over the claim.
    return [{**c, **ruled.get(_identity(c), c)} if is_for_reviewer(c) else c for c in claims]


def is_for_reviewer(claim: Claim) -> bool:
    """Check whether code left the claim undecided, as a paraphrase or as only suspected."""
    return claim["verdict"] == "unverified" or claim["suspected"]


def parse_rulings(
    verdict: dict[str, Any], is_approved: bool, claims: Sequence[Claim]
) -> Iterator[Claim]:
    """To approve a draft is to approve each open claim that the verdict does not reject."""
    for number, claim in enumerate(claims, 1):
        names = (number, str(number), claim["claim"])
        said = [judged for judged in verdict.get("claims", ()) if judged["claim"] in names]
        if not is_for_reviewer(claim):
            continue
        if against := next((judged for judged in said if not judged["supported"]), None):
            why = against.get("reason") or "The cited text does not say this."
            yield _ruling(claim, "unsupported", f"The reviewer found: {why}", None)
        elif (said or is_approved) and not claim["vouched_by"]:
            reason = f"The reviewer found that it follows from {format_citations(claim['cites'])}."
            yield _ruling(claim, "unverified", reason, "reviewer")


def claim_issues(claims: Sequence[Claim], author: str) -> list[Issue]:
    faults = [f"“{c['claim']}” {c['reason']}" for c in claims if c["verdict"] == "unsupported"]
    if not any(claim["cites"] for claim in claims) and not faults:
        faults = ["The draft has no sentence that cites the evidence."]
    return [issue("unsupported_claim", author, fault) for fault in faults]


def _ruling(claim: Claim, verdict: Any, reason: str, by: Any) -> Claim:
    return {**claim, "verdict": verdict, "reason": reason, "vouched_by": by, "suspected": False}


def _identity(claim: Claim) -> tuple[Any, ...]:
    return claim["claim"], *claim["cites"]
