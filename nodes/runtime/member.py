"""The member protocol: a pattern's node calls `Scope.ask`, which calls `Member.perform`."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.func import task

from ...knowledge.search.limits import enforcing
from ...models import Fault, ModelError, Shape, bridge
from ...state import Outcome, Settings, Step
from ...state.content import digest_of
from .brief import Brief
from .deadline import before_deadline
from .recorder import StepRecorder
from .replay import Asked
from .results import Work
from .run import Frame, find_frame


class Member(ABC):
    """An agent, a function or a graph, as a pattern sees it. `Team.enrol` makes these."""

    name: str
    description: str = ""
    """What planners, routers and moderators are told about this member."""
    subgraph: Runnable | None = None
    """The graph that drawings show inside this member's node."""
    is_team: bool = False
    """Whether it is a rolegraph graph, which traces and checkpoints its own members."""
    reads_prompt: bool = False
    """Whether a model reads its input, which must then fit a context window."""
    takes_items: bool = False
    """Whether it holds a `map_reduce`, so that the run's input can have `items`."""
    guards_input: bool = False
    """Whether it passes on its input, but neither the results so far nor the task around it."""
    input_shape: Shape | None = None
    """The form of data that the stage before this member has to give."""

    def rename(self, name: str) -> None:
        self.name = name

    def check(self, settings: Settings, vars: Mapping[str, Any] | None) -> None:  # noqa: B027
        """Raise `ValueError` for a mistake that can be seen before any request is sent."""

    @abstractmethod
    async def perform(self, brief: Brief, scope: "Scope", work: Work) -> None:
        """Do the task. Fill in `work` as you go, so that spending is known even after an error."""


def require_member(given: Any) -> Member:
    if not isinstance(given, Member):
        raise TypeError(f"{given!r} is not a member yet. Use what team.enrol(...) gives for it.")
    return given


