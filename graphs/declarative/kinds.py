"""What a file can declare. Each kind's keys are the parameters of its factory or class."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter, isclass, signature
from typing import Any, get_type_hints

from ...knowledge import Library
from ...nodes import (
    Agent,
    MCPServer,
    Person,
    RemoteAgent,
    Specialist,
    Stage,
    TeamGraph,
    Tool,
    Workspace,
)
from ..blackboard import blackboard
from ..debate import debate
from ..event_bus import event_bus
from ..fact_check import fact_check
from ..group_chat import group_chat
from ..guard import guard
from ..map_reduce import map_reduce
from ..orchestrate import orchestrate
from ..parallel import parallel
from ..pipeline import pipeline
from ..report import report
from ..research import research
from ..review_loop import review_loop
from ..router import router
from ..swarm import swarm
from ..vote import vote

_FACTORIES: list[Callable[..., Any]] = [
    *(pipeline, parallel, map_reduce, review_loop, vote, debate, orchestrate, router, swarm),
    *(group_chat, blackboard, event_bus, guard, research, report, fact_check),
    *(Agent, Person, RemoteAgent, Stage, Specialist, Tool, Workspace, MCPServer, Library),
]
# Where a factory's `**keywords` go.
_PASSES_ON: dict[Any, Any] = {report: research}


class _Unimported(dict[str, Any]):
    """Stands in for the classes that a module imports only for type checkers."""

    def __init__(self, module_names: dict[str, Any]) -> None:
        self._known = module_names

    def __missing__(self, name: str) -> Any:
        if name in self._known:
            return self._known[name]
        return type(name, (), {"__class_getitem__": classmethod(lambda cls, _: cls)})


@dataclass(frozen=True, eq=False)
class Kind:
    factory: Callable[..., Any]

    @cached_property
    def key(self) -> str:
        return re.sub(r"(?<=.)(?=[A-Z][a-z])", "_", self.factory.__name__).lower()

    @property
    def product(self) -> type:
        return self.factory if isclass(self.factory) else TeamGraph

    @property
    def passes_on_to(self) -> "Kind | None":
        return Kind(_PASSES_ON[self.factory]) if self.factory in _PASSES_ON else None

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        function = self.factory.__init__ if isclass(self.factory) else self.factory
        hints = get_type_hints(function, localns=_Unimported(function.__globals__))
        own = {
            name: parameter.replace(annotation=hints.get(name, Any))
            for name, parameter in signature(self.factory).parameters.items()
            if parameter.kind is not Parameter.VAR_KEYWORD
        }
        further = self.passes_on_to.parameters if self.passes_on_to else {}
        return own | {name: one for name, one in further.items() if name not in own}

    def first_key(self, *, is_named: bool) -> str:
        """Return the parameter that a list or a text stands for in place of a mapping."""
        return next(key for key in self.parameters if not (is_named and key == "name"))


KINDS = {kind.key: kind for kind in map(Kind, _FACTORIES)}
