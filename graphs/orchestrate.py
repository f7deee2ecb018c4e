"""A planner splits the task among workers, and their results are combined."""

from typing import Annotated, Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from ..models import Fault, Section
from ..nodes import BEGIN, FINISH, Agent, Brief, Scope, Team, TeamGraph
from ..nodes.builder import MemberLike, Reviewer, decide, require_int
from ..nodes.patterns.planning import (
    Attempt,
    Plan,
    ask_and_correct,
    default_orchestrator,
    execute_plan,
    how_to_plan,
    plan_shape,
    result_in,
)
from ..nodes.roles import (
    ReviewLoop,
    Reviews,
    ReviewState,
    combiner_brief,
    default_combiner,
    default_critic,
)
from ..state import (
    APPEND_ONLY,
    Issue,
    Outcomes,
    TeamOutput,
    has_code,
    issue,
    issues_of,
    keeps_recipe,
)


class OrchestrateOutput(TeamOutput):
    """`plan` is the last plan, and `results` has each step's result, by id."""

    plan: Plan | None
    results: dict[str, Any]
    reviews: Reviews


class OrchestrateState(ReviewState, OrchestrateOutput):
    plannings: Outcomes
    attempts: Annotated[list[Attempt], APPEND_ONLY]
    rejection: str | None


