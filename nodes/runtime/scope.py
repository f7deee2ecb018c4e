"""What a pattern's node works with: the graph's brief, and the one way to ask a member."""

from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.config import get_config
from langgraph.errors import GraphInterrupt
from langgraph.func import task

from ...models import Shape, bridge
from ...state import Outcome, Settings, Step
from .brief import Brief
from .member import Member, require_member
from .outcomes import run_member
from .run import Frame, find_frame


class Scope:
    def __init__(self, config: RunnableConfig, *, saved_with_node: Member | None = None) -> None:
        frame = find_frame(config)
        assert frame is not None
        self.frame: Frame = frame
        self.config = config
        self.steps: list[Step] = []
        self._saved_with_node = saved_with_node

    @property
    def brief(self) -> Brief:
        """What this graph was asked. Members' briefs are made from it with `plus`."""
        assert self.frame.brief is not None
        return self.frame.brief

    @property
    def shape(self) -> Shape | None:
        """What this graph's result must be. Pass it on to the members that give that result."""
        return self.frame.shape

    def for_result(self, brief: Brief) -> Brief:
        """For the member whose result will be this graph's as it stands, with no review."""
        return brief.plus(shape=self.frame.shape, gives_answer=self.frame.gives_answer)

    def inside(self, name: str) -> "Scope":
        """A scope for what a member asks in its turn, such as its tools. It shares these steps."""
        outer = self.frame
        frame = Frame(outer.run, (*outer.path, name), checkpointed=outer.checkpointed, outer=outer)
        scope = Scope(frame.attach_to(self.config), saved_with_node=self._saved_with_node)
        scope.steps = self.steps
        return scope

    @property
    def settings(self) -> Settings:
        return self.frame.run.settings

    async def ask(self, member: Member, brief: Brief) -> Outcome:
        """Run a member and trace it. If the node is run again on resume, this is not."""
        require_member(member)
        if not isinstance(brief, Brief):
            raise TypeError("A member is asked with scope.brief, or with scope.brief.plus(...).")
        if member.is_team or member is self._saved_with_node or not self.frame.checkpointed:
            self._saved_with_node = None
            return await run_member(member, brief, self)
        return await self.once(member.name, lambda scope: run_member(member, brief, scope))

    async def once(self, name: str, work: Callable[["Scope"], Awaitable[Any]]) -> Any:
        """Do work that gives plain data, and is not done again if the node is."""
        if not self.frame.checkpointed:
            return await work(self)
        return (await self.join([self.start(name, work)]))[0]

    def start(
        self, name: str, work: Callable[["Scope"], Awaitable[Any]], *, asks: Member | None = None
    ) -> Future[Any]:
        """Begin work that runs beside the node, and whose plain-data value is checkpointed.

        LangGraph matches saved values by the order of starting, so that must not depend on timing.
        `asks` names the member, if asking it once is all that the work does.
        """

        async def recorded() -> dict[str, Any]:
            scope = Scope(self.frame.attach_to(get_config()), saved_with_node=asks)
            return {"value": await work(scope), "steps": scope.steps}

        def blocking() -> dict[str, Any]:
            return bridge.drive(recorded(), self.frame.run.stop)

        body: Callable[[], Any] = blocking if bridge.blocking() else recorded
        return task(name=f"{node_name(name)}.run")(body)()

    async def after(self, started: Future[Any]) -> Any:
        """The value of other work that this work needs. If that pauses, so does this."""
        try:
            return (await bridge.wait(started))["value"]
        except GraphInterrupt:
            raise GraphInterrupt(()) from None

    async def join(self, started: Sequence[Future[Any]]) -> list[Any]:
        """The values of started work, whose steps now count as this node's.

        All of it runs as far as it can before a pause or an error is raised, so none is wasted.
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
    """LangGraph separates the parts of a namespace with these characters."""
    return name.replace(":", "_").replace("|", "_")
