"""The shared state. A pattern subclasses it to add keys of its own."""

import sys
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any

from langgraph.channels import DeltaChannel
from langgraph.types import Command, Interrupt
from typing_extensions import TypedDict

from .content import Content
from .records import Issue, Outcome, Status, Step, Turn, Usage


def _append(entries: list[Any], batches: Sequence[list[Any]]) -> list[Any]:
    return [*entries, *chain.from_iterable(batches)]


# An ordinary reducer stores the whole list at each step, which grows with the square of a run.
APPEND_ONLY = DeltaChannel(_append, snapshot_frequency=sys.maxsize)
"""Use `Annotated[list[X], APPEND_ONLY]` for a list that nodes add to. Only additions are stored."""


Outcomes = Annotated[list[Outcome], APPEND_ONLY]


class TeamInput(TypedDict, total=False):
    """A task, or a conversation whose last message is the task."""

    task: Content
    messages: list[Any]
    vars: dict[str, Any]


class ItemsInput(TeamInput, total=False):
    """The input of a graph that has a `map_reduce` in it."""

    items: list[Any]


class SourcesInput(TeamInput, total=False):
    """The input of a graph that has a `research` in it."""

    sources: list[str]
    where: dict[str, Any]


class FullInput(ItemsInput, SourcesInput, total=False):
    """The input of a graph that has both."""


GraphInput = FullInput | TeamInput | Command[Any] | None
"""What `invoke` takes: a new task, or `None` or `Command(resume=answer)` to resume a run."""


class TeamOutput(TypedDict):
    """What every graph gives back."""

    result: Any
    status: Status
    issues: list[Issue]
    trace: Annotated[list[Step], APPEND_ONLY]
    usage: Usage
    if TYPE_CHECKING:
        # LangGraph adds this key to a paused run's output. It must not become a channel.
        __interrupt__: list[Interrupt]


class TeamState(FullInput, TeamOutput):
    """The state of every graph. `status` is `waiting` until the run has ended."""

    history: Annotated[list[Turn], APPEND_ONLY]
    """The thread's earlier turns. This is the only key that outlives a run."""
    given: Annotated[list[ItemsInput], APPEND_ONLY]
    """The input's `items`, moved here so that they are stored once and not at every step."""
