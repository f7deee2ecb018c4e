"""Workers side by side on one task, and a combiner."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from ..nodes import BEGIN, FINISH, Member, Scope, Team, TeamGraph
from ..nodes.builder import MemberLike, require_int
from ..nodes.roles import combined_result_or, combiner_brief
from ..state import Outcome, Outcomes, TeamState, has_code, issues_of, keeps_recipe, results_of

_NOT_WORTH_A_RETRY = ("budget", "filtered", "needs_info", "out_of_scope", "no_evidence")


class ParallelState(TeamState):
    branches: Outcomes
    combined: Outcome | None


@keeps_recipe
def parallel(
    *workers: MemberLike,
    combine: MemberLike | None = None,
    retries: int = 0,
    fallback: MemberLike | Mapping[str, MemberLike] | None = None,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph:
    """Give every worker the task at once, and `combine` the `{name: result}` of those that finish.

    A worker that fails is tried `retries` more times, and then `fallback` takes its place: one
    member for all workers, or `{worker's name: member}`.
    """
    team = Team("parallel", ParallelState, name=name)
    require_int("retries", retries, least=0)
    members = team.enrol(*workers)
    names = [member.name for member in members]
    given = fallback if isinstance(fallback, Mapping) else dict.fromkeys(names, fallback)
    if unknown := given.keys() - set(names):
        raise ValueError(f"fallback names {', '.join(unknown)}, but the workers are {names}.")
    stand_ins = {worker: team.enrol_role(member) for worker, member in given.items() if member}
    combiner = team.enrol_role(combine) if combine else None

    async def branch(worker: Member, state: ParallelState, scope: Scope) -> dict[str, Any]:
        brief = scope.brief.plus(shape=None if combiner else scope.shape)
        outcome = await scope.ask(worker, brief)
        for _ in range(retries):
            if outcome["result"] is None and not has_code(outcome["issues"], *_NOT_WORTH_A_RETRY):
                outcome = await scope.ask(worker, brief)
        if outcome["result"] is None and worker.name in stand_ins:
            spare = await scope.ask(stand_ins[worker.name], brief)
            issues = issues_of([outcome, spare] if spare["result"] is None else [spare])
            outcome = {**spare, "member": worker.name, "issues": issues}
        return {"branches": [outcome]}

    def finished(state: ParallelState) -> dict[str, Any]:
        results = results_of(state["branches"])
        return {worker: results[worker] for worker in names if worker in results}

    async def combine_them(state: ParallelState, scope: Scope) -> dict[str, Any]:
        if not (combiner and (results := finished(state))):
            return {}
        brief = combiner_brief(scope.brief, results, [n for n in names if n not in results])
        return {"combined": await scope.ask(combiner, scope.for_result(brief))}

    def conclude(state: ParallelState) -> dict[str, Any]:
        combined = state["combined"]
        issues = issues_of([*state["branches"], *([combined] if combined else [])])
        return {"result": combined_result_or(finished(state) or None, combined), "issues": issues}

    repeats = bool(retries or stand_ins)
    nodes = [team.add_role(m.name, partial(branch, m), m, repeats=repeats) for m in members]
    join = team.add_role(combiner.name, combine_them, combiner) if combiner else FINISH
    for member, node in zip(members, nodes, strict=True):
        team.add_edge(BEGIN, node)
        team.add_edge(node, join)
        if member.name in stand_ins:
            team.add_drawn(stand_ins[member.name], inside=node)

    team.expect(members, 1, 1, "together", reads=0)
    if combiner:
        team.add_edge(join, FINISH)
        team.expect([combiner], 1, 1)
    return team.build(conclude, checkpointer=checkpointer, store=store)
