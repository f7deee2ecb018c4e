"""Makes members of what users pass to a pattern, and keeps their names apart."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any

from langchain_core.language_models import BaseLanguageModel
from langgraph.pregel import Pregel

from ..runtime.graph import TeamGraph
from ..runtime.member import Member
from .function import Function
from .subgraph import NestedTeam, UserGraph


class Roster:
    def __init__(self) -> None:
        self._by_name: dict[str, tuple[Any, Member]] = {}

    def __iter__(self) -> Iterator[Member]:
        return (member for _, member in self._by_name.values())

    def enrol(self, given: Sequence[Any]) -> list[Member]:
        chosen = {own_name(one) for one in given}
        return [self._add(one, own_name(one) or self._numbered(one, chosen)) for one in given]

    def enrol_role(self, given: Any) -> Member:
        for source, member in self._by_name.values():
            # Methods are compared by equality, since each mention of one makes a new object.
            if source is given or (callable(given) and source == given):
                return member
        return self.enrol([given])[0]

    def enrol_default(self, member: Member) -> Member:
        while member.name in self._by_name:
            member.rename(f"{member.name}_")
        return self._add(member, member.name)

    def _numbered(self, given: Any, chosen: set[str | None]) -> str:
        if isinstance(given, TeamGraph):
            kind = given.builder.pattern
        else:
            kind = "graph" if isinstance(given, Pregel) else "lambda"
        names = (f"{kind}_{number}" for number in count(1))
        return next(name for name in names if name not in self._by_name and name not in chosen)

    def _add(self, given: Any, name: str) -> Member:
        if name in self._by_name:
            raise ValueError(f"Two members are named {name!r}. Give each a name of its own.")
        member = _member_of(given, name)
        self._by_name[name] = (given, member)
        return member


def own_name(given: Any) -> str | None:
    if isinstance(given, Member):
        return given.name
    if isinstance(given, TeamGraph):
        return given.builder.given_name
    if isinstance(given, Pregel):
        return None if given.name == "LangGraph" else given.name
    if isinstance(given, partial) and not hasattr(given, "__name__"):
        return own_name(given.func)
    name = getattr(given, "__name__", type(given).__name__)
    return None if name == "<lambda>" else name


def _member_of(given: Any, name: str) -> Member:
    if isinstance(given, Member):
        return given
    if isinstance(given, TeamGraph):
        return NestedTeam(name, given)
    if isinstance(given, Pregel):
        return UserGraph(name, given)
    if isinstance(given, BaseLanguageModel):
        raise TypeError("A model is not a member. Wrap it: Agent(name, instructions, model=...).")
    if callable(given):
        return Function(name, given)
    hint = " Pass the members one by one, or with *." if isinstance(given, list | tuple) else ""
    raise TypeError(
        f"A member is an Agent, a function or a compiled graph, not {type(given).__name__}.{hint}"
    )
