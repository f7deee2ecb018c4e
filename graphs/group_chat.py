"""Members talk in one conversation, by turns or as a moderator calls on them."""

from functools import partial
from typing import Any

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from ..models import Section
from ..nodes import BEGIN, FINISH, Brief, Member, Scope, Team, TeamGraph
from ..nodes.builder import Chooser, MemberLike, require_int
from ..nodes.roles import member_choices, name_shape
from ..state import (
    Outcome,
    Outcomes,
    TeamOutput,
    TeamState,
    abridged,
    as_text,
    has_code,
    issue,
    issues_of,
    keeps_recipe,
    results_of,
)

DONE = "done"
_SPEAK = (
    "Give your next message alone. Add something new, or if enough has been said, give the "
    "group's whole answer to the task."
)
_MODERATE = Section.rule(
    "How to moderate",
    f'Name who speaks next, or "{DONE}". The user gets only the last message, so say "{DONE}" when '
    "that answers the task by itself. Until then, call on whoever can bring it to an answer.",
)


class ChatOutput(TeamOutput):
    """`conversation` has every turn's outcome."""

    conversation: Outcomes


class ChatState(TeamState, ChatOutput):
    choices: Outcomes
    speaker: str | None


@keeps_recipe
def group_chat(
    *members: MemberLike,
    moderator: Chooser | None = None,
    max_turns: int = 12,
    max_context_chars: int = 24_000,
    name: str | None = None,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
) -> TeamGraph[ChatOutput]:
    """Let members talk in one conversation. The result is the last message.

    The `moderator` names the next speaker, or "done". Without one, members take `max_turns` turns.
    Speakers see the task, and the latest messages that fit in `max_context_chars`.
    """
    team = Team("group_chat", ChatState, ChatOutput, name=name)
    require_int("max_turns", max_turns, least=1)
    require_int("max_context_chars", max_context_chars, least=100)
    speakers = team.enrol(*members)
    names = [speaker.name for speaker in speakers]
    chair = team.enrol_role(moderator) if moderator else None
    if chair and DONE in names:
        raise ValueError(
            f"No member can be named {DONE!r}, which is how a moderator ends the chat."
        )

    def heard(state: ChatState, scope: Scope, *for_agents: Section) -> Brief:
        results = {**scope.brief.results, **results_of(state["conversation"])}
        brief = scope.brief.plus(*_latest(state["conversation"], max_context_chars))
        return brief.plus(*for_agents, input=brief.prompt.transcript(), results=results).cached()

    async def call_on(state: ChatState, scope: Scope) -> dict[str, Any]:
        turns = state["conversation"]
        lately = turns[-len(names) :]
        all_failing = len(lately) == len(names) and not results_of(lately)
        if has_code(issues_of(turns[-1:]), "budget") or (all_failing and not chair):
            return {"speaker": None}
        speaker = names[(names.index(turns[-1]["member"]) + 1) % len(names)] if turns else names[0]
        choices: list[Outcome] = []
        if chair:
            brief = heard(state, scope, member_choices(speakers), _MODERATE)
            choices = [await scope.ask(chair, brief.plus(shape=name_shape(speakers, DONE)))]
            chosen = choices[0]["result"]
            if has_code(choices[0]["issues"], "budget") or (chosen == DONE and results_of(turns)):
                return {"speaker": None, "choices": choices}
            speaker = chosen if chosen in names else speaker
        return {"speaker": speaker if len(turns) < max_turns else None, "choices": choices}

    async def speak(member: Member, state: ChatState, scope: Scope) -> dict[str, Any]:
        rule = Section.rule("How to speak", f"You are {member.name}. {_SPEAK}")
        brief = heard(state, scope, rule).plus(shape=scope.shape, label=member.name)
        return {"conversation": [await scope.ask(member, brief)]}

    def conclude(state: ChatState) -> dict[str, Any]:
        said = [turn for turn in state["conversation"] if turn["result"] is not None]
        failed = [turn for turn in state["conversation"] if turn["result"] is None]
        issues = issues_of([*failed, *said[-1:], *state["choices"]])
        if chair and state["choices"][-1]["result"] != DONE and not has_code(issues, "budget"):
            issues.append(issue("round_cap", chair.name, f"Not done within max_turns={max_turns}."))
        return {"result": said[-1]["result"] if said else None, "issues": issues}

    hub = team.add_role(chair.name, call_on, chair) if chair else team.add_step("next", call_on)
    nodes = {
        member.name: team.add_role(member.name, partial(speak, member), member)
        for member in speakers
    }
    team.add_edge(BEGIN, hub)
    team.add_route(
        hub, lambda state: nodes.get(state["speaker"], FINISH), [*nodes.values(), FINISH]
    )
    for node in nodes.values():
        team.add_edge(node, hub)

    heard_at_most: Any = {"reads": 0, "material": max_context_chars}
    if chair:
        team.expect([chair], 2, max_turns + 1, **heard_at_most)
        team.expect(speakers, 1, max_turns, "one_of", **heard_at_most)
    else:
        team.expect(
            [speakers[turn % len(speakers)] for turn in range(max_turns)], 1, 1, **heard_at_most
        )
    return team.build(conclude, checkpointer=checkpointer, store=store)


def _latest(turns: list[Outcome], room: int) -> list[Section]:
    """Old messages leave several at a time, since each time the cached prefix is lost."""
    lines: list[str] = []
    for turn in turns:
        if turn["result"] is not None:
            lines.append(abridged(f"{turn['member']}: {as_text(turn['result'])}", room))
        if sum(map(len, lines)) > room:
            while len(lines) > 1 and sum(map(len, lines)) > room * 2 // 3:
                del lines[0]
    return [Section("The latest messages", tuple(lines), spare="first")] if lines else []
