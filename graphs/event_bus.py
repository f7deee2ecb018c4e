"""Members write to each other and to topics, with no leader, until the bus is quiet."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from ..nodes import BEGIN, FINISH, Member, Scope, Team, TeamGraph
from ..nodes.builder import MemberLike, ask_within, require_int
from ..nodes.patterns.event_bus import (
    TASK,
    Bus,
    Delivery,
    Directory,
    LoggedMessage,
    Outbox,
    validate_timeout,
)
from ..state import APPEND_ONLY, TeamOutput, TeamState, keeps_recipe


class EventBusOutput(TeamOutput):
    """`log` has every message that was sent."""

    log: Annotated[list[LoggedMessage], APPEND_ONLY]
    rounds: int


class EventBusState(TeamState, EventBusOutput):
    handlings: Annotated[list[Delivery], APPEND_ONLY]


@keeps_recipe
def event_bus(
    *members: MemberLike,
    subscriptions: Mapping[str, str | Sequence[str]] | None = None,
    result_from: str | None = None,
    timeout: float | None = None,
    max_rounds: int = 12,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph[EventBusOutput]:
    """In each round, every member with mail handles its most urgent message and may send others.

    `subscriptions` is `{member's name: [topics]}`. The task goes to those who have the topic
    `task`, or else to the first member. The result is the last response to `user`, which only
    `result_from` can send if it is given. `timeout` is the most seconds for handling any message.
    """
    team = Team("event_bus", EventBusState, EventBusOutput, name=name)
    require_int("max_rounds", max_rounds, least=1)
    validate_timeout(timeout)
    enrolled = team.enrol(*members)
    directory = Directory(enrolled, subscriptions, result_from)

    def bus_in(state: EventBusState) -> Bus:
        return Bus(directory, state["log"], state["handlings"])

    async def handle(member: Member, state: EventBusState, scope: Scope) -> dict[str, Any]:
        bus = bus_in(state)
        message = bus.next_for(member.name)
        assert message is not None
        brief = Outbox(bus, member.name, message, scope.shape).brief(scope.brief)
        seconds = min(filter(None, [message["timeout"], timeout]), default=None)
        outcome = await ask_within(seconds, member, brief, scope)
        handling = {"round": state["rounds"] + 1, "message": message["id"], "outcome": outcome}
        return {"handlings": [handling]}

    async def post(state: EventBusState, scope: Scope) -> dict[str, Any]:
        bus = bus_in(state)
        if not bus.log:
            bus.post_task(scope.brief.input)
            return {"log": bus.log}
        bus.post_round(state["rounds"] + 1)
        return {"log": bus.log[len(state["log"]) :], "rounds": state["rounds"] + 1}

    def onward(state: EventBusState) -> list[str] | str:
        bus = bus_in(state)
        if bus.out_of_budget or state["rounds"] >= max_rounds:
            return FINISH
        return [nodes[name] for name in bus.with_mail()] or FINISH

    def conclude(state: EventBusState) -> dict[str, Any]:
        result, issues = bus_in(state).ending(team.name, max_rounds)
        return {"result": result, "issues": issues}

    hub = team.add_step("bus", post)
    nodes = {m.name: team.add_role(m.name, partial(handle, m), m) for m in enrolled}
    for node in [BEGIN, *nodes.values()]:
        team.add_edge(node, hub)
    team.add_route(hub, onward, [*nodes.values(), FINISH])

    for member in enrolled:
        starts = member.name in directory.subscribers[TASK]
        team.expect([member], int(starts), max_rounds - (not starts), "overlapping")
    return team.build(conclude, start={"rounds": 0}, checkpointer=checkpointer, store=store)
