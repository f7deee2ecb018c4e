"""Makes a LangGraph node, sync and async, of one coroutine function."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda

from ..models import ModelError, bridge
from .member import Member
from .scope import Scope

BEGIN = "begin"
FINISH = "finish"

NodeBody = Callable[[Any, Scope], Awaitable[dict[str, Any]]]
"""Takes the state and a scope, and gives an update. It may await only the scope's methods."""


class Node(RunnableLambda[Any, dict[str, Any]]):
    """A `RunnableLambda` since that is where LangGraph looks for nested graphs."""

    def __init__(self, name: str, body: NodeBody, member: Member | None, repeats: bool) -> None:
        super().__init__(self.invoke, afunc=self.ainvoke, name=name)  # pyright: ignore
        self.body = body
        self.member = member
        self._saved_with_node = None if repeats else member

    @property
    def deps(self) -> list[Runnable]:  # pyright: ignore[reportIncompatibleVariableOverride]
        return [self.member.subgraph] if self.member and self.member.subgraph else []

    # These skip the inherited methods, whose second layer of callbacks costs as much as the node.
    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> dict[str, Any]:
        scope = Scope(config or {}, saved_with_node=self._saved_with_node)
        return bridge.drive(self._run(input, scope), scope.frame.run.stop)

    async def ainvoke(
        self, input: Any, config: RunnableConfig | None = None, **_: Any
    ) -> dict[str, Any]:
        scope = Scope(config or {}, saved_with_node=self._saved_with_node)
        return await bridge.suspending(self._run(input, scope))

    async def _run(self, state: Any, scope: Scope) -> dict[str, Any]:
        bridge.raise_if_cancelled()
        try:
            update = await self.body(state, scope)
        except ModelError as error:
            # The run is over, unless a user's code catches this, so other branches must stop.
            if not scope.frame.in_function:
                scope.frame.run.account.ended_by = str(error)
            raise
        return update | {"trace": scope.steps} if scope.steps else update


class Route(Runnable[Any, Any]):
    """A conditional edge's function, called in place. LangGraph would send it to a thread."""

    def __init__(self, choose: Callable[[Any], Any]) -> None:
        self.name = getattr(choose, "__name__", None)
        self._choose = choose

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        return self._choose(input)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        return self._choose(input)
