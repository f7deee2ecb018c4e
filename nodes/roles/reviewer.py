"""The reviewer, what it is asked, and the verdicts that it can give."""

import re
from dataclasses import replace
from typing import Any

from ...models import Section, Shape
from ..agent import Agent
from ..builder import TEXT, Refusal
from ..members.decisions import is_yes
from .default_role import DefaultRole


def ask_for_score(threshold: float) -> Section:
    return Section.rule(
        "How to review",
        f"Score the draft from 1 to 10 for how well it does the task. The pass mark is "
        f"{threshold:g}: a draft with that score or more is used as it is, and nobody acts on your "
        f"comment. So if anything must change, score it under {threshold:g} and say what.",
    )


def default_critic() -> DefaultRole:
    def cannot(_: Any) -> Refusal:
        return Refusal("error", "The plan asks for a review, but there is no reviewer or model.")

    return DefaultRole(Agent("reviewer", "You review a team's result against its task."), cannot)


def parse_verdict(given: Any) -> dict[str, Any]:
    if isinstance(given, bool):
        given = {"approved": given}
    if not isinstance(given, dict):
        raise ValueError('A review is {"approved": true or false} or {"score": 1 to 10}.')
    if given and all(isinstance(verdict, dict) for verdict in given.values()):
        return _of_panel({name: parse_verdict(verdict) for name, verdict in given.items()})
    approved, score = given.get("approved"), given.get("score")
    if approved is None and score is None:
        raise ValueError("A review needs approved, or a score from 1 to 10.")
    if not isinstance(approved, bool | None):
        raise ValueError(f"approved must be true or false, not {approved!r}.")
    if score is not None and (type(score) not in (int, float) or not 1 <= score <= 10):
        raise ValueError(f"score must be a number from 1 to 10, not {score!r}.")
    return {"approved": approved, "score": score, "comment": str(given.get("comment") or "")}


def _of_panel(verdicts: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Merge the verdicts of reviewers who ran side by side. The harshest one decides."""
    return {
        "approved": all(verdict["approved"] is not False for verdict in verdicts.values()),
        "score": min(
            filter(None, (verdict["score"] for verdict in verdicts.values())), default=None
        ),
        "comment": "\n".join(f"{n}: {v['comment']}" for n, v in verdicts.items() if v["comment"]),
    }


def approves(verdict: dict[str, Any], threshold: float) -> bool:
    """Check that a verdict does not reject the draft, and that any score reaches `threshold`."""
    score = verdict["score"]
    return verdict["approved"] is not False and (score is None or score >= threshold)


def verdict_shape(threshold: float, *, scored: bool) -> Shape:
    """Return a verdict's shape. In a vote, verdicts on one side of the threshold agree."""
    score = {"score": {"type": "integer", "minimum": 1, "maximum": 10}}
    verdict = score if scored else {"approved": {"type": "boolean"}}
    # The comment comes first, so that a model has reasons before it has a verdict.
    shape = Shape.with_fields("review", parse_verdict, comment=TEXT, **verdict)
    hint = "Answer yes to approve, give a score from 1 to 10, or say what must change."
    return replace(shape, gist=lambda given: approves(given, threshold), hint=hint, typed=_typed)


def _typed(text: str) -> Any:
    # Any number is a score, so that one out of range is asked about and not taken as a comment.
    if scored := re.fullmatch(
        r"(-?\d{1,4}(?:\.\d+)?)(?: ?/ ?10)?(?:[:,.] +(.*))?", text, re.DOTALL
    ):
        return {"score": (float if "." in scored[1] else int)(scored[1]), "comment": scored[2]}
    return text if text.startswith("{") else {"approved": is_yes(text), "comment": text}
