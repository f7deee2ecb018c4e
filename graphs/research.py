"""A cited, checked answer from the user's own documents."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer, Send

from ..knowledge import Claim, Entailment, Library
from ..nodes import BEGIN, FINISH, Scope, TeamGraph
from ..nodes.builder import Reviewer, Role, validate_sources
from ..nodes.research import (
    ASK_FOR_FAITHFULNESS,
    MAX_EVIDENCE,
    REMINDER,
    RULES,
    CitedReview,
    CitedState,
    Evidence,
    LimitedTeam,
    Retrievers,
    SearchLoop,
    as_draft,
    default_planner,
    default_reviewer,
    default_reviser,
    default_writer,
    enrol_retriever,
    list_retrievers,
    what_is_missing,
)
from ..nodes.roles import Reviews
from ..state import TeamOutput, keeps_recipe

_CHARACTERS_A_TOKEN = 2.7  # Tables of figures take more tokens than prose does.


class ResearchOutput(TeamOutput):
    """`[n]` in the result cites the nth of `evidence`, and `claims` checks each sentence."""

    plan: list[str]
    evidence: list[Evidence]
    claims: list[Claim]
    reviews: Reviews
    mode: Literal["extractive", "generated"]


class ResearchState(CitedState, ResearchOutput):
    pass


@keeps_recipe
def research(
    library: Retrievers | None,
    *,
    planner: Role[str, Sequence[str] | Mapping[str, Any]] | None = None,
    retriever: Retrievers | None = None,
    writer: Role[str, str] | None = None,
    reviewer: Reviewer | None = None,
    reviser: Role[str, str] | None = None,
    sources: Iterable[str | PathLike[str]] | None = None,
    where: Mapping[str, Any] | None = None,
    instructions: str | None = None,
    entailment: Entailment | None = None,
    max_evidence: int = MAX_EVIDENCE,
    max_hops: int = 2,
    max_rounds: int = 2,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph[ResearchOutput]:
    """Answer a question from a `Library`, a retriever or a list of those, citing every sentence.

    Each role has a default: an agent when the run has a model, and otherwise code that quotes
    the documents. A writer of your own also revises, unless you give a reviser. `sources` and
    `where` limit every role to some documents, and `instructions` set language and style.
    `max_evidence` caps the evidence in characters, and `max_hops` the follow-up searches.
    `entailment`, such as `LocalEntailment()`, checks what a paraphrase means.
    """
    if not isinstance(instructions, str | None):
        raise TypeError(f"instructions must be text, not {type(instructions).__name__}.")
    team = LimitedTeam("research", ResearchState, ResearchOutput, name=name)
    given, searched = list_retrievers(library or retriever), list_retrievers(retriever or library)
    corpus = next((one for one in given if isinstance(one, Library)), None)
    team.libraries = [one for one in searched if isinstance(one, Library)]
    team.instructions = instructions or ""
    team.limit_documents(validate_sources(sources, team.libraries), where)

    plans_itself, writes_itself = planner is None, writer is None
    reviser = reviser or writer or default_reviser(corpus)
    planner = team.enrol_role(planner or default_planner())
    retrievers = [enrol_retriever(team, one) for one in searched]
    writer = team.enrol_role(writer or default_writer(corpus))
    reviewer = team.enrol_role(reviewer or default_reviewer())
    reviser = team.enrol_role(reviser)
    search = SearchLoop(planner, retrievers, max_hops, max_evidence, plans_itself)
    loop = CitedReview(
        reviewer,
        reviser,
        max_rounds,
        ask=ASK_FOR_FAITHFULNESS,
        rules=(RULES,),
        closing=(REMINDER,),
        as_draft=as_draft,
        search_loop=search,
        instructions=team.instructions,
        libraries=team.libraries,
        entailment=entailment,
    )

    async def plan(state: ResearchState, scope: Scope) -> dict[str, Any]:
        mode = "extractive" if writes_itself and not scope.settings.model else "generated"
        return await search.plan(state, scope) | {"mode": mode}

    async def write(state: ResearchState, scope: Scope) -> dict[str, Any]:
        known: Any = {"conflicts": await loop.conflicts(state, scope), "stopped": None}
        update = loop.first_draft(await scope.ask(writer, loop.for_writer(state | known, scope)))
        return known | {"missing": what_is_missing(update.get("stopped", []))} | update

    def each_search(state: ResearchState) -> list[Send]:
        return [Send(searchers[one["retriever"]], one) for one in state["pending"] or ()]

    def after_plan(state: ResearchState) -> list[Send] | str:
        if state["pending"] or search.wants_an_outline(state):
            return each_search(state) or "planner"
        return to_writer(state)

    def to_writer(state: ResearchState) -> str:
        return "writer" if state["evidence"] and state.get("missing") is None else FINISH

    def after_rank(state: ResearchState) -> list[Send] | str:
        if state["draft"]:
            return "reviser"
        return (
            "planner"
            if search.wants_another_plan(state)
            else each_search(state) or to_writer(state)
        )

    def after_writer(state: ResearchState) -> str:
        if state["missing"] is not None and search.may_plan_again(state):
            return "planner"
        return "check" if loop.after_draft(state) == "review" else FINISH

    def after_review(state: ResearchState) -> list[Send] | str:
        if loop.after_review(state) == "finish":
            return FINISH
        return each_search(state) or "reviser"

    team.add_role("planner", plan, planner)
    searchers = [team.add_role("retriever", search.retrieve_with(r), r) for r in retrievers]
    team.add_step("rank", search.rank)
    team.add_role("writer", write, writer)
    team.add_step("check", loop.check)
    team.add_role("reviewer", loop.review, reviewer)
    team.add_role("reviser", loop.revise, reviser)

    team.add_edge(BEGIN, "planner")
    team.add_route("planner", after_plan, ["planner", *searchers, "writer", FINISH])
    for node in searchers:
        team.add_edge(node, "rank")
    team.add_route("rank", after_rank, ["planner", *searchers, "writer", "reviser", FINISH])
    team.add_route("writer", after_writer, ["planner", "check", FINISH])
    team.add_edge("check", "reviewer")
    team.add_route("reviewer", after_review, [*searchers, "reviser", FINISH])
    team.add_route("reviser", loop.after_draft, {"review": "check", "finish": FINISH})

    evidence: Any = {"reads": 2, "material": round(max_evidence / _CHARACTERS_A_TOKEN)}
    team.expect([planner], 1, 1 + max_hops, usual=1.1, **evidence)
    team.expect(retrievers, 1, search.most_searches(max_rounds), "together", reads=0)
    team.expect([writer], 0, 1 + max_hops, usual=1, **evidence)
    team.expect([reviewer], 0, max_rounds + 1, usual=1.2, **evidence)
    team.expect([reviser], 0, max_rounds, usual=0.2, **evidence)
    start = {"plan": [], "evidence": [], "claims": []}
    return team.build(
        loop.conclude, start=start, amend=loop.amended, checkpointer=checkpointer, store=store
    )
