"""Members pass a conversation among themselves until one answers."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from ..nodes import BEGIN, FINISH, Member, Scope, Team, TeamGraph
from ..nodes.builder import MemberLike, require_int
from ..nodes.patterns import (
    HandoffRecord,
    ask_in_swarm,
    handoff_targets,
    last_to_answer,
    next_handoff,
    tool_notes,
)
from ..state import (
    APPEND_ONLY,
    Issue,
    Outcomes,
    TeamOutput,
    TeamState,
    issue,
    issues_of,
    keeps_recipe,
)

MOST_VISITS = 2
_DECLINED = ("out_of_scope", "no_evidence")


class SwarmOutput(TeamOutput):
    """`handoffs` lists each handoff, and `active` names the member who had the task last."""

    handoffs: Annotated[list[HandoffRecord], APPEND_ONLY]
    active: str


class SwarmState(TeamState, SwarmOutput):
    visits: Outcomes
    notes: Annotated[list[str], APPEND_ONLY]
    goes_on: bool
    stopped: Issue | None


@keeps_recipe
def swarm(
    *members: MemberLike,
    handoffs: Mapping[str, Any] | None = None,
    max_handoffs: int = 8,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph[SwarmOutput]:
    """Let members hand a conversation to each other until one answers.

    The first member starts, or on a thread the one who answered last. A member that fails hands
    back. `handoffs` is `{name: [targets]}` or `{name: {target: condition}}`, by default all to all.
    """
    team = Team("swarm", SwarmState, SwarmOutput, name=name)
    require_int("max_handoffs", max_handoffs, least=0)
    enrolled = team.enrol(*members)
    names = [member.name for member in enrolled]
    targets = handoff_targets(enrolled, handoffs)

    async def hand(state: SwarmState, scope: Scope) -> dict[str, Any]:
        if not state["visits"]:
            return {"active": last_to_answer(scope, names) or names[0], "goes_on": True}
        passed = next_handoff(state["visits"], targets, names[0])
        if passed is None:
            return {"goes_on": False}
        path = [*(visit["member"] for visit in state["visits"]), passed["to"]]
        shown = " → ".join(path)
        if path.count(passed["to"]) > MOST_VISITS:
            stopped = issue("handoff_loop", passed["by"], f"The task goes round: {shown}.")
        elif len(state["handoffs"]) >= max_handoffs:
            stopped = issue(
                "round_cap", passed["by"], f"Past max_handoffs={max_handoffs}: {shown}."
            )
        else:
            note = f"{passed['by']} passed this to {passed['to']}. {passed['reason']}".strip()
            return {"active": passed["to"], "handoffs": [passed], "notes": [note]}
        return {"goes_on": False, "stopped": stopped}

    async def visit(member: Member, state: SwarmState, scope: Scope) -> dict[str, Any]:
        outcome = await ask_in_swarm(member, targets[member.name], state["notes"], scope)
        return {"visits": [outcome], "notes": tool_notes(member, scope)}

    def conclude(state: SwarmState) -> dict[str, Any]:
        *before, last = state["visits"]
        issues = [found for found in issues_of(before) if found["code"] not in _DECLINED]
        issues += [*last["issues"], *filter(None, [state["stopped"]])]
        return {"result": last["result"], "issues": issues}

    hub = team.add_step("hand", hand)
    nodes = {m.name: team.add_role(m.name, partial(visit, m), m, repeats=True) for m in enrolled}
    team.add_edge(BEGIN, hub)
    team.add_route(
        hub, lambda s: nodes[s["active"]] if s["goes_on"] else FINISH, [*nodes.values(), FINISH]
    )
    for node in nodes.values():
        team.add_edge(node, hub)

    conditions = max(len(str(listed).encode()) for listed in targets.values())
    team.expect(
        enrolled, 1, min(max_handoffs + 1, MOST_VISITS * len(names)), "one_of", material=conditions
    )
    return team.build(conclude, checkpointer=checkpointer, store=store)