@keeps_recipe
def orchestrate(
    *workers: MemberLike,
    planner: MemberLike | None = None,
    combine: MemberLike | None = None,
    reviewer: Reviewer | None = None,
    fallback_plan: Any = None,
    approve_plan: bool = False,
    max_steps: int = 20,
    max_replans: int = 1,
    max_rounds: int = 2,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph[OrchestrateOutput]:
    """Plan, run each step as soon as it can start, replan around failures, and combine.

    With no workers, agents are made from roles that the plan describes. The result is reviewed
    if the plan asks for that, or if there is a `reviewer` and the plan does not say. With
    `approve_plan`, a person approves, edits or rejects each plan before it is carried out.
    """
    team = Team("orchestrate", OrchestrateState, OrchestrateOutput, name=name)
    require_int("max_steps", max_steps, least=1)
    require_int("max_replans", max_replans, least=0)
    # This stands in for workers that a plan will describe, so that a missing model shows early.
    enrolled = team.enrol(*workers or [Agent("worker", "")])
    members = {member.name: member for member in enrolled} if workers else {}
    reviews_by_default = reviewer is not None
    planner = team.enrol_role(planner) if planner else team.enrol_default(default_orchestrator())
    combiner = team.enrol_role(combine) if combine else team.enrol_default(default_combiner())
    reviewer = team.enrol_role(reviewer) if reviewer else team.enrol_default(default_critic())
    loop = ReviewLoop(reviewer, combiner, max_rounds, material=_results, revises_from_material=True)
    try:
        spare_plan = fallback_plan and plan_shape([*members], max_steps).read(fallback_plan)
    except Fault as fault:
        raise ValueError(f"fallback_plan cannot be used. {fault}") from None

    async def plan(state: OrchestrateState, scope: Scope) -> dict[str, Any]:
        done = state["results"]
        sections = [Section.of(f"Step {id} is done", result) for id, result in done.items()]
        if failures := _failures(state):
            sections.append(Section("Plan the rest around these failures", tuple(failures)))
        if state["rejection"]:
            sections.append(Section.of("A person rejected this plan", state["plan"]))
            sections.append(Section.of("Their reason", state["rejection"]))
        brief = scope.brief.plus(*sections, *how_to_plan([*members.values()], max_steps))
        brief = brief.plus(shape=plan_shape([*members], max_steps, done))
        outcome = await ask_and_correct(planner, brief, scope)
        return {"plannings": [outcome], "plan": outcome["result"] or state["plan"] or spare_plan}

    async def approve(state: OrchestrateState, scope: Scope) -> dict[str, Any]:
        shape = plan_shape([*members], max_steps, state["results"])
        decision = await decide("plan", "Carry out this plan?", state["plan"], shape.read, scope)
        if decision["decision"] == "reject":
            return {"rejection": decision["comment"]}
        return {"plan": decision["value"], "rejection": None}

    def after_approval(state: OrchestrateState) -> str:
        if state["rejection"] is None:
            return "work"
        return "plan" if state["rejection"] and len(state["plannings"]) <= max_replans else FINISH

    async def work(state: Any, scope: Scope) -> dict[str, Any]:
        attempts = await execute_plan(state["plan"], members, _finished(state["attempts"]), scope)
        finished = _finished([*state["attempts"], *attempts])
        return {"attempts": attempts, "results": {id: result_in(a) for id, a in finished.items()}}

    async def combine_them(state: OrchestrateState, scope: Scope) -> dict[str, Any]:
        brief = _results(state, scope)
        brief = brief.plus(shape=scope.shape) if wants_review(state) else scope.for_result(brief)
        return loop.first_draft(await scope.ask(combiner, brief))

    def after_plan(state: OrchestrateState) -> str:
        if state["plan"] and (state["plannings"][-1]["result"] or not state["attempts"]):
            return first_to_work
        return "combine" if state["results"] else FINISH

    def after_work(state: OrchestrateState) -> str:
        may_replan = len(state["plannings"]) <= max_replans
        if _failures(state) and may_replan and not has_code(_open_issues(state), "budget"):
            return "plan"
        return "combine" if state["results"] else FINISH

    def wants_review(state: Any) -> bool:
        asked = state["plan"]["review"]
        return reviews_by_default if asked is None else asked

    def after_combining(state: OrchestrateState) -> str:
        return loop.after_draft(state) if wants_review(state) else "finish"

    def conclude(state: OrchestrateState) -> dict[str, Any]:
        draft, issues = state["draft"], _open_issues(state)
        if draft is None:
            return {"result": state["results"] or None, "issues": issues + (state["stopped"] or [])}
        ending = loop.conclude(state) if state["reviews"] or state["stopped"] else draft
        return {"result": ending["result"], "issues": issues + ending["issues"]}

    team.add_role("plan", plan, planner, repeats=True)
    team.add_step("work", work)
    first_to_work = team.add_step("approve", approve) if approve_plan else "work"
    team.add_role("combine", combine_them, combiner)
    team.add_role("review", loop.review, reviewer)
    team.add_role("revise", loop.revise, combiner)
    for member in members.values():
        team.add_drawn(member, inside="work")

    team.add_edge(BEGIN, "plan")
    if approve_plan:
        team.add_route("approve", after_approval, ["work", "plan", FINISH])
    team.add_route("plan", after_plan, [first_to_work, "combine", FINISH])
    team.add_route("work", after_work, ["plan", "combine", FINISH])
    team.add_route("combine", after_combining, ["review", FINISH])
    team.add_route("review", loop.after_review, ["revise", FINISH])
    team.add_route("revise", loop.after_draft, ["review", FINISH])

    team.expect([planner], 1, 1)
    team.expect(enrolled, 1, max_steps, "one_of")
    team.expect([combiner], 1, 1 + max_rounds)
    team.expect([reviewer], 0, 1 + max_rounds)
    return team.build(
        conclude, start={"results": {}}, backstop=None, checkpointer=checkpointer, store=store
    )


def _finished(attempts: list[Attempt]) -> dict[str, Attempt]:
    latest = {attempt["step"]["id"]: attempt for attempt in attempts}
    return {id: attempt for id, attempt in latest.items() if result_in(attempt) is not None}


def _unfinished(state: OrchestrateState) -> dict[str, Attempt]:
    """Return the failed steps of the current plan. It was made around those of earlier plans."""
    latest = {attempt["step"]["id"]: attempt for attempt in state["attempts"]}
    ids = [step["id"] for step in state["plan"]["steps"]] if state["plan"] else []
    return {id: latest[id] for id in ids if id in latest and id not in state["results"]}


def _failures(state: OrchestrateState) -> list[str]:
    failed = [attempt for attempt in _unfinished(state).values() if attempt["outcome"]]
    return [
        f"Step {a['step']['id']} ({a['step']['task']}) by {found['member']}: {found['message']}"
        for a in failed
        for found in a["outcome"]["issues"]
    ]


def _open_issues(state: OrchestrateState) -> list[Issue]:
    attempts = [*_finished(state["attempts"]).values(), *_unfinished(state).values()]
    issues = issues_of([state["plannings"][-1], *filter(None, (a["outcome"] for a in attempts))])
    if state["rejection"] is not None:
        said = f"The plan was rejected. {state['rejection']}".strip()
        issues.append({**issue("no_consensus", "person", said), "escalated": True})
    return issues


def _results(state: OrchestrateState, scope: Scope) -> Brief:
    return combiner_brief(scope.brief, state["results"], list(_unfinished(state)))
