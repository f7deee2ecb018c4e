"""What a run spends if its replies and its loops are of a usual length."""

from collections.abc import Mapping
from math import ceil, sqrt
from statistics import fmean
from typing import Any

from ...models.usage import tokens
from ...nodes import Agent, Member
from ...nodes.members.subgraph import NestedTeam
from ...nodes.roles.default_role import DefaultRole
from ...nodes.runtime.blueprint import Blueprint, Phase
from ...nodes.runtime.inputs import initial_brief
from ...state import Settings, as_text
from .agents import AgentProfile
from .spans import CHARACTERS_IN_A_TOKEN, Amount, fieldwise, one_after_another

REPLY_TOKENS = 300
TOOL_CALLS = 2
_TOOL_CALL_TOKENS = 40
_RESULT_OF_CODE = 150
_RULES_TOKENS = 60
_UNREAD_TOKENS = 200
_MOST_MATERIAL = 2_000
_UNKNOWN_ITEMS = 5


class TypicalRun:
    """Walks a team with one input. `spent` is the sum, and `agents` has those met, by name."""

    def __init__(
        self,
        team: Blueprint,
        given: Mapping[str, Any],
        settings: Settings,
        reply_tokens: int | None,
    ) -> None:
        self.agents: dict[str, AgentProfile] = {}
        self._settings, self._reply_tokens = settings, reply_tokens
        self._var = fmean([_tokens_in(value) for value in given["vars"].values()] or [0])
        items = given.get("items")
        self._items = None if items is None else [_tokens_in(item) for item in items]
        task = tokens.typical(initial_brief(given).prompt.messages())
        self.spent, _ = self._team(team, task)

    def _member(self, member: Member, prompt: float) -> tuple[Amount, float]:
        """Return what one run of a member spends, and the tokens in its result."""
        if isinstance(member, DefaultRole):
            member = member.under(self._settings)
        if isinstance(member, Agent):
            return self._agent(member, prompt)
        if isinstance(member, NestedTeam):
            return self._team(member.graph.builder, prompt)
        return Amount(), _RESULT_OF_CODE

    def _team(self, team: Blueprint, prompt: float) -> tuple[Amount, float]:
        amounts = [Amount()]
        results = written = result = 0.0
        for phase in team.phases:
            size = written / results if results else REPLY_TOKENS
            runs, read = self._runs_and_reading(phase, results, size)
            each = [self._member(member, prompt + read) for member in phase.members]
            amounts.append(fieldwise(fmean, (spent for spent, _ in each)).times(runs))
            size = fmean(size for _, size in each)
            results, written = results + runs, written + runs * size
            if runs >= 1:
                is_collected = phase.order == "each_item" or (phase.order, phase.most) == (
                    "together",
                    1,
                )
                result = size * runs if is_collected else size
        return one_after_another(amounts), result

    def _runs_and_reading(self, phase: Phase, results: float, size: float) -> tuple[float, float]:
        """Return the runs of all of a phase's members, and the tokens that each is shown."""
        material = min(phase.material / 2, _MOST_MATERIAL)
        if phase.order == "each_item":
            if self._items is None or phase.items:
                return min(
                    _UNKNOWN_ITEMS, phase.items or _UNKNOWN_ITEMS
                ), material + _RESULT_OF_CODE
            return len(self._items), material + fmean(self._items or [0])
        if phase.group_characters:
            shown = results * (size + phase.label_characters / CHARACTERS_IN_A_TOKEN / 2)
            groups = ceil(shown * CHARACTERS_IN_A_TOKEN / phase.group_characters)
            if groups <= 1:
                return 1, material + shown
            return groups + 1, material + (shown + groups * REPLY_TOKENS) / (groups + 1)
        rounds = _usual(phase)
        runs = rounds * (1 if phase.order in ("one_of", "in_waves") else len(phase.members))
        # On average a member has half of its own phase behind it.
        at_once = len(phase.members) if phase.order == "together" else 1
        readable = results + max(runs - at_once, 0) / 2
        return runs, material + size * (
            readable if phase.reads is None else min(readable, phase.reads)
        )

    def _agent(self, agent: Agent, prompt: float) -> tuple[Amount, float]:
        profile = AgentProfile.of(agent, self._settings, self._reply_tokens)
        self.agents[agent.name] = profile
        reply = min(REPLY_TOKENS, profile.longest_reply)
        read = prompt + _tokens_in(profile.told) + _RULES_TOKENS
        read += (
            profile.told.count("{{") * self._var + len(profile.made_at_run_time) * _UNREAD_TOKENS
        )
        uses = [self._member(tool, _TOOL_CALL_TOKENS) for tool in profile.tools]
        uses = uses or [(Amount(), _RESULT_OF_CODE)]
        amounts = []
        for _ in range(min(TOOL_CALLS, profile.most_turns - 1)):
            amounts.append(profile.request(read, _TOOL_CALL_TOKENS))
            amounts.append(fieldwise(fmean, (spent for spent, _ in uses)))
            read += _TOOL_CALL_TOKENS + fmean(size for _, size in uses)
        return one_after_another([*amounts, profile.request(read, reply)]), reply


def _usual(phase: Phase) -> float:
    if phase.usual is not None:
        return min(max(phase.usual, phase.least), phase.most)
    if phase.order == "one_of":  # A higher cap on steps or turns is a sign of a longer job.
        return (
            sqrt(max(phase.least, 1) * phase.most / 2)
            if phase.most > 2 * phase.least
            else phase.least
        )
    if phase.order == "overlapping":  # Each member is there to act, if only after another has.
        return min(max(phase.least, 1), phase.most)
    # Most loops end in their first or second pass, however high their cap.
    return phase.least + min(phase.most - phase.least, 1) / 2


def _tokens_in(value: Any) -> int:
    return tokens.typical([], as_text(value))
