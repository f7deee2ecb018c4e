"""The builder that patterns are written with: a `StateGraph` that knows its members."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any, Self, cast, get_args

from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer, Overwrite

from ...knowledge import Library
from ...models import Shape
from ...state import Settings, TeamInput, TeamOutput, TeamState
from ...state.team import FullInput, ItemsInput, SourcesInput
from ..members.roster import Roster
from ..runtime.arguments import require_int
from ..runtime.blueprint import Order, Phase
from ..runtime.graph import TeamGraph
from ..runtime.inputs import initial_brief, validate_items
from ..runtime.items import ITEMS
from ..runtime.member import Member, require_member
from ..runtime.node import Node, NodeBody, Route
from ..runtime.scope import Scope, node_name
from ..runtime.sources import validate_sources
from ..runtime.templates import fill_template
from .finish import Amend, finish_run
from .reset import reset_state
from .validation import BEGIN, FINISH, Backstop, find_dead_ends, validate_ending

Conclude = Callable[[Any], dict[str, Any]]
"""Gives `result` and `issues`, and any output keys of the pattern's own, from the last state."""

# About what LangGraph allows a graph by default.
BACKSTOP = 10_000

# By whether a graph takes `items`, and whether it takes `sources`.
_WIDER_INPUTS = {(True, False): ItemsInput, (False, True): SourcesInput, (True, True): FullInput}


