"""What every kind of member has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, get_args

from langchain_core.runnables import Runnable

from ...models import Shape
from ...models.usage.budget import Spend
from ...state import Issue, IssueCode, Settings, Step
from .brief import Brief

if TYPE_CHECKING:
    from .scope import Scope


@dataclass(frozen=True)
class Handoff:
    """Returned in place of a result, to pass the task to another member."""

    to: str
    reason: str = ""


@dataclass(frozen=True)
class Refusal:
    """Returned in place of a result, to say why there is none."""

    code: IssueCode
    message: str
    to: str | None = None
    """With `out_of_scope`: whose task it is, if that is known."""

    def __post_init__(self) -> None:
        if self.code not in get_args(IssueCode):
            raise ValueError(f"A refusal's code is one of {', '.join(get_args(IssueCode))}.")


@dataclass
class Work:
    """What a member did, before it is judged and recorded."""

    result: Any = None
    issues: list[Issue] = field(default_factory=list)
    """Left open by a nested graph."""
    steps: list[Step] = field(default_factory=list)
    """Taken by members nested in this one."""
    spent: Spend = field(default_factory=Spend)
    model: str | None = None
    notes: list[str] = field(default_factory=list)


class Member(ABC):
    """An agent, a function or a graph, as a pattern sees it."""

    name: str
    description: str = ""
    """What planners, choosers and moderators are told of it."""
    subgraph: Runnable | None = None
    """Shown inside the member's node in drawings."""
    is_team: bool = False
    """A graph of this library, whose members take the steps and are checkpointed by it."""
    reads_prompt: bool = False
    """A model reads its input, so that input has to fit a context window."""
    takes_items: bool = False
    """There is a `map_reduce` in it."""
    input_shape: Shape | None = None
    """What the stage before it has to give."""

    def rename(self, name: str) -> None:
        self.name = name

    def check(self, settings: Settings, vars: Mapping[str, Any] | None) -> None:  # noqa: B027
        """Raise `ValueError` for a mistake that can be seen before any request is sent."""

    @abstractmethod
    async def perform(self, brief: Brief, scope: "Scope", work: Work) -> None:
        """Fill in `work` as it goes, so that what was spent is known even if this raises."""


def require_member(given: Any) -> Member:
    if not isinstance(given, Member):
        raise TypeError(f"{given!r} is not a member yet. Use what team.enrol(...) gives for it.")
    return given
