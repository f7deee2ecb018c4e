"""Members answer, read each other's positions, and answer again until they agree."""

from functools import partial
from typing import Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from ..models import Section
from ..nodes import BEGIN, FINISH, Member, Scope, Team, TeamGraph
from ..nodes.builder import MemberLike, require_int
from ..nodes.patterns.voting import (
    ASK_FOR_FINAL_ANSWER,
    Adjudicator,
    Grouper,
    Grouping,
    group_answers,
    merge_swapped,
    restore_groups,
)
from ..state import (
    Outcome,
    Outcomes,
    TeamOutput,
    TeamState,
    has_code,
    issues_of,
    keeps_recipe,
    results_of,
)

_OWN = "Your position"
# All who agree copy the same position. If each copied another's, they would only swap.
_RECONSIDER = Section.rule(
    "This round",
    "Answer the others' arguments. Change your answer only if they have shown it to be wrong. "
    "If any of the positions shown, yours included, come to what you now think, give the final "
    "answer of the first of them word for word.",
)


class DebateOutput(TeamOutput):
    """`dissent` has the last position of each debater who lost."""

    rounds: int
    dissent: dict[str, Any]


class DebateState(TeamState, DebateOutput):
    speeches: Outcomes
    camps: list[list[Outcome]]
    grouping: Grouping | None
    ruling: Outcome | None


@keeps_recipe
def debate(
    *debaters: MemberLike,
    judge: MemberLike | None = None,
    combine: MemberLike | None = None,
    max_rounds: int = 3,
    by_meaning: bool | None = None,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph[DebateOutput]:
    """Run rounds until all agree. Then a `judge` arbitrates, or else the majority stands.

    The output's `dissent` has the last position of each debater who lost. After a round in which
    code sees no agreement, a debater's model is asked which answers mean the same. `by_meaning`
    turns that off, or on for debaters that are all functions.
    """
    team = Team("debate", DebateState, DebateOutput, name=name)
    members = team.enrol(*debaters)
    require_int("max_rounds", max_rounds, least=1)
    adjudicator = Adjudicator(team, judge, combine)
    grouper = Grouper(team, members, by_meaning)

    async def argue(debater: Member, state: DebateState, scope: Scope) -> dict[str, Any]:
        positions = results_of(state["speeches"])
        brief = scope.brief.plus(results={**scope.brief.results, **positions}, shape=scope.shape)
        titles = {n: f"Position of {n}" for n in positions}
        as_own = titles | {debater.name: _OWN}
        given = brief.plus(*(Section.of(as_own[n], p) for n, p in positions.items())).input
        # Agents all read the same text up to their own instructions, so that it can be cached.
        brief = (brief if scope.shape else brief.plus(ASK_FOR_FINAL_ANSWER)).cached()
        if not positions:
            return {"speeches": [await scope.ask(debater, brief.shared().plus(input=given))]}
        shown = [Section.of(titles[n], position) for n, position in positions.items()]
        who = Section.rule("Who you are", f"You are {debater.name}.")
        brief = brief.plus(*shown, _RECONSIDER).shared()
        brief = brief.plus(who, input=given, label=(f"Position of {debater.name}", _OWN))
        return {"speeches": [await scope.ask(debater, brief)]}

    async def compare(state: DebateState, scope: Scope) -> dict[str, Any]:
        groups = group_answers(current_positions(state), scope.shape, task=scope.brief.task)
        groups = merge_swapped(groups, restore_groups(state["camps"] or []), scope)
        groups, grouping = await grouper.regroup(groups, scope, state.get("grouping"))
        camps = [group.ballots for group in groups]
        return {"rounds": state["rounds"] + 1, "camps": camps, "grouping": grouping}

    async def rule(state: DebateState, scope: Scope) -> dict[str, Any]:
        return {
            "ruling": await adjudicator.rule(
                restore_groups(state["camps"]), current_positions(state), scope
            )
        }

    def current_positions(state: DebateState) -> list[Outcome]:
        """A debater who fails in a later round keeps the position last held."""
        held = {s["member"]: s for s in state["speeches"] if s["result"] is not None}
        return [held[member.name] for member in members if member.name in held]

    def failures(state: DebateState) -> list[Any]:
        return issues_of(s for s in state["speeches"][-len(members) :] if s["result"] is None)

    def onward(state: DebateState) -> list[str] | str:
        can_go_on = state["rounds"] < max_rounds and not has_code(failures(state), "budget")
        if len(state["camps"]) > 1 and can_go_on:
            return nodes
        return last if adjudicator.is_needed(restore_groups(state["camps"])) else FINISH

    def conclude(state: DebateState) -> dict[str, Any]:
        if not (groups := restore_groups(state["camps"])):
            return {"result": None, "issues": failures(state)}
        result, issues = adjudicator.ending(groups, state["ruling"])
        ruled = state["ruling"] and state["ruling"]["result"]
        winner = next((group for group in groups if group.best["result"] == ruled), groups[0])
        dissent = results_of(b for group in groups if group is not winner for b in group.ballots)
        return {"result": result, "issues": issues + failures(state), "dissent": dissent}

    comparer = team.add_step("compare", compare)
    nodes = [team.add_role(m.name, partial(argue, m), m) for m in members]
    last = (
        team.add_role(adjudicator.member.name, rule, adjudicator.member)
        if adjudicator.member
        else FINISH
    )
    for node in nodes:
        team.add_edge(BEGIN, node)
        team.add_edge(node, comparer)
    team.add_route(comparer, onward, [*nodes, last, FINISH])

    team.expect(members, 1, max_rounds, "together", reads=len(members), usual=2)
    team.expect(grouper.members, 0, max_rounds * (len(members) > 1), reads=len(members))
    if adjudicator.member:
        team.add_edge(last, FINISH)
        team.expect([adjudicator.member], int(adjudicator.combines), 1, reads=len(members))
    return team.build(
        conclude, start={"rounds": 0, "dissent": {}}, checkpointer=checkpointer, store=store
    )