class Team(StateGraph[Any, Any, Any, Any]):
    """Wire nodes from `BEGIN` to `FINISH` with LangGraph's own methods, then `build`."""

    def __init__(
        self,
        pattern: str,
        state: type = TeamState,
        output: type = TeamOutput,
        *,
        name: str | None = None,
    ) -> None:
        super().__init__(state, Settings, input_schema=TeamInput, output_schema=output)
        if name is not None and not (isinstance(name, str) and name.strip()):
            raise ValueError(f"A graph's name must be some text, not {name!r}.")
        self.pattern = pattern
        self.given_name = name
        self.name = name or pattern
        self.path: tuple[str, ...] = (self.name,)
        self.roster = Roster()
        self._drawn: dict[str, list[str]] = {}
        self.phases: list[Phase] = []
        self.input_shape: Shape | None = None
        """What a stage before this graph has to give it."""
        self.libraries: list[Library] | None = None
        """What it searches, if it is a pattern that searches."""
        self.instructions = ""
        """The user's, for the whole team. The input's `vars` must fill them."""
        self.backstop: Backstop | None = None
        self.dead_ends: list[str] = []

    @property
    def searchers(self) -> list["Team"]:
        """The teams that search: this one, or those nested in it."""
        nested = [m.subgraph.builder for m in self.roster if isinstance(m.subgraph, TeamGraph)]
        own: list[Team] = [] if self.libraries is None else [self]
        return own + [searcher for team in nested for searcher in team.searchers]

    @property
    def takes_items(self) -> bool:
        return self.input_shape is ITEMS or any(member.takes_items for member in self.roster)

    def enrol(self, *given: Any) -> list[Member]:
        """Members made of agents, functions and graphs, each with a name of its own."""
        if not given:
            raise ValueError(f"{self.pattern} needs at least one member.")
        return self.roster.enrol(given)

    def enrol_role(self, given: Any) -> Member:
        """One member for a role. It may have another role in the team already."""
        return self.roster.enrol_role(given)

    def enrol_default(self, member: Member) -> Member:
        """A built-in role, whose name gives way if one of the user's members has it."""
        return self.roster.enrol_default(member)

    def expect(
        self,
        members: Sequence[Member],
        least: int,
        most: int,
        order: Order = "in_turn",
        **shown: Any,
    ) -> None:
        """Record how many times these members run, and what they are `shown`, as in `Phase`."""
        if order not in get_args(Order):
            said = (
                f"order={order!r} is taken as in_turn. The orders are {', '.join(get_args(Order))}."
            )
            warnings.warn(said, stacklevel=2)
        self.phases.append(Phase(tuple(members), least, most, order, **shown))

    def add_role(self, name: str, body: NodeBody, member: Member, *, repeats: bool = False) -> str:
        """Add a node that asks `member` once, or more often if it `repeats`. Gives its name."""
        return self._add(name, body, require_member(member), repeats)

    def add_step(self, name: str, body: NodeBody) -> str:
        """Add a node that is no one member's. Gives its name."""
        return self._add(name, body, None, False)

    def add_junction(self, name: str) -> str:
        """Add a node that does nothing, so that many nodes can share one route. Gives its name."""
        return self.add_step(name, lambda state, scope: None)

    def add_drawn(self, member: Member, inside: str) -> None:
        """Draw a member that the node `inside` asks, since a node can show only one graph."""

        async def never(state: Any, scope: Scope) -> dict[str, Any]:
            raise ValueError(
                f"{member.name!r} runs inside {inside!r}, and cannot be started alone."
            )

        self._drawn.setdefault(inside, []).append(self.add_role(member.name, never, member))

    def add_edge(self, start_key: str | list[str], end_key: str) -> Self:
        if end_key == FINISH and not isinstance(start_key, str):
            # LangGraph wants the target of a join to exist already, and `build` adds this one.
            end_key = self.add_junction("join")
            super().add_edge(end_key, FINISH)
        return super().add_edge(start_key, end_key)

    def add_route(self, source: str, choose: Callable[[Any], Any], targets: Any) -> None:
        """A conditional edge. `targets` lists the nodes to choose from, or maps labels to them."""
        self.add_conditional_edges(source, Route(choose, targets), targets)

    def build(
        self,
        conclude: Conclude,
        *,
        start: Mapping[str, Any] = {},
        amend: Amend | None = None,
        backstop: int | None = BACKSTOP,
        checkpointer: Checkpointer = None,
    ) -> TeamGraph:
        """Each run begins as in `start`, or else with growing keys empty and the others `None`.

        A run that goes `backstop` steps past what `expect` records has lost its cap, and raises.
        """
        if backstop is not None:
            expected = len(self.nodes) * (1 + sum(phase.most_runs for phase in self.phases))
            self.backstop = Backstop(expected, require_int("backstop", backstop, least=1))
        if schema := _WIDER_INPUTS.get((self.takes_items, bool(self.searchers))):
            self.schemas[schema] = {key: self.channels[key] for key in schema.__annotations__}
            self.input_schema = schema
        for inside, drawn in self._drawn.items():
            self.add_route(inside, _nowhere, drawn)
            for name in drawn:
                self.add_route(name, _nowhere, [inside])
        kept = {"history", *FullInput.__annotations__}
        channels = {key: c for key, c in self.schemas[self.state_schema].items() if key not in kept}

        async def begin(state: Any, scope: Scope) -> dict[str, Any]:
            update = reset_state(channels, state, deepcopy(dict(start))) | _waiting(scope)
            if not scope.frame.is_member:
                scope.frame.brief = initial_brief(state | {"given": []})
            if state.get("items") is not None:
                update |= {"items": None, "given": Overwrite([{"items": state["items"]}])}
            return update

        async def finish(state: Any, scope: Scope) -> dict[str, Any]:
            ending = validate_ending(
                conclude(state), self.pattern, self.schemas[self.output_schema]
            )
            return await finish_run(self.name, ending, state, scope, amend)

        self.add_node(BEGIN, Node(BEGIN, begin, self.channels))
        self.add_node(FINISH, Node(FINISH, finish, self.channels))
        self.add_edge(START, BEGIN)
        self.add_edge(FINISH, END)
        self.dead_ends = find_dead_ends(self, self.pattern)
        graph = self.compile(checkpointer, name=self.name)
        # `compile` takes no class to make, and the subclass adds no fields.
        graph.__class__ = TeamGraph
        return cast(TeamGraph, graph)

    def check(self, settings: Settings, vars: Mapping[str, Any] | None) -> None:
        if vars is not None:
            fill_template(self.instructions, vars, self.name)
        for member in self.roster:
            member.check(settings, vars)

    def checked(self, input: dict[str, Any]) -> dict[str, Any]:
        if searchers := self.searchers:
            libraries = [library for team in searchers for library in team.libraries or ()]
            input = input | {"sources": validate_sources(input.get("sources"), libraries)}
        if not self.takes_items:
            return input
        return input | {"items": validate_items(input, needed=self.input_shape is ITEMS)}

    def _add(self, name: str, body: NodeBody, member: Member | None, repeats: bool) -> str:
        name = node_name(name)
        while name in self.nodes or name in (BEGIN, FINISH, START, END):
            name += "_"
        self.add_node(name, Node(name, body, self.channels, member, repeats))
        return name


def _nowhere(state: Any) -> list[str]:
    return []


def _waiting(scope: Scope) -> dict[str, Any]:
    return {
        "status": "waiting",
        "issues": [],
        "usage": scope.frame.run.session.budget.spent.usage(),
    }
