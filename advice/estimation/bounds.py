"""The least and most that a run can spend, from the members and caps that each graph records."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any, NamedTuple

from langchain_core.messages import HumanMessage

from ...models.usage import tokens
from ...nodes import Agent, Member, Person
from ...nodes.members.function import Function
from ...nodes.members.subgraph import NestedTeam
from ...nodes.roles.default_role import DefaultRole
from ...nodes.runtime.blueprint import Blueprint, Phase
from ...nodes.runtime.inputs import initial_brief
from ...nodes.tools.calls import ToolCall
from ...state import Settings, as_text
from .agents import AgentProfile
from .spans import CHARACTERS_IN_A_TOKEN, Amount, Span, fieldwise, one_after_another, side_by_side

ADDED_BY_CODE = 1_000
_RULES_TOKENS = 1_000
_UNKNOWN_ITEMS = 10


class Bounds(NamedTuple):
    span: Span
    unknown: dict[str, str]
    """What was left out or guessed, by member."""
    is_priced: bool


def find_bounds(
    team: Blueprint, given: Mapping[str, Any], settings: Settings, reply_tokens: int | None
) -> Bounds:
    messages, items = initial_brief(given).prompt.messages(), given.get("items")
    walk = _Walk(
        settings, reply_tokens, None if items is None else [as_text(item) for item in items]
    )
    walk.longest_var = max(
        (tokens.at_most([], as_text(v)) for v in given["vars"].values()), default=0
    )
    shown = tokens.at_most(messages)
    span = walk.team(team, _Prompt(min(tokens.at_least(messages), tokens.typical(messages)), shown))
    return Bounds(span, walk.unknown, not walk.unpriced)


@dataclass(frozen=True)
class _Prompt:
    """The fewest and the most tokens that the graphs around a member show it."""

    least: int
    most: int
    given: int = 0
    """The most tokens in a function's argument, all of which the function may pass on."""

    def plus(self, more: int) -> "_Prompt":
        return _Prompt(self.least, self.most + more, max(self.given, more))


