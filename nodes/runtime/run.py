"""A run is one call of the outermost graph. A frame is the place of a nested graph within it."""

import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, NamedTuple

from langchain_core.runnables import RunnableConfig

from ...knowledge.search.limits import Limits
from ...models import Shape
from ...models.calls.session import ModelSession
from ...models.limiter import Limiter
from ...state import Step, StepEvent
from ...state.content import digest_of, storable
from .brief import Brief
from .journal import Journal
from .redaction import Redaction

# LangGraph passes a key that starts with two underscores down, but neither stores nor traces it.
_FRAME = "__rolegraph_frame"
_REDACTED = "redacted "
MOST_NESTED = 100


class Run:
    """What all the graphs and members of one run share."""

    def __init__(
        self, session: ModelSession, recursion_limit: int | None, journal: Journal | None
    ) -> None:
        self.journal = journal
        self.kept: dict[str, Any] = journal.kept if journal else {}
        """Plain data that outlives any one step, such as which payments have been made."""
        self.session = session
        self.settings = session.settings
        self.function_slots = Limiter(session.settings.max_concurrency)
        self.recursion_limit = recursion_limit
        """The caller's limit, which applies to users' graphs. Patterns have caps of their own."""
        self.stop: Future[None] = Future()
        self.is_repeat = False
        """Whether this starts again a run that ended on a limit, and so takes its place."""
        self.redactions: dict[tuple[str, ...], Redaction] = {}
        """For the path of each graph, what the guards in it have removed from their input."""
        self._redacting = threading.Lock()
        for key, kept in self.kept.items():
            if key.startswith(_REDACTED):
                self._add_redaction(**kept)

    async def redact(self, redaction: Redaction, path: tuple[str, ...]) -> None:
        """Keep what a guard removed out of the graph at `path` and those around it, for good."""
        if redaction:
            kept: dict[str, Any] = {**redaction.texts, "path": list(path)}
            self._add_redaction(**kept)
            if self.journal:
                await self.journal.keep(f"{_REDACTED}{digest_of(kept)}", storable(kept))

    def _add_redaction(self, path: list[str], **texts: dict[str, str]) -> None:
        with self._redacting:
            for around in (tuple(path[:length]) for length in range(len(path) + 1)):
                self.redactions.setdefault(around, Redaction()).add(**texts)

    def cancel(self) -> None:
        """End every wait in a sync run."""
        with suppress(InvalidStateError):
            self.stop.set_result(None)


class Backstop(NamedTuple):
    """The number of steps that a graph should take, and how many more it may take."""

    expected: float
    extra: int


# This is no dataclass, because servers serialise those in a config and it leads to API keys.
class Frame:
    """One level of nesting: a graph, an agent's tool loop, or a user's function or graph."""

    def __init__(
        self, run: Run, path: tuple[str, ...], outer: "Frame | None", *, checkpointed: bool
    ) -> None:
        self.run = run
        self.path = path
        self.outer = outer
        self.checkpointed = checkpointed
        self.depth: int = outer.depth if outer else 0
        """How many rolegraph graphs are around this frame, with its own."""
        self.limits: Limits = outer.limits if outer else ()
        """The limits on documents that hold for all that runs in this frame."""
        self.graph: object | None = None
        """The rolegraph graph that runs in this frame, if one does."""
        self.backstop: Backstop | None = None
        self.brief: Brief | None = None
        self.shape: Shape | None = None
        self.gives_answer = outer is None
        self.is_member = False
        """Whether a pattern called the graph as one of its members, and so set its brief."""
        self.steps: list[Step] = []
        """The steps of the graphs that a user's code has called in this frame."""
        self.code_place: str | None = None
        """If a user's code runs in this frame, the checkpoint namespace that it starts in."""
        self.in_function: bool = outer.in_function if outer else False
        """Whether a user's code is around this frame, and so holds a function slot already."""
        self.attempts: tuple[Any, ...] = outer.attempts if outer else ()
        """The steps that are under way around this frame, outermost first."""
        self.announce: Callable[[StepEvent], None] | None = outer.announce if outer else None
        """What is told of steps in place of the graph's stream, inside a guard."""
        self._first_step: int | None = None

    def child(self, name: str) -> "Frame":
        return Frame(self.run, (*self.path, name), self, checkpointed=self.checkpointed)

    def enter(self, graph: Any) -> None:
        """Make this the frame of a rolegraph graph."""
        self.graph, self.backstop = graph, graph.builder.backstop
        self.depth += 1
        require_shallow(self.depth)

    def attach_to(self, config: RunnableConfig, **changes: Any) -> RunnableConfig:
        configurable = {**config.get("configurable", {}), _FRAME: self}
        return {**config, **changes, "configurable": configurable}  # pyright: ignore

    def check_backstop(self, step: int) -> None:
        """Stop a loop that has no cap, and warn of it a tenth of the way there."""
        # LangGraph numbers a thread's steps on from its earlier runs.
        if self._first_step is None:
            self._first_step = step
        if self.backstop is None:
            return
        steps, (expected, extra) = step - self._first_step, self.backstop
        if steps > expected + extra or steps == expected + extra // 10 + 1:
            message = (
                f"{'/'.join(self.path)} took {steps:,} steps without reaching FINISH. Give its "
                "loop a cap, and record a long one with team.expect or build(backstop=...)."
            )
            if steps > expected + extra:
                raise ValueError(message)
            warnings.warn(message, stacklevel=1)


def require_shallow(depth: int) -> None:
    if depth > MOST_NESTED:
        raise ValueError(f"Teams can be nested at most {MOST_NESTED} deep.")


def find_frame(config: RunnableConfig | None) -> Frame | None:
    return (config or {}).get("configurable", {}).get(_FRAME)
