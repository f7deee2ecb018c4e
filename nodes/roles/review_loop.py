"""The review loop's nodes and its stop rule, which every pattern that reviews shares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NotRequired

from typing_extensions import TypedDict

from ...models import Section
from ...state import APPEND_ONLY, Issue, Outcome, TeamState, as_text, has_code, issue
from ..builder import Brief, Member, Scope, require_int, require_number
from .reviewer import approves, ask_for_score, verdict_shape

_DRAFT = "Draft"
ASK_FOR_REVISION = Section.rule(
    "How to revise",
    "Mend each thing that the review names, and keep the rest of the draft as it is. "
    "Reply with the whole revised draft and nothing else.",
)


class Review(TypedDict):
    """A draft and what was said of it. Round 0 is the first draft."""

    round: int
    draft: Any
    approved: bool
    score: float | None
    comment: str
    issues: list[Issue]
    """What code found wrong with the draft, and what its writer left open."""
    search: NotRequired[list[str]]
    """In `research`, these are the reviewer's queries for evidence that is missing."""


Reviews = Annotated[list[Review], APPEND_ONLY]


class ReviewState(TeamState):
    draft: Outcome | None
    """The latest usable draft."""
    objections: list[Issue] | None
    """What code found wrong with that draft. No reviewer can overrule these."""
    reviews: Reviews
    stopped: list[Issue] | None
    """Why the loop cannot go on."""


def verdict_brief(brief: Brief, threshold: float, ask: Section | None = None) -> Brief:
    """Turn a brief that shows a draft into one that asks a reviewer of any kind for a verdict.

    The result has `approved`, `score` and `comment`. Either of the first two can be `None`.
    """
    shape = verdict_shape(threshold, scored=ask is None)
    return brief.plus(
        ask or ask_for_score(threshold), input=brief.input, shape=shape, role="review"
    )


def revision_brief(brief: Brief, draft: Any, review: Mapping[str, Any]) -> Brief:
    """Add a draft and its review to a brief, and ask for the whole draft revised."""
    score = "" if review["score"] is None else f"Score: {review['score']} out of 10.\n"
    said = Section.of("Review", f"{score}{review['comment']}".strip() or "Not approved.")
    shown = Section.of(_DRAFT, draft)
    is_its_own_word = shown.parts[0].lstrip("*# ").casefold().startswith(_DRAFT.casefold())
    label = None if is_its_own_word else _DRAFT
    return brief.plus(shown, said, ASK_FOR_REVISION, draft=draft, review=review, label=label)


def may_revise(revisions: int, max_rounds: int) -> bool:
    """The stop rule: `max_rounds` counts revisions, and each of them is reviewed."""
    return revisions < max_rounds


def at_round_cap(reviewer: Member, max_rounds: int) -> Issue:
    return issue(
        "round_cap", reviewer.name, f"No draft was approved within max_rounds={max_rounds}."
    )


def with_comment(found: Issue, comment: str) -> Issue:
    said = f"The reviewer's last comment: {comment}"
    return {**found, "message": f"{found['message']} {said}"} if comment else found


def _task_alone(state: Any, scope: Scope) -> Brief:
    return scope.brief.cached()


