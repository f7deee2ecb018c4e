"""The least and most that a run can spend, from the members and caps that each graph records."""

from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any

from langchain_core.messages import HumanMessage

from ...models.calls.retries import DEFAULT_REPLY_LIMIT
from ...models.providers.specs import configured_reply_limit, model_name, model_prices
from ...models.usage import tokens
from ...nodes import Agent, Member, MemberLike, Person
from ...nodes.members.function import Function
from ...nodes.members.subgraph import NestedTeam
from ...nodes.roles.default_role import DefaultRole
from ...nodes.runtime.arguments import require_int
from ...nodes.runtime.blueprint import Blueprint, Phase
from ...nodes.runtime.inputs import initial_brief, validate_input
from ...nodes.tools.calls import ToolCall
from ...runs.targets import as_team
from ...state import Content, Context, Settings, as_text
from ...state.team import FullInput
from .spans import Amount, Span, fieldwise, one_after_another, side_by_side

_RULES_TOKENS = 1_000
_ADDED_BY_CODE = 1_000
_UNKNOWN_ITEMS = 10
_CHARACTERS_IN_A_TOKEN = 4


def estimate(
    graph: MemberLike,
    task: Content | FullInput,
    context: Context = None,
    *,
    reply_tokens: int | None = None,
) -> dict[str, Any]:
    """Return the least and most that a run can spend, without sending a request.

    `calls`, `tokens`, `cost` and `depth` are each `{"min", "max"}`. `assumes` says what the range
    rests on, and `unknown` names what it cannot account for. `task` is a task or a whole input.
    Replies are taken to reach their limit, or `reply_tokens`.
    """
    team, settings = as_team(graph).builder, Settings.resolve(Settings.given_in(context))
    if reply_tokens is not None:
        require_int("reply_tokens", reply_tokens, least=1)
    given = validate_input(task if isinstance(task, dict) else {"task": task})
    messages, items = initial_brief(given).prompt.messages(), given.get("items")
    walk = _Walk(
        settings, reply_tokens, None if items is None else [as_text(item) for item in items]
    )
    walk.longest_var = max(
        (tokens.at_most([], as_text(v)) for v in given["vars"].values()), default=0
    )
    shown = tokens.at_most(messages)
    span = walk.team(team, _Prompt(min(tokens.at_least(messages), tokens.typical(messages)), shown))

    caps = {
        "calls": settings.max_calls,
        "tokens": settings.max_total_tokens,
        "cost": settings.max_cost,
    }
    ranges: dict[str, Any] = {}
    for name, least, most in zip(Amount._fields, span.least, span.most, strict=True):
        most = most if (cap := caps.get(name)) is None else min(most, cap)
        number = float if name == "cost" else int
        ranges[name] = {"min": number(min(least, most)), "max": number(most)}
    if walk.unpriced:
        ranges["cost"] = {"min": None, "max": None}
    reply = (
        f"{reply_tokens:,} tokens"
        if reply_tokens
        else f"its limit ({DEFAULT_REPLY_LIMIT:,} tokens by default)"
    )
    assumes = [
        "No request is repeated, and no member fails or declines.",
        f"A reply has from one token up to {reply}.",
        f"A function or a tool calls no model, and adds at most {_ADDED_BY_CODE:,} tokens "
        "to what it is given.",
    ]
    return ranges | {
        "assumes": assumes,
        "unknown": [{"member": m, "reason": why} for m, why in walk.unknown.items()],
    }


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
        return Span(result=prompt.given + _ADDED_BY_CODE)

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
        alone = max(self.member(m, prompt).result for m in phase.members) if phase.reads != 0 else 0
        if phase.group_characters:
            # Reductions are reduced in their turn, and may be longer than the results.
            longest = max(*results, alone) * _CHARACTERS_IN_A_TOKEN
            most = _reductions(len(results) - 1, max(2, phase.group_characters // longest))
            reads = max(2, ceil(phase.group_characters / longest))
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
        model = agent.model or self.settings.model
        limit = (
            agent.max_output_tokens
            or (model and configured_reply_limit(model))
            or DEFAULT_REPLY_LIMIT
        )
        reply = min(limit, self.reply_tokens or limit)
        prices = model_prices(model, self.settings) if model else None
        if prices is None:
            self.unpriced = True
            self.unknown[agent.name] = (
                f"The price of {model_name(model)!r} is not known." if model else "It has no model."
            )

        def request(read: int, written: int) -> Amount:
            return Amount(1, read + written, prices(read, written, 0) if prices else 0, 1)

        schema = agent.output.model_json_schema() if agent.output else ""
        own = as_text(
            [
                agent.instructions,
                agent.not_responsible_for,
                schema,
                [tool.schema for tool in agent.tools],
            ]
        )
        read = prompt.most + tokens.at_most([], own) + _RULES_TOKENS
        read += agent.instructions.count("{{") * self.longest_var
        turns = agent.max_turns if agent.tools else 1
        asked = _Prompt(0, read + reply, reply)
        uses = [self.member(tool.member, asked) for tool in agent.tools]
        growth = reply + sum(use.result for use in uses)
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