@dataclass
class _Walk:
    settings: Settings
    reply_tokens: int | None
    items: list[str] | None
    longest_var: int = 0
    unknown: dict[str, str] = field(default_factory=dict)
    unpriced: bool = False

    def member(self, member: Member, prompt: _Prompt) -> Span:
        if isinstance(member, DefaultRole):
            member = member.under(self.settings)
        if isinstance(member, Agent):
            return self._agent(member, prompt)
        if isinstance(member, NestedTeam):
            seen = prompt if member.sees_task else _Prompt(0, prompt.most, prompt.given)
            return self.team(member.graph.builder, seen)
        if not isinstance(member, Function | ToolCall | Person) and member.reads_prompt | bool(
            member.subgraph
        ):
            self.unknown[member.name] = (
                "What it spends cannot be seen from outside, and is left out."
            )
        return Span(result=prompt.given + ADDED_BY_CODE)

    def team(self, team: Blueprint, prompt: _Prompt) -> Span:
        if not team.phases:
            self.unknown[team.name] = (
                "It does not record its members with `expect`, and is left out."
            )
        # Planners, choosers and moderators are told of the members.
        described = "".join(member.description for member in team.roster)
        prompt = replace(prompt, most=prompt.most + tokens.at_most([], described))
        spans: list[Span] = []
        overlapping: list[Amount] = []
        results = [0]
        for phase in team.phases:
            span = self._phase(team, phase, prompt, results)
            if phase.order == "overlapping":
                overlapping.append(span.least)
                span = span._replace(least=Amount())
            spans.append(span)
        least = one_after_another([side_by_side(overlapping), *(span.least for span in spans)])
        result = max([*results, *(span.result for span in spans[-1:])])
        return Span(least, one_after_another(span.most for span in spans), result)

    def _phase(self, team: Blueprint, phase: Phase, prompt: _Prompt, results: list[int]) -> Span:
        """Estimate one phase. `results` holds the size of each result so far, and is added to."""
        least, most, reads = phase.least, phase.most, phase.reads
        if phase.order == "each_item":
            least, most, longest = (
                (1, phase.items, _RULES_TOKENS) if phase.items else self._items(team, prompt)
            )
            prompt = prompt.plus(longest)
        # A second walk at every level would double the time for each level of nesting.
        reads_its_own = reads != 0 and (most * len(phase.members) > 1 or phase.group_characters)
        alone = max(self.member(m, prompt).result for m in phase.members) if reads_its_own else 0
        if phase.group_characters:
            # Reductions are reduced in their turn, and may be longer than the results.
            longest = max(*results, alone) * CHARACTERS_IN_A_TOKEN + phase.label_characters
            most = _reductions(len(results) - 1, max(2, phase.group_characters // longest))
            reads = max(2, ceil(phase.group_characters / longest))
            # Each item is named once, beside its result or among the missing.
            prompt = prompt.plus(min(len(results) * phase.label_characters, phase.group_characters))
        runs = most * (1 if phase.order in ("one_of", "in_waves") else len(phase.members))
        # What a member reads comes from the phases before, or from other runs in this one.
        readable = sorted([*results, *[alone] * (runs - 1)], reverse=True)
        prompt = prompt.plus(sum(readable[:reads]) + phase.material)
        spans = [self.member(member, prompt) for member in phase.members]
        size = max(span.result for span in spans)
        results += [size] * runs

        lows, highs = [span.least for span in spans], [span.most for span in spans]
        if phase.order in ("one_of", "in_waves"):
            at_once = min(least, 1) if phase.order == "in_waves" else None
            low = fieldwise(min, lows).times(least, in_depth=at_once)
            return Span(low, fieldwise(max, highs).times(most), size)
        if phase.order == "each_item":
            return Span(
                lows[0].times(least, in_depth=min(least, 1)),
                highs[0].times(most, in_depth=1),
                size * most,
            )
        add = side_by_side if phase.order == "together" else one_after_another
        return Span(
            add(lows).times(least),
            add(highs).times(most),
            size * (runs if phase.order == "together" else 1),
        )

    def _items(self, team: Blueprint, prompt: _Prompt) -> tuple[int, int, int]:
        """Return the fewest and the most items, and the most tokens in one."""
        if self.items is not None and not prompt.given:
            longest = max((tokens.at_most([HumanMessage(item)]) for item in self.items), default=0)
            return len(self.items), len(self.items), longest
        most = max(_UNKNOWN_ITEMS, len(self.items or ()))
        self.unknown[team.name] = (
            f"Its number of items is not known yet, and is taken as up to {most}."
        )
        return 0, most, 0

    def _agent(self, agent: Agent, prompt: _Prompt) -> Span:
        profile = AgentProfile.of(agent, self.settings, self.reply_tokens)
        request, reply, turns = profile.request, profile.longest_reply, profile.most_turns
        if profile.made_at_run_time:
            self.unknown[agent.name] = (
                f"Its {' and '.join(profile.made_at_run_time)} are made at run time, and are taken "
                f"as up to {ADDED_BY_CODE:,} tokens."
            )
        if profile.prices is None:
            self.unpriced = True
            self.unknown[agent.name] = (
                f"The price of {profile.model!r} is not known."
                if profile.model
                else "It has no model."
            )
        read = prompt.most + tokens.at_most([], profile.told) + _RULES_TOKENS
        read += profile.told.count("{{") * self.longest_var
        read += len(profile.made_at_run_time) * ADDED_BY_CODE
        asked = _Prompt(0, read + reply, reply)
        uses = [self.member(tool, asked) for tool in profile.tools]
        growth = reply + (sum(use.result for use in uses) or reply + ADDED_BY_CODE)
        requests = [request(read + turn * growth, reply) for turn in range(turns)]
        tools = side_by_side(use.most for use in uses).times(turns - 1)
        if tools.calls:
            self.unknown[agent.name] = (
                "It is taken to ask each member among its tools once a turn at most."
            )
        # This is halved, since a count of words is only a guess at the fewest tokens.
        return Span(request(prompt.least // 2, 1), one_after_another([*requests, tools]), reply)


def _reductions(results: int, group: int) -> int:
    reductions = 1
    while results > group:
        reductions += results // group + (results % group > 1)
        results = ceil(results / group)
    return reductions
