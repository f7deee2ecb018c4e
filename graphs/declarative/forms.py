"""Turns a type hint into what YAML can stand for it. The checks and the schema both use this."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, reduce
from inspect import Parameter
from operator import or_
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

from langchain_core.runnables import Runnable
from typing_extensions import is_protocol

from ...knowledge import Library
from ...nodes import Agent, MCPServer, MemberLike, Person, RemoteAgent, Tool, Workspace
from .kinds import KINDS, Kind


@dataclass(frozen=True)
class Form:
    scalars: frozenset[type] = frozenset()
    choices: frozenset[Any] = frozenset()
    is_path: bool = False
    is_data: bool = False
    item: "Form | None" = None
    """What a list here holds."""
    entry: "Form | None" = None
    """What a mapping here holds, under keys of the user's choice."""
    classes: frozenset[Any] = frozenset()
    """Objects, which are declared in the file or imported."""

    def __or__(self, other: "Form") -> "Form":
        def both(a: Any, b: Any) -> Any:
            return a | b if a and b else a or b

        return Form(*(both(getattr(self, f), getattr(other, f)) for f in Form.__annotations__))

    @property
    def kinds(self) -> dict[str, Kind]:
        # Agents and teams are runnables too, but a hint of `Runnable` means a model or a retriever.
        bases = tuple(one for one in self.classes if one not in (Runnable, Callable))
        bases += (Workspace, MCPServer) if Tool in bases else ()
        return {key: kind for key, kind in KINDS.items() if issubclass(kind.product, bases)}

    @property
    def usual_kind(self) -> Kind | None:
        """What a mapping is taken for if no key of it names a kind."""
        return self.kinds.get("library") or self.kinds.get("agent")

    @property
    def takes_text(self) -> bool:
        return str in self.scalars or self.is_path or self.is_data

    @property
    def wraps_one(self) -> bool:
        """Whether one value stands for a list of one, as in `tools: search`."""
        if self.item is None or self.takes_text:
            return False
        return not (self.item.classes and self.item.classes <= self.classes)


class Section(NamedTuple):
    about: str
    form: Form
    usual_kind: Kind | None = None
    """The kind of an entry that names none."""
    gives_names: bool = True


def form_of(hint: Any) -> Form:
    origin, arguments = get_origin(hint) or hint, get_args(hint) or (Any, Any)
    if origin in (Union, UnionType):
        return reduce(or_, map(form_of, arguments))
    if origin is Literal:
        return Form(frozenset(map(type, arguments)), choices=frozenset(arguments))
    if origin in (str, int, float, bool, NoneType):
        return Form(frozenset([origin]))
    if origin is PathLike:
        return Form(is_path=True)
    if origin is Any or not isinstance(origin, type):
        return DATA
    # A protocol, such as that of a function which takes `step`, cannot be checked for.
    if is_protocol(origin):
        return Form(classes=frozenset([Callable]))
    if origin in (dict, Mapping):
        return Form(entry=form_of(arguments[1]))
    if issubclass(list, origin) and issubclass(origin, Iterable):
        item = form_of(arguments[0])
        # A list of lists adds nothing to a file, where a name can stand for a list.
        return Form(item=replace(item, item=None))
    return Form(classes=frozenset([origin]))


@cache
def forms_of(kind: Kind) -> dict[str, Form]:
    return {
        key: Form(item=form) if parameter.kind is Parameter.VAR_POSITIONAL else form
        for key, parameter in kind.parameters.items()
        for form in [form_of(parameter.annotation)]
    }


def required_keys(kind: Kind) -> list[str]:
    return [
        key
        for key, parameter in kind.parameters.items()
        if parameter.default is Parameter.empty
        and parameter.kind is not Parameter.VAR_POSITIONAL
        and NoneType not in forms_of(kind)[key].scalars
    ]


DATA = Form(is_data=True)
MEMBER = form_of(MemberLike)
SECTIONS = {
    "agents": Section("Agents, by name.", form_of(Agent | RemoteAgent), KINDS["agent"]),
    "people": Section("People whom a run pauses for, by name.", form_of(Person), KINDS["person"]),
    "libraries": Section("Documents to search, by name.", form_of(Library), KINDS["library"]),
    "tools": Section(
        "Tools, workspaces and MCP servers that agents share, by name.",
        form_of(Tool | MemberLike),
        gives_names=False,
    ),
    "teams": Section("Teams to use in other teams, or to run as FILE:name.", MEMBER),
}
