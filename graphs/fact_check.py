"""Check a draft that cites nothing against the user's documents."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Any, Literal

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from ..knowledge import Claim, Entailment, Library
from ..nodes import BEGIN, FINISH, TeamGraph
from ..nodes.builder import Reviewer, validate_sources
from ..nodes.research import DraftReview, DraftState, Evidence, LimitedTeam
from ..state import TeamOutput, keeps_recipe

_EVIDENCE_TOKENS = 8_000


class FactCheckOutput(TeamOutput):
    """The result is the draft, in which `[n]` now cites the nth of `evidence`."""

    evidence: list[Evidence]
    claims: list[Claim]
    offsets: list[int]
    """Where in the draft each claim starts, in characters."""
    mode: Literal["checked"]


class FactCheckState(DraftState, FactCheckOutput):
    pass


@keeps_recipe
def fact_check(
    library: Library,
    *,
    reviewer: Reviewer | None = None,
    sources: Iterable[str | PathLike[str]] | None = None,
    where: Mapping[str, Any] | None = None,
    entailment: Entailment | None = None,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph[FactCheckOutput]:
    """Find the evidence for each claim of the task, which is a draft, and check the claim by it.

    When the run has a model, or there is a `reviewer`, it settles what code only suspects or cannot
    judge. `sources` and `where` limit the documents, and `entailment` checks paraphrases.
    """
    team = LimitedTeam("fact_check", FactCheckState, FactCheckOutput, name=name)
    review = DraftReview(team, library, reviewer, entailment)
    team.limit_documents(validate_sources(sources, [library]), where)

    def if_open(step: str) -> Callable[[FactCheckState], str]:
        return lambda state: step if state["open_claims"] else FINISH

    team.add_step("check", review.check)
    team.add_step("search", review.search)
    team.add_role("reviewer", review.review, review.reviewer, repeats=True)
    team.add_edge(BEGIN, "check")
    for before, after in (("check", "search"), ("search", "reviewer"), ("reviewer", "search")):
        team.add_route(before, if_open(after), [after, FINISH])

    team.expect([review.reviewer], 0, 8, "together", usual=4, reads=0, material=_EVIDENCE_TOKENS)
    start = {"evidence": [], "claims": [], "offsets": [], "mode": "checked"}
    start |= {"open_claims": [], "reviews": 0, "unreviewed": []}
    return team.build(review.conclude, start=start, checkpointer=checkpointer, store=store)
