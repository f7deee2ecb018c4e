"""A built-in role: an agent when the run has a model, and plain code when it has none."""

from collections.abc import Callable, Mapping
from typing import Any

from ...state import Settings
from ..agent import Agent
from ..builder import Brief, Member, Scope, Work
from ..members.function import Function


class DefaultRole(Member):
    """A pattern's default member: `agent` if the run has a model, and otherwise a function.

    `example(brief)` returns a task and a good reply to it, which the agent is shown first.
    """

    reads_prompt = True

    def __init__(
        self,
        agent: Agent,
        without_model: Callable[..., Any],
        example: Callable[[Brief], tuple[str, str]] | None = None,
    ) -> None:
        self._example = example
        self.name = agent.name
        self.description = agent.description
        self._agent = agent
        self._function = Function(agent.name, without_model)

    def rename(self, name: str) -> None:
        self.name = self._agent.name = self._function.name = name

    def under(self, settings: Settings) -> Member:
        return self._agent if settings.model else self._function

    def check(self, settings: Settings, vars: Mapping[str, Any] | None) -> None:
        self.under(settings).check(settings, vars)

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        if self._example:
            brief = brief.plus(prompt=brief.prompt.with_example(*self._example(brief)))
        await self.under(scope.settings).perform(brief, scope, work)
