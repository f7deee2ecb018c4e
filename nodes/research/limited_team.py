"""The builder of `research` and `report`, whose `sources` and `where` hold for all they run."""

from inspect import isawaitable
from typing import Any, Self

from ...knowledge.search.limits import DocumentLimit, enforcing, joined
from ..builder import Scope, Team
from ..builder.node import Node, NodeBody
from ..runtime.graph import OutputT


class LimitedTeam(Team[OutputT]):
    """The `sources` of a run's input take the place of its own. Every `where` holds."""

    _limit = DocumentLimit()

    def limit_documents(self, sources: list[str] | None, where: Any) -> None:
        self._limit = DocumentLimit.of(sources, where)

    def add_node(self, node: Any, action: Any = None, **options: Any) -> Self:  # pyright: ignore[reportIncompatibleMethodOverride]
        if isinstance(action, Node):
            action.body = self._limited(action.body)
        return super().add_node(node, action, **options)

    def _limited(self, body: NodeBody) -> NodeBody:
        async def limited(state: Any, scope: Scope) -> dict[str, Any] | None:
            own = self._limit._replace(sources=scope.sources or self._limit.sources)
            # The frame takes the limit to tasks, tools and nested graphs, in whatever thread.
            scope.frame.limits = joined(scope.frame.limits, (own,))
            with enforcing([own]):
                update = body(state, scope)
                return await update if isawaitable(update) else update

        return limited
