"""Stages one after another, with gates that can send the work back."""

from functools import partial
from typing import Annotated, Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from ..models import Section
from ..nodes import BEGIN, FINISH, Scope, Stage, Team, TeamGraph
from ..nodes.builder import MemberLike
from ..nodes.roles import (
    approves,
    at_round_cap,
    may_revise,
    revision_brief,
    verdict_brief,
    with_comment,
)
from ..state import (
    APPEND_ONLY,
    Outcome,
    Outcomes,
    TeamOutput,
    TeamState,
    issues_of,
    keeps_recipe,
    results_of,
)


class PipelineOutput(TeamOutput):
    """`results` has each stage's result, by name."""

    results: dict[str, Any]


class PipelineState(TeamState, PipelineOutput):
    done: Outcomes
    verdicts: Annotated[list[dict[str, Any]], APPEND_ONLY]
    sent_back: dict[str, Any] | None


@keeps_recipe
def pipeline(
    *stages: MemberLike | Stage,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph[PipelineOutput]:
    """Give each stage the result of the one before it. A `Stage` adds a gate or earlier results."""
    team = Team("pipeline", PipelineState, PipelineOutput, name=name)
    specs = [stage if isinstance(stage, Stage) else Stage(stage) for stage in stages]
    members = team.enrol_in_turn(*(spec.member for spec in specs))
    names = [member.name for member in members]
    gates = {at: team.enrol_role(spec.gate) for at, spec in enumerate(specs) if spec.gate}
    back_to = {at: _earlier(specs[at].back_to or names[at], names[: at + 1]) for at in gates}
    sees = [[_earlier(seen, names[:at]) for seen in spec.sees] for at, spec in enumerate(specs)]
    team.input_shape = members[0].input_shape

    async def work(at: int, state: PipelineState, scope: Scope) -> dict[str, Any]:
        if _has_failed(state):
            return {}
        results = results_of(state["done"])
        latest = _by_stage(state, names)
        brief = scope.brief.plus(
            results={**scope.brief.results, **results}, occasion=names[:at].count(names[at])
        )
        if at:
            shown = dict.fromkeys([*sees[at], at - 1])
            sections = [Section.of(f"Result of {names[n]}", latest[n]["result"]) for n in shown]
            brief = brief.plus(*sections, input=latest[at - 1]["result"])
        if any(back_to[gate] <= at <= gate for gate in gates):
            brief = brief.cached()
        if review := state["sent_back"]:
            brief = revision_brief(brief, latest[at]["result"], review)
        if at == len(members) - 1:
            brief = brief.plus(shape=scope.shape) if at in gates else scope.for_result(brief)
        elif brief.items is None and members[at + 1].input_shape:
            brief = brief.plus(shape=members[at + 1].input_shape)
        outcome = await scope.ask(members[at], brief) | {"stage": at}
        return {"done": [outcome], "sent_back": None} if review else {"done": [outcome]}

    async def check(at: int, state: PipelineState, scope: Scope) -> dict[str, Any]:
        if _has_failed(state):
            return {}
        spec, results = specs[at], results_of(state["done"])
        draft = results[names[at]]
        brief = scope.brief.cached().plus(
            Section.of("Draft", draft), input=draft, draft=draft, results=results
        )
        outcome = await scope.ask(gates[at], verdict_brief(brief, spec.threshold))
        verdict = {"stage": at, "issues": outcome["issues"], "sent_back": False}
        review = outcome["result"]
        if review is None or approves(review, spec.threshold):
            return {"verdicts": [verdict]}
        revisions = sum(v["sent_back"] for v in state["verdicts"] if v["stage"] == at)
        if may_revise(revisions, spec.max_rounds):
            return {"verdicts": [verdict | {"sent_back": True}], "sent_back": review}
        capped = with_comment(at_round_cap(gates[at], spec.max_rounds), review["comment"])
        return {"verdicts": [verdict | {"issues": [capped]}]}

    def conclude(state: PipelineState) -> dict[str, Any]:
        issues = issues_of(_by_stage(state, names).values())
        for verdict in {verdict["stage"]: verdict for verdict in state["verdicts"]}.values():
            issues += verdict["issues"]
        results = results_of(state["done"])
        return {"result": state["done"][-1]["result"], "issues": issues, "results": results}

    nodes = [team.add_role(m.name, partial(work, at), m) for at, m in enumerate(members)]
    team.add_edge(BEGIN, nodes[0])
    for at, (node, following) in enumerate(zip(nodes, [*nodes[1:], FINISH], strict=True)):
        if at in gates:
            gate = team.add_role(gates[at].name, partial(check, at), gates[at])
            team.add_route(gate, _after_gate, {"passed": following, "back": nodes[back_to[at]]})
            following = gate
        team.add_edge(node, following)

        reruns = sum(specs[g].max_rounds for g in gates if back_to[g] <= at <= g)
        reads = 1 + len(specs[at].sees) + 2 * bool(reruns)
        team.expect(
            [members[at], *([gates[at]] if at in gates else [])], 1, 1 + reruns, reads=reads
        )
    return team.build(conclude, start={"results": {}}, checkpointer=checkpointer, store=store)


def _earlier(name: str, names: list[str]) -> int:
    if name not in names:
        raise ValueError(f"{name!r} is not an earlier stage. Those are: {', '.join(names)}.")
    return max(at for at, one in enumerate(names) if one == name)


def _by_stage(state: PipelineState, names: list[str]) -> dict[int, Outcome]:
    """Return each stage's latest outcome. In older stored runs, only its member tells which."""
    done: list[Any] = state["done"]
    return {one["stage"] if "stage" in one else names.index(one["member"]): one for one in done}


def _has_failed(state: PipelineState) -> bool:
    """The stages after a failed one do nothing, which costs less than an edge out of each."""
    return bool(state["done"]) and state["done"][-1]["result"] is None


def _after_gate(state: PipelineState) -> str:
    return "back" if state["sent_back"] else "passed"
