"""Specialists share a board, and each runs when the entries that it needs are there."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer, Send

from ..models import Shape
from ..nodes import BEGIN, FINISH, Scope, Specialist, Team, TeamGraph
from ..nodes.builder import MemberLike, require_int
from ..nodes.patterns.blackboard import (
    TASK,
    Board,
    BoundSpecialist,
    Contribution,
    Ruling,
    arbitrate,
    check_reachable,
    parse_keys,
)
from ..state import APPEND_ONLY, TeamOutput, TeamState, issue, keeps_recipe, results_of


class BlackboardOutput(TeamOutput):
    """`board` has the final entries, and `writes` every write in order."""

    board: dict[str, Any]
    writes: list[dict[str, Any]]
    rounds: int


class BlackboardState(TeamState, BlackboardOutput):
    contributions: Annotated[list[Contribution], APPEND_ONLY]
    rulings: Annotated[list[Ruling], APPEND_ONLY]


@keeps_recipe
def blackboard(
    *specialists: MemberLike | Specialist,
    goal: str | Sequence[str] = (),
    arbiter: MemberLike | None = None,
    max_rounds: int = 10,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph[BlackboardOutput]:
    """Run every `Specialist` that is ready, round by round, until `goal` is written or none is.

    The result is the goal's entry, a dict for a list of keys, or with no goal the whole board.
    `arbiter` gets `{"key", "values": {member: value}}` for a conflict, and gives what stands.
    """
    team = Team("blackboard", BlackboardState, BlackboardOutput, name=name)
    require_int("max_rounds", max_rounds, least=1)
    specs = [given if isinstance(given, Specialist) else Specialist(given) for given in specialists]
    members = team.enrol(*(spec.member for spec in specs))
    bound = [BoundSpecialist.of(spec, member) for spec, member in zip(specs, members, strict=True)]
    wanted = parse_keys("goal", goal)
    check_reachable(bound, wanted)
    arbiter = None if arbiter is None else team.enrol_role(arbiter)

    def board_in(state: BlackboardState) -> Board:
        return Board(bound, state["contributions"], state["rulings"])

    def shapes(scope: Scope) -> dict[str, Shape]:
        return {goal: scope.shape} if isinstance(goal, str) and scope.shape else {}

    async def contribute(
        specialist: BoundSpecialist, state: BlackboardState, scope: Scope
    ) -> dict[str, Any]:
        board = board_in(state)
        results = results_of(board.latest.values())
        asked = scope.brief.plus(results={**scope.brief.results, **results})
        outcome = await scope.ask(
            specialist.member, specialist.brief(asked, board.entries, shapes(scope))
        )
        return {"contributions": [{"round": board.rounds + 1, "outcome": outcome}]}

    async def rule(conflict: dict[str, Any], scope: Scope) -> dict[str, Any]:
        assert arbiter is not None
        key = conflict["key"]
        outcome = await arbitrate(arbiter, key, conflict["values"], shapes(scope).get(key), scope)
        return {"rulings": [{"round": conflict["round"], "key": key, "outcome": outcome}]}

    async def look(state: BlackboardState, scope: Scope) -> dict[str, Any]:
        return {"rounds": board_in(state).rounds}

    def onward(state: BlackboardState) -> list[Any] | str:
        board = board_in(state)
        if board.out_of_budget:
            return FINISH
        if arbiter and (conflicts := board.unheard_conflicts()):
            cases = ({"round": board.rounds, "key": k, "values": v} for k, v in conflicts.items())
            return [Send(ruler, case) for case in cases]
        if board.has_reached(wanted) or board.rounds >= max_rounds:
            return FINISH
        return [nodes[specialist.member.name] for specialist in board.ready()] or FINISH

    def conclude(state: BlackboardState) -> dict[str, Any]:
        board = board_in(state)
        entries, issues = board.entries, board.open_issues(team.name)
        found = {key: entries[key] for key in wanted or entries if key in entries}
        missing = [key for key in wanted if key not in entries]
        due = [specialist.member.name for specialist in board.ready()]
        if due and not (board.has_reached(wanted) or board.out_of_budget):
            said = f"{', '.join(due)} still had work to do after max_rounds={max_rounds}."
            issues.append(issue("round_cap", team.name, said))
        elif missing and not issues:
            said = f"Nothing changes any more, and nobody has written {', '.join(missing)}."
            issues.append(issue("needs_info", team.name, said))
        result = found.get(goal) if isinstance(goal, str) else found or None
        return {"result": result, "issues": issues, "board": entries, "writes": board.writes}

    hub = team.add_step("board", look)
    nodes = {
        s.member.name: team.add_role(s.member.name, partial(contribute, s), s.member) for s in bound
    }
    ruler = team.add_role(arbiter.name, rule, arbiter) if arbiter else FINISH
    working = [*nodes.values(), *([ruler] if arbiter else [])]
    for node in [BEGIN, *working]:
        team.add_edge(node, hub)
    team.add_route(hub, onward, [*working, FINISH])

    for specialist in bound:
        least, most = (
            int({*specialist.needs} <= {TASK}),
            1 if {*specialist.inputs} <= {TASK} else max_rounds,
        )
        team.expect([specialist.member], least, most, "overlapping")
    if arbiter:
        keys = [key for specialist in bound for key in specialist.writes]
        team.expect([arbiter], 0, max_rounds * len({key for key in keys if keys.count(key) > 1}))
    start = {"board": {}, "writes": [], "rounds": 0}
    return team.build(conclude, start=start, checkpointer=checkpointer, store=store)
