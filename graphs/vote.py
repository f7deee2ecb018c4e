"""Several answers to one task, of which the most given wins."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer, Send

from ..nodes import BEGIN, FINISH, Member, Scope, Team, TeamGraph, TrackRecord
from ..nodes.builder import MemberLike, require_int, require_number
from ..nodes.patterns.voting import (
    ASK_FOR_FINAL_ANSWER,
    CONFIDENCE,
    Adjudicator,
    Grouper,
    count_votes,
    draws_to_settle,
    group_answers,
    has_majority,
    leaders,
    restore_groups,
)
from ..state import Outcome, Outcomes, TeamOutput, TeamState, has_code, issues_of, keeps_recipe


class VoteOutput(TeamOutput):
    """`tally` has each answer's weight, and `ballots` every voter's outcome."""

    tally: dict[str, float]
    ballots: Outcomes


class VoteState(TeamState, VoteOutput):
    weights: dict[str, float] | None
    wave: list[str]
    contenders: list[list[Outcome]]
    ruling: Outcome | None


@keeps_recipe
def vote(
    *voters: MemberLike,
    samples: int = 1,
    weights: Mapping[str, float] | TrackRecord | None = None,
    judge: MemberLike | None = None,
    combine: MemberLike | None = None,
    early_stop: bool = True,
    confidence: float = CONFIDENCE,
    by_meaning: bool | None = None,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph[VoteOutput]:
    """Ask each voter up to `samples` times, stopping once the lead is safe.

    The lead is safe when the rest could not overturn it, or when the leader is the likelier answer
    with probability `confidence`. A `judge` picks among answers that tie, as free texts do.
    `combine` writes a new answer from all of them. With neither, and no majority, a voter's model
    is asked once which answers mean the same. `by_meaning` turns that off, or on for any vote.
    """
    team = Team("vote", VoteState, VoteOutput, name=name)
    members = team.enrol(*voters)
    names = [member.name for member in members]
    turns = names * require_int("samples", samples, least=1)
    require_number("confidence", confidence, 0.5, 1)
    adjudicator = Adjudicator(team, judge, combine)
    # A judge or a combiner reads the answers anyway, so a second reader must be asked for.
    is_read = adjudicator.member is not None
    grouper = Grouper(team, members, False if is_read and by_meaning is None else by_meaning)
    weight_of = weights.weight if isinstance(weights, TrackRecord) else _fixed(weights, names)
    # A track record needs a ballot from every voter, and a combiner uses every sample.
    fewest = len(names) if isinstance(weights, TrackRecord) else 0
    fewest = fewest if early_stop and not combine else len(turns)

    async def count(state: VoteState, scope: Scope) -> dict[str, Any]:
        weighed = state["weights"] or {voter: weight_of(voter) for voter in names}
        groups = group_answers(state["ballots"], scope.shape, weighed, scope.brief.task)
        drawn = len(state["ballots"])
        to_come = [weighed[voter] for voter in turns[drawn:]]
        more = max(fewest - drawn, draws_to_settle(groups, to_come, len(names) - drawn, confidence))
        if more and not has_code(issues_of(state["ballots"]), "budget"):
            return {"weights": weighed, "wave": turns[drawn : drawn + more]}
        if not has_majority(groups):
            groups, _ = await grouper.regroup(groups, scope)
        contenders = [group.ballots for group in leaders(groups)]
        return {"wave": [], "tally": count_votes(groups), "contenders": contenders}

    async def cast(voter: Member, _: Any, scope: Scope) -> dict[str, Any]:
        brief = scope.brief.plus(shape=scope.shape, role="vote")
        if not scope.shape:
            brief = brief.plus(ASK_FOR_FINAL_ANSWER, input=brief.input)
        return {"ballots": [await scope.ask(voter, brief)]}

    async def rule(state: VoteState, scope: Scope) -> dict[str, Any]:
        return {
            "ruling": await adjudicator.rule(
                restore_groups(state["contenders"]), state["ballots"], scope
            )
        }

    def onward(state: VoteState) -> list[Send] | str:
        if state["wave"]:
            return [Send(nodes[voter], {}) for voter in state["wave"]]
        return last if adjudicator.is_needed(restore_groups(state["contenders"])) else FINISH

    def conclude(state: VoteState) -> dict[str, Any]:
        abstentions = issues_of(b for b in state["ballots"] if b["result"] is None)
        if not state["contenders"]:
            return {"result": None, "issues": abstentions}
        result, issues = adjudicator.ending(restore_groups(state["contenders"]), state["ruling"])
        if not has_code(issues, "no_consensus"):
            abstentions = [found for found in abstentions if found["code"] == "budget"]
        return {"result": result, "issues": issues + abstentions}

    counter = team.add_step("count", count)
    nodes = {m.name: team.add_role(m.name, partial(cast, m), m) for m in members}
    last = (
        team.add_role(adjudicator.member.name, rule, adjudicator.member)
        if adjudicator.member
        else FINISH
    )
    team.add_edge(BEGIN, counter)
    team.add_route(counter, onward, [*nodes.values(), last, FINISH])
    for node in nodes.values():
        team.add_edge(node, counter)

    # Weights can let one voter settle it. Otherwise the quickest vote is one in which all agree.
    unanimous = 1 if weights else draws_to_settle([], [1] * len(turns), len(names), confidence)
    least = max(fewest, unanimous)
    # On recorded answers, a vote with room to go on takes a third more than the quickest.
    usual = least + min(least / 3, (len(turns) - least) / 10)
    team.expect(members, least, len(turns), "in_waves", reads=0, usual=usual)
    team.expect(grouper.members, 0, int(len(turns) > 1), usual=0.1)
    if adjudicator.member:
        team.add_edge(last, FINISH)
        team.expect([adjudicator.member], int(adjudicator.combines), 1, usual=0.2)
    return team.build(conclude, start={"tally": {}}, checkpointer=checkpointer, store=store)


def _fixed(weights: Mapping[str, float] | None, names: list[str]) -> Any:
    if not isinstance(weights, Mapping | None):
        raise TypeError("weights must be {name: number} or a TrackRecord.")
    given = dict(weights or {})
    for voter, weight in given.items():
        if voter not in names:
            raise ValueError(f"weights names {voter!r}, but the voters are {', '.join(names)}.")
        require_number(f"The weight of {voter!r}", weight, 0, 1e9)
    return lambda voter: given.get(voter, 1)
