"""Tells whether one step of a run is another attempt at the work of an earlier one."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any, TypedDict, cast

from langgraph.errors import GraphBubbleUp

from ...models import ModelError, bridge
from ...state.content import digest_of
from ..runtime.brief import Brief
from ..runtime.graph import TeamGraph
from ..runtime.member import Scope
from ..runtime.results import Refusal, Work
from ..runtime.run import Frame, Run

# These patterns come back to a member with new work. Any other that does so is trying again.
_GIVE_NEW_WORK = ("swarm", "group_chat", "event_bus", "blackboard", "orchestrate", "report")


class AttemptRecord(TypedDict):
    place: str
    """Which step it is. This is the same after a resume."""
    task: str
    """A hash of what the graph around it was asked, and of the item that it works on."""
    job: str
    """A hash of which member was asked for what, within that task."""


@dataclass
class Attempt:
    """A step that is under way. Few are ever compared, so nothing is hashed until one is."""

    member: str
    brief: Brief
    frame: Frame
    place: str

    @cached_property
    def record(self) -> AttemptRecord:
        graph, asked = cast(TeamGraph | None, self.frame.graph), self.frame.brief
        has_one_job = graph is not None and graph.builder.pattern not in _GIVE_NEW_WORK
        job = None if has_one_job else self.brief.prompt.text()
        return {
            "place": self.place,
            "task": digest_of([asked and asked.task, asked and dict(asked.vars), self.brief.item]),
            "job": digest_of([self.member, self.brief.occasion or job]),
        }

    @property
    def is_revision(self) -> bool:
        # The members of a team that revises all see its review, but do not revise each other.
        inherited = self.frame.brief.review if self.frame.brief else None
        return self.brief.review is not None and self.brief.review is not inherited


@asynccontextmanager
async def attempt(member: str, brief: Brief, scope: Scope, work: Work) -> AsyncIterator[Scope]:
    """Give a step a scope in which `repeats` knows of it, and note it if the step fails."""
    # A node can ask several nested teams in turn, each of which adds to its steps.
    this = Attempt(member, brief, scope.frame, f"{place_of(scope)} {len(scope.steps)}")
    frame = copy(scope.frame)
    frame.attempts = (*frame.attempts, this)
    inner = copy(scope)
    inner.frame, inner.config = frame, frame.attach_to(scope.config)
    try:
        yield inner
    except (GraphBubbleUp, ModelError, bridge.Cancelled):
        raise
    except Exception:
        await _note_failure(this, frame.run)
        raise
    if _is_no_result(work.result):
        await _note_failure(this, frame.run)


def place_of(scope: Scope) -> str:
    """Return the checkpoint namespace, which identifies a task and is the same after a resume."""
    return scope.config.get("configurable", {}).get("checkpoint_ns", "")


def attempts_around(scope: Scope) -> list[AttemptRecord]:
    """Return the steps that are under way, as plain data to give to `repeats` later."""
    return [one.record for one in scope.frame.attempts]


def repeats(scope: Scope, earlier: Sequence[AttemptRecord]) -> bool:
    """Check whether the steps under way retry, revise or stand in for the `earlier` ones."""
    for now, then in zip_longest(scope.frame.attempts, earlier):
        if then is None:
            break
        if now is None:
            return _has_failed(then, scope.frame.run.kept)
        if now.place != then["place"]:
            # They part here, as two steps of one graph or two calls by one agent or function.
            is_same_job = now.record["job"] == then["job"]
            is_redone = is_same_job or now.is_revision or _has_failed(then, scope.frame.run.kept)
            return is_redone and now.record["task"] == then["task"]
    return False


def _is_no_result(result: Any) -> bool:
    return not result.strip() if isinstance(result, str) else isinstance(result, Refusal | None)


def _has_failed(step: AttemptRecord, kept: Mapping[str, Any]) -> bool:
    return f"failed {step['place']}" in kept


async def _note_failure(step: Attempt, run: Run) -> None:
    # Most runs do nothing that cannot be repeated, and need no record.
    if run.kept:
        run.kept[key := f"failed {step.place}"] = True
        if run.journal:
            await run.journal.keep(key, True)