@dataclass
class ReviewLoop:
    reviewer: Member
    reviser: Member
    max_rounds: int
    threshold: float = 7
    ask: Section | None = None
    """What the reviewer is asked to approve. By default it is asked for a score."""
    rules: tuple[Section, ...] = ()
    """What the writer was told, which the reviser is told too."""
    closing: tuple[Section, ...] = ()
    """What the reviser reads last."""
    material: Callable[[Any, Scope], Brief] = field(default=_task_alone)
    """Returns the brief with what drafts are made from, such as the evidence."""
    as_draft: Callable[[Outcome], Outcome] = field(default=lambda outcome: outcome)
    revises_from_material: bool = False
    """Whether a reviser that is a function gets the material's input again, in place of text."""

    def __post_init__(self) -> None:
        require_int("max_rounds", self.max_rounds, least=0)
        require_number("threshold", self.threshold, 1, 10)

    def first_draft(self, outcome: Outcome) -> dict[str, Any]:
        draft = self.as_draft(outcome)
        return {"stopped": draft["issues"]} if draft["result"] is None else {"draft": draft}

    async def review(self, state: ReviewState, scope: Scope) -> dict[str, Any]:
        return self.record(state, await scope.ask(self.reviewer, self.for_review(state, scope)))

    def for_review(self, state: ReviewState, scope: Scope, *rules: Section) -> Brief:
        """What is the same in each round comes before the draft, so that it can be cached."""
        draft = _latest(state)["result"]
        shown = [Section.of("Draft", draft)]
        if objections := _objections(state):
            shown.append(Section("Faults already found", tuple(objections)))
        ask = self.ask or ask_for_score(self.threshold)
        brief = self._about_draft(state, scope).plus(ask, *rules, *shown, input=draft)
        return verdict_brief(brief, self.threshold, self.ask)

    def record(self, state: ReviewState, outcome: Outcome) -> dict[str, Any]:
        draft, objections, verdict = _latest(state), _objections(state), outcome["result"]
        if verdict is None:
            if not objections or has_code(outcome["issues"], "budget"):
                return {"stopped": outcome["issues"]}
            verdict = {"approved": False, "score": None, "comment": ""}
        approved = approves(verdict, self.threshold)
        # Praise for a draft that code turns down would only mislead its reviser and its reader.
        comment = "" if approved and objections else verdict["comment"]
        review: Review = {
            "round": len(state["reviews"]),
            "draft": draft["result"],
            "approved": approved and not objections,
            "score": verdict["score"],
            "comment": "\n".join(filter(None, [*objections, comment])),
            "issues": _open_issues(state) + (outcome["issues"] if approved else []),
        }
        return {"reviews": [review]}

    async def revise(self, state: ReviewState, scope: Scope) -> dict[str, Any]:
        return await self.revise_from(state["reviews"][-1], state, scope)

    async def revise_from(
        self, review: Review, state: ReviewState, scope: Scope, *notes: Section
    ) -> dict[str, Any]:
        material = self._about_draft(state, scope)
        brief = revision_brief(material.plus(*self.rules), review["draft"], review)
        brief = brief.plus(*notes, *self.closing, shape=None if self.rules else scope.shape)
        if self.revises_from_material:
            brief = brief.plus(input=material.input)
        revised = self.as_draft(await scope.ask(self.reviser, brief))
        if revised["result"] is None:
            return {"stopped": revised["issues"]}
        if any(
            self.is_same(state, revised["result"], seen) for seen in (review, state["reviews"][-1])
        ):
            message = "The revision changed nothing, so the loop stopped early."
            return {"stopped": [issue("round_cap", self.reviser.name, message)]}
        return {"draft": revised}

    def is_same(self, state: Any, draft: Any, review: Review) -> bool:
        return as_text(draft).split() == as_text(review["draft"]).split()

    def merit(self, state: Any, review: Review) -> tuple[float, ...]:
        """The best draft has the fewest faults, then the highest score, then the latest round."""
        return -len(review["issues"]), review["score"] or 0, review["round"]

    def after_draft(self, state: Any) -> Literal["review", "finish"]:
        return "finish" if state["stopped"] else "review"

    def after_review(self, state: Any) -> Literal["revise", "finish"]:
        if state["stopped"] or state["reviews"][-1]["approved"]:
            return "finish"
        return "revise" if may_revise(len(state["reviews"]) - 1, self.max_rounds) else "finish"

    def conclude(self, state: ReviewState) -> dict[str, Any]:
        """Return the approved draft, or else the best one together with its open issues."""
        stopped = state["stopped"] or []
        if state["draft"] is None:
            return {"result": None, "issues": stopped}
        reviews = list(state["reviews"])
        if reviews and reviews[-1]["approved"]:
            return {"result": reviews[-1]["draft"], "issues": reviews[-1]["issues"]}
        if not reviews or reviews[-1]["draft"] != state["draft"]["result"]:
            reviews.append(_unreviewed(state))
        best = max(reviews, key=lambda review: self.merit(state, review))
        *before, last = stopped or [at_round_cap(self.reviewer, self.max_rounds)]
        issues = [*best["issues"], *before, with_comment(last, _reviewers_words(best))]
        return {"result": best["draft"], "issues": issues}

    def _about_draft(self, state: ReviewState, scope: Scope) -> Brief:
        draft = _latest(state)
        review = state["reviews"][-1] if state["reviews"] else None
        material = self.material(state, scope)
        results = {**material.results, draft["member"]: draft["result"]}
        return material.plus(draft=draft["result"], review=review, results=results)


def _latest(state: ReviewState) -> Outcome:
    assert state["draft"] is not None
    return state["draft"]


def _objections(state: ReviewState) -> list[str]:
    return [found["message"] for found in state["objections"] or ()]


def _open_issues(state: ReviewState) -> list[Issue]:
    return [*(state["objections"] or ()), *_latest(state)["issues"]]


def _unreviewed(state: ReviewState) -> Review:
    return {
        "round": len(state["reviews"]),
        "draft": _latest(state)["result"],
        "approved": False,
        "score": None,
        "comment": "",
        "issues": _open_issues(state),
    }


def _reviewers_words(review: Review) -> str:
    """Return the comment without the objections, which are reported as issues of their own."""
    comment = review["comment"]
    for found in review["issues"]:
        comment = comment.replace(found["message"], "")
    return comment.strip()
