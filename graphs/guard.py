"""A member between two checks: one of what it is given, and one of what it gives."""

from functools import partial
from typing import Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from ..nodes import BEGIN, FINISH, Scope, Team, TeamGraph
from ..nodes.builder import MemberLike, show_steps, unseen
from ..nodes.patterns import check_input, check_output, guarded_brief
from ..state import TeamState, keeps_recipe


class GuardState(TeamState):
    passed: dict[str, Any] | None


@keeps_recipe
def guard(
    member: MemberLike,
    *,
    before: MemberLike | None = None,
    after: MemberLike | None = None,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph:
    """Put the member's input through `before`, and its result through `after`.

    Each returns the value to pass on, or raises `Blocked`. The member sees only what `before`
    returned. What either removed reaches no later prompt, and is in no result, trace or stream.
    """
    team = Team("guard", GuardState, name=name)
    [worker] = team.enrol(member)
    inward = None if before is None else team.enrol_role(before)
    outward = None if after is None else team.enrol_role(after)
    team.input_shape = worker.input_shape
    team.guards_input = inward is not None

    async def admit(state: GuardState, scope: Scope) -> dict[str, Any]:
        assert inward
        # The history of its own thread was written after it had passed this guard.
        is_own = not (scope.frame.is_member or state.get("messages"))
        turns = () if is_own else scope.brief.prompt.earlier
        checked = await unseen(partial(check_input, inward, turns, worker.takes_items), scope)
        show_steps(checked["steps"], scope)
        return {"passed": checked["value"], "issues": checked["issues"]}

    async def work(state: GuardState, scope: Scope) -> dict[str, Any]:
        brief = guarded_brief(state["passed"], scope.brief) if state["passed"] else scope.brief
        if outward is None:
            outcome = await scope.ask(worker, scope.for_result(brief))
            return {"result": outcome["result"], "issues": state["issues"] + outcome["issues"]}
        asking = partial(check_output, worker, outward, brief.plus(shape=scope.shape))
        checked = await unseen(asking, scope)
        show_steps(checked["steps"], scope)
        return {"result": checked["value"], "issues": state["issues"] + checked["issues"]}

    node = team.add_role(worker.name, work, worker)
    if inward:
        entry = team.add_role(inward.name, admit, inward)
        team.add_edge(BEGIN, entry)
        team.add_route(entry, _if_passed, {"passed": node, "blocked": FINISH})
    else:
        team.add_edge(BEGIN, node)
    if outward:
        # It runs in the member's node, so that the unchecked result is never in the state.
        team.add_drawn(outward, node)
    team.add_edge(node, FINISH)

    for one in filter(None, [inward, worker, outward]):
        team.expect([one], 1, 1, reads=int(one is not inward))
    return team.build(_conclude, checkpointer=checkpointer, store=store)


def _if_passed(state: GuardState) -> str:
    return "passed" if state["passed"] else "blocked"


def _conclude(state: GuardState) -> dict[str, Any]:
    return {"result": state["result"], "issues": state["issues"]}
