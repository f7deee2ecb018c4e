"""What a compiled graph knows about itself: its members, how often they run, and its input."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any, Literal

from langgraph.graph import StateGraph

from ...knowledge import Library
from ...models import Shape
from ...state import Settings, TeamInput
from .cited import CitedOutput
from .inputs import validate_input, validate_items
from .items import ITEMS
from .member import Member
from .run import Backstop
from .sources import spelt_out, validate_sources
from .templates import fill_template

BEGIN = "begin"
"""The node that a pattern's first edges start from. It prepares the state for a new run."""
FINISH = "finish"
"""The node that a pattern's last edges lead to. It writes the result and the status."""

Order = Literal["in_turn", "together", "one_of", "in_waves", "each_item", "overlapping"]
"""How the members of a phase run. See `Team.expect`."""


@dataclass(frozen=True)
class Phase:
    """How often some members run when none of them fails. Costs are estimated from this."""

    members: tuple[Member, ...]
    least: int
    most: int
    order: Order
    reads: int | None = None
    """How many of the graph's other results one member is shown at most. `None` means all."""
    material: int = 0
    """How many tokens of other material, such as evidence, it is shown at most."""
    items: int | None = None
    """With the order `each_item`, the cap on items, if the graph has one."""
    group_characters: int | None = None
    """A reducer takes this many characters at a time, and so may run more often than `most`."""
    label_characters: int = 0
    """How many characters at most stand before each result that a reducer is shown."""
    usual: float | None = None
    """How often they run on average, counted as `least` and `most` are."""

    @property
    def most_runs(self) -> float:
        items = (self.items or inf) if self.order == "each_item" else 1
        return self.most and self.most * len(self.members) * items


class Blueprint(StateGraph[Any, Any, Any, Any]):
    """The part of a `Team` that is needed at run time. It is a graph's `builder`."""

    roster: Iterable[Member]

    def __init__(self, pattern: str, state: type, output: type, name: str | None) -> None:
        super().__init__(state, Settings, input_schema=TeamInput, output_schema=output)
        if name is not None and not (isinstance(name, str) and name.strip()):
            raise ValueError(f"A graph's name must be some text, not {name!r}.")
        self.pattern = pattern
        self.given_name = name
        self.name = name or pattern
        self.path: tuple[str, ...] = (self.name,)
        self.phases: list[Phase] = []
        self.input_shape: Shape | None = None
        """The form of data that a stage before this graph has to give."""
        self.libraries: list[Library] | None = None
        """The libraries that the pattern searches, or `None` if it does not search."""
        self.instructions = ""
        """The user's instructions for the whole team, which the input's `vars` must fill."""
        self.guards_input = False
        self.passes_evidence_up = False
        """Whether its `evidence` and `claims` are those of the teams in it."""
        self.backstop: Backstop | None = None
        self.dead_ends: list[str] = []

    @cached_property
    def inner_teams(self) -> list["Blueprint"]:
        """The teams that are its members, or its members' tools."""
        return [team for member in self.roster for team in _teams_in(member)]

    @property
    def searchers(self) -> list["Blueprint"]:
        """The teams that search, among this one and those nested in it."""
        found = [searcher for team in self.inner_teams for searcher in team.searchers]
        return found if self.libraries is None else [self, *found]

    @property
    def _all_libraries(self) -> list[Library]:
        return [library for team in self.searchers for library in team.libraries or ()]

    @property
    def cites(self) -> bool:
        """Whether its output has `evidence` and `claims`."""
        return CitedOutput.__annotations__.keys() <= self.schemas[self.output_schema].keys()

    @cached_property
    def hides_input(self) -> bool:
        """Whether its state can hold text that a guard in it has yet to remove."""
        return self.guards_input or any(team.hides_input for team in self.inner_teams)

    @cached_property
    def most_nodes(self) -> int:
        return max([len(self.nodes), *(team.most_nodes for team in self.inner_teams)])

    @cached_property
    def depth(self) -> int:
        return 1 + max((team.depth for team in self.inner_teams), default=0)

    @property
    def takes_items(self) -> bool:
        return self.input_shape is ITEMS or any(member.takes_items for member in self.roster)

    def check(self, settings: Settings, vars: Mapping[str, Any] | None) -> None:
        """Raise `ValueError` for a mistake that can be seen before any request is sent."""
        if vars is not None:
            fill_template(self.instructions, vars, self.name)
        for member in self.roster:
            member.check(settings, vars)

    def prepare_state(self, stored: dict[str, Any]) -> dict[str, Any]:
        """An older stored run has its `sources` as they were typed, and not yet in full."""
        names = stored.get("sources") or ()
        spelt = [full for name in names for full in spelt_out(name, self._all_libraries) or [name]]
        return stored | {"sources": spelt} if spelt else stored

    def prepare_input(self, given: Any) -> dict[str, Any]:
        input = validate_input(given)
        if self.searchers:
            input["sources"] = validate_sources(input.get("sources"), self._all_libraries)
        if self.takes_items:
            input["items"] = validate_items(input, needed=self.input_shape is ITEMS)
        return input


def _teams_in(member: Member) -> Iterator[Blueprint]:
    if isinstance(team := getattr(member.subgraph, "builder", None), Blueprint):
        yield team
    tools: Any = getattr(member, "tools", ())
    for tool in () if callable(tools) else tools:
        yield from _teams_in(tool.member)
