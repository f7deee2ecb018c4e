"""One member is chosen for the task."""

from functools import partial
from typing import Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from ..models import Section
from ..nodes import BEGIN, FINISH, Member, Scope, Team, TeamGraph
from ..nodes.builder import Chooser, MemberLike
from ..nodes.roles import default_chooser, member_choices, name_shape
from ..state import Outcome, Outcomes, TeamOutput, TeamState, has_code, issue, keeps_recipe

NOBODY = "none"
_ASK = Section.rule("How to choose", f'Name the member that the task is for, or "{NOBODY}".')


class RouterOutput(TeamOutput):
    """`route` names the member that took the task."""

    route: str | None


class RouterState(TeamState, RouterOutput):
    choice: Outcome
    answers: Outcomes


@keeps_recipe
def router(
    *members: MemberLike,
    choose: Chooser | None = None,
    fallback: MemberLike | None = None,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph[RouterOutput]:
    """Give the task to the member that `choose` names, which by default an agent does.

    `fallback` takes what fits nobody, and what the chosen member says is not for it.
    """
    team = Team("router", RouterState, RouterOutput, name=name)
    choices = team.enrol(*members)
    spare = team.enrol_role(fallback) if fallback else None
    chooser = team.enrol_role(choose) if choose else team.enrol_default(default_chooser())
    answerers = {member.name: member for member in [*choices, *([spare] if spare else [])]}
    shape = name_shape(choices, NOBODY, lenient=spare is not None)

    async def pick(state: RouterState, scope: Scope) -> dict[str, Any]:
        brief = scope.brief.plus(member_choices(choices), _ASK, input=scope.brief.input)
        choice = await scope.ask(chooser, brief.plus(shape=shape))
        route = choice["result"] if choice["result"] in answerers else spare and spare.name
        return {"choice": choice, "route": route}

    async def answer(member: Member, state: RouterState, scope: Scope) -> dict[str, Any]:
        brief = scope.brief.plus(colleagues=[name for name in answerers if name != member.name])
        outcome = await scope.ask(member, scope.for_result(brief))
        return {"answers": [outcome], "route": member.name}

    def if_declined(state: RouterState) -> str:
        """Route a declined task to the member it names or to the fallback, but to nobody twice."""
        last = state["answers"][-1]
        if last["result"] is not None or not has_code(last["issues"], "out_of_scope"):
            return FINISH
        untried = nodes.keys() - {answer["member"] for answer in state["answers"]}
        wanted = [last.get("handoff", {}).get("to"), spare and spare.name]
        return next((nodes[name] for name in wanted if name in untried), FINISH)

    def conclude(state: RouterState) -> dict[str, Any]:
        issues = state["choice"]["issues"]
        if not state["answers"]:
            nobody = issue("out_of_scope", chooser.name, "The task fits none of the members.")
            return {"result": None, "issues": issues or [nobody]}
        last = state["answers"][-1]
        return {"result": last["result"], "issues": issues + last["issues"]}

    nodes = {
        n: team.add_role(n, partial(answer, member), member) for n, member in answerers.items()
    }
    answered = team.add_junction("answered")
    picker = team.add_role(chooser.name, pick, chooser)
    team.add_edge(BEGIN, picker)
    team.add_route(picker, lambda s: nodes.get(s["route"], FINISH), [*nodes.values(), FINISH])
    team.add_route(answered, if_declined, [*nodes.values(), FINISH])
    for node in nodes.values():
        team.add_edge(node, answered)

    team.expect([chooser], 1, 1)
    team.expect([*answerers.values()], 1, 1, "one_of", reads=0)
    return team.build(conclude, checkpointer=checkpointer, store=store)
