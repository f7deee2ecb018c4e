"""A run, which is the outermost graph with all that is nested in it, and a graph's place in it."""

from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from langchain_core.runnables import RunnableConfig

from ...models import Shape
from ...models.calls.session import ModelSession
from ...models.limiter import Limiter
from ...state import Step
from .brief import Brief
from .journal import Journal

if TYPE_CHECKING:
    from .graph import TeamGraph

# LangGraph passes a key that starts with two underscores down, but neither stores nor traces it.
_FRAME = "__rolegraph_frame"


class Run:
    def __init__(
        self, session: ModelSession, recursion_limit: int | None, journal: Journal | None
    ) -> None:
        self.journal = journal
        self.session = session
        self.settings = session.settings
        self.functions = Limiter(session.settings.max_concurrency)
        self.recursion_limit = recursion_limit
        """The caller's, which holds for users' graphs. Patterns have caps of their own."""
        self.stop: Future[None] = Future()

    def cancel(self) -> None:
        """End every wait in a sync run."""
        with suppress(InvalidStateError):
            self.stop.set_result(None)


# Not a dataclass: servers serialise those when they meet one in a config, and this leads to keys.
class Frame:
    def __init__(
        self,
        run: Run,
        path: tuple[str, ...],
        *,
        checkpointed: bool,
        graph: "TeamGraph | None" = None,
        outer: "Frame | None" = None,
    ) -> None:
        self.run = run
        self.path = path
        self.checkpointed = checkpointed
        self.graph = graph
        """The graph that the frame is for, or `None` around a user's own code."""
        self.outer = outer
        self.brief: Brief | None = None
        self.shape: Shape | None = None
        self.gives_answer = outer is None
        self.is_member = False
        self.steps: list[Step] = []
        """Around a user's code: the steps of the graphs that it called."""
        self.in_function: bool = outer.in_function if outer else False
        """A user's function or graph is around it, and holds one of the run's slots."""
        self.backstop = graph.builder.backstop if graph else None
        self._first_step: int | None = None

    def note_step(self, step: int) -> None:
        # A thread's steps are numbered on from its earlier runs.
        if self._first_step is None:
            self._first_step = step
        if self.backstop:
            self.backstop.check(step - self._first_step, self.path)

    def attach_to(self, config: RunnableConfig, **changes: Any) -> RunnableConfig:
        configurable = {**config.get("configurable", {}), _FRAME: self}
        return {**config, **changes, "configurable": configurable}  # pyright: ignore


def find_frame(config: RunnableConfig | None) -> Frame | None:
    return (config or {}).get("configurable", {}).get(_FRAME)
