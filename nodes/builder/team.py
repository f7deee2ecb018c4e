"""`Team`, the builder that every pattern is written with."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from types import new_class
from typing import Any, Generic, Self, cast, get_args

from langgraph.channels import LastValue
from langgraph.graph import END, START
from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer, Overwrite

from ...state import TeamOutput, TeamState
from ...state.team import FullInput, ItemsInput, SourcesInput
from ..members.roster import Roster, own_name
from ..members.types import MemberLike
from ..runtime.arguments import require_int
from ..runtime.blueprint import BEGIN, FINISH, Blueprint, Order, Phase
from ..runtime.cited import CitedOutput, cited_in
from ..runtime.graph import OutputT, TeamGraph
from ..runtime.inputs import initial_brief
from ..runtime.member import Member, Scope, node_name, require_member
from ..runtime.run import Backstop, require_shallow
from .finish import Amend, answer_turn, finish_run
from .node import Node, NodeBody, Route
from .redacting import finish_redacted
from .reset import reset_state
from .validation import find_dead_ends, validate_ending

Conclude = Callable[[Any], Mapping[str, Any]]
"""Takes the last state, and returns `result`, `issues` and the pattern's own output keys."""

# This is about the number of steps that LangGraph allows a graph by default.
BACKSTOP = 10_000

# The keys say whether a graph takes `items`, and whether it takes `sources`.
_WIDER_INPUTS = {(True, False): ItemsInput, (False, True): SourcesInput, (True, True): FullInput}


