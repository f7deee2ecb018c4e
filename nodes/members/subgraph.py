"""Graphs as members: this library's, and users' own."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, cast

from langchain_core.messages import AIMessage, convert_to_messages
from langgraph.pregel import Pregel

from ...knowledge.search.limits import joined
from ...models import bridge
from ...models.calls.replies import extract_answer
from ...state import Content, Settings, abridged, as_text, text_of
from ..runtime.brief import Brief
from ..runtime.call_settings import settings_in_config
from ..runtime.cited import with_answer
from ..runtime.document_limits import limits_in_settings
from ..runtime.graph import TeamGraph
from ..runtime.inner_run import inner_run
from ..runtime.member import Member, Scope
from ..runtime.results import Work
from ..runtime.run import Frame
from .attempts import attempt
from .context import context_for
from .user_code import user_code

_LONGEST_SHOWN = 4_000
# Python's stack has room for about 60 nested teams, so deeper ones go on in a new thread or task.
_TEAMS_ON_A_STACK = 16


class NestedTeam(Member):
    is_team = True
    sees_task = True
    """Whether its members are shown the task of the graph around it."""

    def __init__(self, name: str, graph: TeamGraph) -> None:
        self.name = name
        # Each call must have its own place in the enclosing graph's checkpoints.
        if graph.checkpointer is not None:
            graph = graph.copy({"checkpointer": None})
        self.subgraph = self.graph = graph
        members = [f"{m.name} ({m.description})" for m in graph.builder.roster if m.description]
        self.description = f"A team of {', '.join(members)}" if members else ""
        self.reads_prompt = any(member.reads_prompt for member in graph.builder.roster)
        self.takes_items = graph.builder.takes_items
        self.guards_input = graph.builder.guards_input
        self.input_shape = graph.builder.input_shape

    def check(self, settings: Settings, vars: Mapping[str, Any] | None) -> None:
        self.graph.builder.check(settings, vars)

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        async with attempt(self.name, brief, scope, work) as scope:
            # Members read the brief. The state, stored at every step, need only show the task.
            shown = {"task": abridged(text_of(_task_for_graph(brief)), _LONGEST_SHOWN)}
            output = await self._invoke(shown, self._frame(brief, scope), scope)
            work.result, work.issues = self.result_in(output), output["issues"]
            work.steps = [step.copy() for step in output["trace"]]
            if self.graph.builder.cites and _is_awaited(scope.frame):
                work.steps = with_answer(work.steps, output)

    async def _invoke(self, input: Any, frame: Frame, scope: Scope) -> Any:
        config = frame.attach_to(scope.config)
        call = partial(bridge.either, self.graph.invoke, self.graph.ainvoke, input, config)
        if frame.depth % _TEAMS_ON_A_STACK:
            return await call()
        if bridge.blocking():
            return await bridge.wait(bridge.in_thread(lambda: bridge.drive(call(), frame.run.stop)))
        return await asyncio.create_task(call())

    def _frame(self, brief: Brief, scope: Scope) -> Frame:
        frame = scope.frame.child(self.name)
        frame.enter(self.graph)
        own = settings_in_config(self.graph.config or {})
        frame.run = inner_run(frame.run, own)
        frame.limits = joined(frame.limits, limits_in_settings(own))
        task = _task_for_graph(brief)
        frame.shape, frame.gives_answer = brief.shape, brief.gives_answer
        given = brief.input if brief.subtask is None else brief.subtask
        frame.brief = brief.plus(
            input=given,
            task=task,
            shape=None,
            handoffs=None,
            role=None,
            colleagues=(),
            subtask=None,
            occasion=0,
            gives_answer=False,
        )
        frame.is_member = True
        return frame

    def result_in(self, output: Any) -> Any:
        return output["result"]


class UserGraph(Member):
    """A user's graph that takes `task` and gives `result`, or one that works on `messages`."""

    def __init__(self, name: str, graph: Pregel) -> None:
        self.name = name
        self.subgraph = self.graph = graph
        self._takes_task = "task" in graph.channels and "result" in graph.channels
        self.reads_prompt = not self._takes_task
        if not self._takes_task and "messages" not in graph.channels:
            raise TypeError(
                f"The graph {name!r} cannot be a member. "
                "Its state needs `task` and `result`, or `messages`."
            )

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        async with attempt(self.name, brief, scope, work) as scope:
            await self._invoke(brief, scope, work)

    async def _invoke(self, brief: Brief, scope: Scope, work: Work) -> None:
        if self._takes_task:
            given: dict[str, Any] = {"task": _task_for_graph(brief), "vars": dict(brief.vars)}
        else:
            asked = brief.shape.instruction if brief.shape else ""
            given = {"messages": replace(brief.prompt, system=asked).messages(system_role=False)}
        graph: Any = self.graph
        # A graph with `checkpointer=False` fails if it inherits a stored run's "sync" durability.
        opted_out = graph.checkpointer is False and scope.frame.checkpointed
        options: dict[str, Any] = {"durability": "async"} if opted_out else {}
        limit = (self.graph.config or {}).get("recursion_limit")
        async with user_code(self.name, scope, work, recursion_limit=limit) as config:
            if graph.context_schema:
                options["context"] = context_for(graph.context_schema, scope.settings)
            output = (
                await bridge.either(graph.invoke, graph.ainvoke, given, config, **options) or {}
            )
        if self._takes_task:
            work.result = output.get("result")
            if output.get("status") in ("partial", "failed"):
                work.issues = output.get("issues") or []
        elif output.get("structured_response") is not None:
            work.result = output["structured_response"]
        else:
            added = convert_to_messages(output.get("messages", []))[-1:]
            if added and isinstance(added[0], AIMessage):
                work.result = extract_answer(added[0], None)


def _is_awaited(frame: Frame | None) -> bool:
    """Check whether the graphs around pass evidence up. One that has its own needs no copy."""
    while frame and not (frame.graph and not frame.is_member):
        if isinstance(frame.graph, TeamGraph) and not frame.graph.builder.passes_evidence_up:
            return False
        frame = frame.outer
    return bool(frame and cast(TeamGraph, frame.graph).builder.passes_evidence_up)


def _task_for_graph(brief: Brief) -> Content:
    """Return the input as text, or the task with its images if that is what is passed on."""
    given = brief.input if brief.subtask is None else brief.subtask
    return brief.task if given == text_of(brief.task) else as_text(given)
