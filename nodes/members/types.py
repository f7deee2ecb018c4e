"""The types of what users can pass as a member, for editors and type checkers."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Protocol, TypeVar

from langgraph.pregel import Pregel
from pydantic import BaseModel

from ..runtime.member import Member
from ..runtime.results import Refusal
from .function import StepContext

In = TypeVar("In", contravariant=True)
Out = TypeVar("Out", covariant=True)


class TakesStep(Protocol[In, Out]):
    def __call__(self, given: In, /, *, step: StepContext) -> Out: ...


_Returned = Out | Refusal | Awaitable[Out | Refusal]

Role = (
    Callable[[In], _Returned[Out]]
    | TakesStep[In, _Returned[Out]]
    | Member
    | Pregel[Any, Any, Any, Any]
)
"""An agent, a graph, or a function that takes an `In` and returns an `Out`: `Role[str, bool]`."""

MemberLike = Role[Any, Any]
"""An agent, a graph, or a function of one argument, which may also take `step`."""

Reviewer = Role[Any, Mapping[str, Any] | BaseModel | bool]
"""A member that returns `{"approved": bool}` or `{"score": 1 to 10}`, with a `"comment"`."""

Chooser = Role[Any, str | None]
"""A member that returns the name of another member."""
