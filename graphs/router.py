"""One member is chosen for the task."""

from functools import partial
from typing import Any

from langgraph.types import Checkpointer

from ..models import Section
from ..nodes import BEGIN, FINISH, Member, Scope, Team, TeamGraph
from ..nodes.chooser import default_chooser, introductions, name_among
from ..state import Outcome, Outcomes, TeamOutput, TeamState, issue
from ..state.records import has_code

NOBODY = "none"
_ASK = Section.rule("How to choose", f'Name the member that the task is for, or "{NOBODY}".')


class RouterOutput(TeamOutput):
    route: str | None


class RouterState(TeamState, RouterOutput):
    choice: Outcome
    answers: Outcomes


def router(
    *members: Any,
    choose: Any = None,
    fallback: Any = None,
    name: str | None = None,
    checkpointer: Checkpointer = None,
) -> TeamGraph:
    """Give the task to the member that `choose` names, which by default an agent does.

    `fallback` takes what fits nobody, and what the chosen member says is not for it.
    """
    team = Team("router", RouterState, RouterOutput, name=name)
    choices = team.enrol(*members)
    spare = team.enrol_role(fallback) if fallback else None
    chooser = team.enrol_role(choose) if choose else team.enrol_default(default_chooser())
    answerers = {member.name: member for member in [*choices, *([spare] if spare else [])]}
    shape = name_among(choices, NOBODY, lenient=spare is not None)

    async def pick(state: RouterState, scope: Scope) -> dict[str, Any]:
        brief = scope.brief.plus(introductions("Members", choices), _ASK, input=scope.brief.input)
        choice = await scope.ask(chooser, brief.plus(shape=shape))
        route = choice["result"] if choice["result"] in answerers else spare and spare.name
        return {"choice": choice, "route": route}

    async def answer(member: Member, state: RouterState, scope: Scope) -> dict[str, Any]:
        outcome = await scope.ask(member, scope.brief.plus(shape=scope.shape))
        return {"answers": [outcome], "route": member.name}

    def if_declined(state: RouterState) -> str:
        last = state["answers"][-1]
        declined = last["result"] is None and has_code(last["issues"], "out_of_scope")
        return "declined" if declined else "finish"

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
    picker = team.add_role(chooser.name, pick, chooser)
    team.add_edge(BEGIN, picker)
    team.add_route(picker, lambda s: nodes.get(s["route"], FINISH), [*nodes.values(), FINISH])
    for member in answerers.values():
        if spare and member is not spare:
            targets = {"declined": nodes[spare.name], "finish": FINISH}
            team.add_route(nodes[member.name], if_declined, targets)
        else:
            team.add_edge(nodes[member.name], FINISH)

    team.expect([chooser], 1, 1)
    team.expect([*answerers.values()], int(spare is not None), 1, "one_of")
    return team.build(conclude, checkpointer=checkpointer)