class Team(Blueprint, Generic[OutputT]):
    """A `StateGraph` that knows its members. Use it to write a pattern of your own.

    Enrol the members, add nodes, wire them from `BEGIN` to `FINISH`, and call `build`. `pattern`
    is the kind of graph, and `name` the name of this one. `state` extends `TeamState`, and
    `output` extends `TeamOutput` with the keys that callers get.
    """

    def __init__(
        self,
        pattern: str,
        state: type = TeamState,
        output: type[OutputT] = TeamOutput,
        *,
        name: str | None = None,
    ) -> None:
        super().__init__(pattern, state, output, name)
        self.roster = self._roster = Roster()
        self._drawn: dict[str, list[str]] = {}

    def enrol(self, *given: MemberLike) -> list[Member]:
        """Make members of agents, functions and graphs. Each must have a name of its own."""
        if not given:
            raise ValueError(f"{self.pattern} needs at least one member.")
        return self._roster.enrol(given)

    def enrol_in_turn(self, *given: MemberLike) -> list[Member]:
        """As `enrol`, for members that take turns, so that one can be given more than once."""
        # Each mention of an unnamed one is a member of its own, with its own number.
        keys = [(id(one), own_name(one) or at) for at, one in enumerate(given)]
        distinct = dict(zip(keys, given, strict=True))
        members = dict(zip(distinct, self.enrol(*distinct.values()), strict=True))
        return [members[key] for key in keys]

    def enrol_role(self, given: MemberLike) -> Member:
        """Make one member for a role. It may have another role in the team already."""
        return self._roster.enrol_role(given)

    def enrol_default(self, member: Member) -> Member:
        """Add a pattern's default member, which is renamed if a user's member has its name."""
        return self._roster.enrol_default(member)

    def expect(
        self,
        members: Sequence[Member],
        least: int,
        most: int,
        order: Order = "in_turn",
        **shown: Any,
    ) -> None:
        """Record how many times these members run, so that `estimate` can price the graph.

        With the order `in_turn`, `together` or `overlapping`, the counts are for each member.
        With `one_of` or `in_waves` they are for the group, and with `each_item` for one item.
        `reads=` is how many other results a member is shown, and `material=` how many more tokens.
        `usual=` is the average count, for the likely figure. By default it is near `least`.
        """
        if order not in get_args(Order):
            orders = ", ".join(get_args(Order))
            message = f"order={order!r} is taken as in_turn. The orders are {orders}."
            warnings.warn(message, stacklevel=2)
        if members:
            self.phases.append(Phase(tuple(members), least, most, order, **shown))

    def add_role(self, name: str, body: NodeBody, member: Member, *, repeats: bool = False) -> str:
        """Add a node whose `body(state, scope)` asks `member`, and return the node's name.

        Pass `repeats=True` if the body may ask more than once, so that each ask is checkpointed.
        """
        return self._add(name, body, require_member(member), repeats)

    def add_step(self, name: str, body: NodeBody) -> str:
        """Add a node that belongs to no one member, and return its name."""
        return self._add(name, body, None, False)

    def add_junction(self, name: str) -> str:
        """Add a node that does nothing, so that many nodes can share a route. Return its name."""
        return self.add_step(name, lambda state, scope: None)

    def add_drawn(self, member: Member, inside: str) -> None:
        """Show in drawings a further member that the node `inside` asks."""

        async def never(state: Any, scope: Scope) -> dict[str, Any]:
            raise ValueError(f"{member.name!r} runs inside {inside!r}, and cannot start alone.")

        self._drawn.setdefault(inside, []).append(self.add_role(member.name, never, member))

    def add_edge(self, start_key: str | list[str], end_key: str) -> Self:
        """Add an edge as in LangGraph. From a list of nodes, it waits for all of them."""
        if end_key == FINISH and not isinstance(start_key, str):
            # LangGraph wants the target of a join to exist already, and `build` adds FINISH later.
            end_key = self.add_junction("join")
            super().add_edge(end_key, FINISH)
        return super().add_edge(start_key, end_key)

    def add_route(self, source: str, choose: Callable[[Any], Any], targets: Any) -> None:
        """Add a conditional edge. `choose(state)` returns a target, a list of them, or `Send`s.

        `targets` lists the nodes that can be chosen, or maps labels to them.
        """
        self.add_conditional_edges(source, Route(choose, targets), targets)

    def build(
        self,
        conclude: Conclude,
        *,
        start: Mapping[str, Any] = {},
        amend: Amend | None = None,
        backstop: int | None = BACKSTOP,
        checkpointer: Checkpointer = None,
        store: BaseStore | None = None,
    ) -> TeamGraph[OutputT]:
        """Add the `BEGIN` and `FINISH` nodes, and compile the graph.

        `conclude(state)` returns `result` and `issues`, from which the status follows. Each run
        begins with the values in `start`. Other keys begin empty if they grow, or else as `None`.
        `amend(state, result)` returns the output keys that change when a person edits the result.
        A run that takes `backstop` steps more than `expect` has recorded raises `ValueError`.
        """
        require_shallow(self.depth)
        if backstop is not None:
            expected = len(self.nodes) * (1 + sum(phase.most_runs for phase in self.phases))
            self.backstop = Backstop(expected, require_int("backstop", backstop, least=1))
        if schema := _WIDER_INPUTS.get((self.takes_items, bool(self.searchers))):
            self.schemas[schema] = {key: self.channels[key] for key in schema.__annotations__}
            self.input_schema = schema
        if any(team.cites for team in self.inner_teams):
            self._add_cited_output()
        for inside, drawn in self._drawn.items():
            self.add_route(inside, _nowhere, drawn)
            for name in drawn:
                self.add_route(name, _nowhere, [inside])
        kept = {"history", *FullInput.__annotations__}
        channels = {key: c for key, c in self.schemas[self.state_schema].items() if key not in kept}

        async def begin(state: Any, scope: Scope) -> dict[str, Any]:
            update = reset_state(channels, state, deepcopy(dict(start)))
            usage = scope.frame.run.session.budget.spent.usage()
            update |= {"status": "waiting", "issues": [], "usage": usage}
            if self.passes_evidence_up:
                update |= cited_in([], None)
            if scope.frame.run.is_repeat and not scope.frame.outer and answer_turn(state):
                # The turn that the limit cut short is about to be taken again.
                state = state | {"history": state["history"][:-2]}
                update["history"] = Overwrite(state["history"])
            if not scope.frame.is_member:
                scope.frame.brief = initial_brief(state | {"given": []})
            if state.get("items") is not None:
                update |= {"items": None, "given": Overwrite([{"items": state["items"]}])}
            return update

        async def finish(state: Any, scope: Scope) -> dict[str, Any]:
            keys = self.schemas[self.output_schema]
            ending = validate_ending(conclude(state), self.pattern, keys)
            if self.passes_evidence_up:
                ending |= cited_in(state["trace"], ending["result"])
            conclusion = partial(finish_run, self.name, scope=scope, amend=amend)
            return await finish_redacted(conclusion, ending, state, keys, scope)

        self.add_node(BEGIN, Node(BEGIN, begin, self.channels))
        self.add_node(FINISH, Node(FINISH, finish, self.channels))
        self.add_edge(START, BEGIN)
        self.add_edge(FINISH, END)
        self.dead_ends = find_dead_ends(self, self.pattern)
        return self.compile(checkpointer, store=store)

    def compile(self, checkpointer: Checkpointer = None, **options: Any) -> TeamGraph[OutputT]:  # pyright: ignore[reportIncompatibleMethodOverride]
        """Compile a built team again, with LangGraph's options such as `interrupt_before`."""
        if FINISH not in self.nodes:
            raise ValueError("Call team.build(conclude), which adds BEGIN and FINISH and compiles.")
        options["name"] = options.get("name") or self.name
        return cast(Any, TeamGraph.from_compiled(super().compile(checkpointer, **options)))

    def _add_cited_output(self) -> None:
        keys = CitedOutput.__annotations__
        # A pattern that has such keys already fills them itself.
        if self.channels.keys().isdisjoint(keys):
            own = self.output_schema
            self.output_schema = new_class(own.__name__, (own, CitedOutput))
            self.channels |= {key: LastValue(kind, key) for key, kind in keys.items()}
            self.schemas[self.output_schema] = self.schemas[own] | {
                key: self.channels[key] for key in keys
            }
            self.passes_evidence_up = True

    def _add(self, name: str, body: NodeBody, member: Member | None, repeats: bool) -> str:
        name = node_name(name)
        while name in self.nodes or name in (BEGIN, FINISH, START, END):
            name += "_"
        self.add_node(name, Node(name, body, self.channels, member, repeats))
        return name


def _nowhere(state: Any) -> list[str]:
    return []