class Scope:
    """A node's handle on the run. It has the graph's task, and the one way to run a member."""

    def __init__(self, config: RunnableConfig, *, saved_with_node: Member | None = None) -> None:
        frame = find_frame(config)
        assert frame is not None
        self.frame: Frame = frame
        self.config = config
        self.steps: list[Step] = []
        # A node that asks one member once is a checkpoint already, and needs no task for it.
        self._saved_with_node = saved_with_node
        # What led up to this point, by which a run that starts again finds its earlier work.
        self._so_far: Any = None

    @property
    def brief(self) -> Brief:
        """What this graph was asked. Make each member's brief from it with `plus`."""
        assert self.frame.brief is not None
        return self.frame.brief

    @property
    def shape(self) -> Shape | None:
        """The form that this graph's result must take, as when the graph serves as a reviewer."""
        return self.frame.shape

    @property
    def settings(self) -> Settings:
        """The settings of the whole run."""
        return self.frame.run.settings

    @property
    def sources(self) -> list[str] | None:
        """The documents that the input of this graph, or of one around it, limits searches to."""
        frame: Frame | None = self.frame
        while frame and not (frame.brief and frame.brief.sources):
            frame = frame.outer
        return frame.brief.sources if frame and frame.brief else None

    def for_result(self, brief: Brief) -> Brief:
        """Mark the brief of the member whose result will be this graph's, without a review.

        That member must then follow `shape`, and its text can be streamed to the reader.
        """
        return brief.plus(shape=self.frame.shape, gives_answer=self.frame.gives_answer)

    def inside(self, name: str) -> "Scope":
        """Return a scope for what the member `name` runs in its own step, such as its tools."""
        scope = Scope(self.frame.child(name).attach_to(self.config))
        scope.steps, scope._so_far = self.steps, self._so_far
        return scope

    async def ask(self, member: Member, brief: Brief) -> Outcome:
        """Run a member, add its step to the trace, and return its outcome.

        A member that fails gives an outcome whose `result` is `None`. Only a pause and a
        `ModelError` are raised. A resumed run does not ask again for an outcome that it has.
        """
        require_member(member)
        if not isinstance(brief, Brief):
            raise TypeError("A member is asked with scope.brief, or with scope.brief.plus(...).")
        if self.frame.checkpointed and not member.is_team and member is not self._saved_with_node:
            started = self.start(member.name, lambda scope: scope.ask(member, brief), asks=member)
            return (await self.join([started]))[0]
        self._saved_with_node = None
        # A tool's frame has no graph. Its arguments are run as they were written and approved.
        if self.frame.graph and (redaction := self.frame.run.redactions.get(self.frame.path)):
            brief = redaction.of_brief(brief, for_guard=member.guards_input)
        if member.is_team:
            done = await self._perform(member, brief)
        else:
            perform = partial(self._perform, member, brief)
            done = await self._replayed(member.name, brief.identity, perform)
        self.steps.extend(done["steps"])
        return done["value"]

    async def _perform(self, member: Member, brief: Brief) -> dict[str, Any]:
        recorder = StepRecorder(member.name, brief, self.frame, is_team=member.is_team)
        perform = partial(member.perform, brief, self, recorder.work)
        try:
            await (perform() if member.is_team else before_deadline(perform, self.frame))
            recorder.validate_result()
        except (GraphBubbleUp, ModelError, bridge.Cancelled):
            raise
        except Exception as error:
            # A nested team turns its members' errors into issues, so this is a bug in a pattern.
            if member.is_team and not isinstance(error, Fault):
                raise
            recorder.record_error(error)
        outcome = recorder.finish(self.config.get("metadata", {}).get("langgraph_node", ""))
        return {"value": outcome, "steps": recorder.work.steps}

    async def _replayed(
        self, name: str, question: Callable[[], Any], work: Callable[[], Awaitable[dict[str, Any]]]
    ) -> dict[str, Any]:
        """Do the work and record it, unless the run did it before it ended on a limit."""
        run = self.frame.run
        if not (log := run.journal and run.journal.replay):
            return await work()
        asked = Asked.of([*self.frame.path, name], question(), self.config)
        self._so_far = asked.key
        if (done := await log.take(asked)) is None:
            done = await work()
            if not run.session.tells_of_refusal(done):
                await log.record(asked, done)
        return done

    async def once(self, name: str, work: Callable[["Scope"], Awaitable[Any]]) -> Any:
        """Run `work`, and checkpoint the plain data that it returns so that a resume skips it."""
        if not self.frame.checkpointed:
            return await work(self)
        so_far = self._so_far

        async def replayed(scope: Scope) -> Any:
            async def perform() -> dict[str, Any]:
                return {"value": await work(scope), "steps": scope.steps}

            done = await scope._replayed(name, lambda: so_far, perform)
            scope.steps = done["steps"]
            return done["value"]

        [value] = await self.join([self.start(name, replayed)])
        self._so_far = digest_of([so_far, value])
        return value

    def start(
        self, name: str, work: Callable[["Scope"], Awaitable[Any]], *, asks: Member | None = None
    ) -> Future[Any]:
        """Start `work` as a LangGraph task that runs beside the node. Collect it with `join`.

        LangGraph matches saved values to tasks by the order in which they started, so that order
        must not depend on timing. Pass `asks` if all that the work does is ask that member once.
        """

        async def recorded() -> dict[str, Any]:
            scope = Scope(self.frame.attach_to(get_config()), saved_with_node=asks)
            with enforcing(self.frame.limits):
                return {"value": await work(scope), "steps": scope.steps}

        def blocking() -> dict[str, Any]:
            return bridge.drive(recorded(), self.frame.run.stop)

        body: Callable[[], Any] = blocking if bridge.blocking() else recorded
        return task(name=f"{node_name(name)}.run")(body)()

    async def after(self, started: Future[Any]) -> Any:
        """Wait, inside one task, for the value of another. If that one pauses, so does this."""
        try:
            return (await bridge.wait(started))["value"]
        except GraphInterrupt:
            raise GraphInterrupt(()) from None

    async def join(self, started: Sequence[Future[Any]]) -> list[Any]:
        """Wait for tasks, add their steps to this node's, and return their values.

        Every task runs as far as it can before a pause or an error is raised, so none is wasted.
        """
        values, errors = [], []
        for future in started:
            try:
                saved = await bridge.wait(future)
            except Exception as error:
                errors.append(error)
            else:
                self.steps.extend(saved["steps"])
                values.append(saved["value"])
        for error in errors:
            if not isinstance(error, GraphInterrupt):
                raise error
        if errors:
            raise GraphInterrupt([pause for error in errors for pause in error.args[0]])
        return values


def node_name(name: str) -> str:
    """Replace the characters with which LangGraph separates the parts of a namespace."""
    return name.replace(":", "_").replace("|", "_")
