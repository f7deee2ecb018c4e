"""A model with a role."""

from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from pydantic import BaseModel

from ...models import Shape
from ...models.calls.records import ModelCall
from ...models.providers.specs import ModelSpec, model_name, model_prices
from ...state import Settings
from ..builder.team import Team
from ..builder.validation import BEGIN, FINISH
from ..runtime.arguments import require_int
from ..runtime.brief import Brief
from ..runtime.graph import TeamGraph
from ..runtime.member import Member, Work
from ..runtime.scope import Scope
from ..runtime.templates import fill_template
from ..tools.tool import make_tools
from .actions import Actions
from .tool_loop import ToolLoop


class Agent(Member, Runnable[Any, Any]):  # pyright: ignore[reportIncompatibleVariableOverride]
    """A member that is a model with instructions. Alone, it is called just as a graph is.

    `model` is a name or a LangChain chat model, and by default the run's. `output` is a pydantic
    class, which makes the result a validated dict. `description` is what planners and routers
    are told. `max_output_tokens` is the first request's limit: a reply that is cut off at it is
    asked for again with more room.

    `tools` are functions, LangChain tools, members, `Tool`s, a `Workspace` or an `MCPServer`, and
    `max_turns` caps the replies that it can spend on them. With `may_decline`, or a boundary in
    `not_responsible_for`, it can say that it lacks information, that the task is another's, or
    that its confidence is low.
    """

    reads_prompt = True

    def __init__(
        self,
        name: str,
        instructions: str,
        *,
        model: ModelSpec | None = None,
        tools: Iterable[Any] = (),
        output: type[BaseModel] | None = None,
        description: str | None = None,
        temperature: float | None = None,
        max_output_tokens: int | None = None,
        fallback_models: Sequence[ModelSpec] = (),
        not_responsible_for: str | None = None,
        may_decline: bool = False,
        max_turns: int = 25,
    ) -> None:
        if not isinstance(name, str) or not isinstance(instructions, str):
            raise TypeError("An agent's name and instructions must be text.")
        if not name.strip():
            raise ValueError("An agent's name cannot be empty.")
        if isinstance(fallback_models, str | Runnable):
            fallback_models = [fallback_models]
        for given in [*fallback_models] if model is None else [model, *fallback_models]:
            if not isinstance(given, str | Runnable):
                raise TypeError(f"A model is a name or a chat model, not {type(given).__name__}.")
        if output is not None and not (isinstance(output, type) and issubclass(output, BaseModel)):
            raise TypeError(f"output must be a pydantic class, not {output!r}.")
        if max_output_tokens is not None:
            require_int("max_output_tokens", max_output_tokens, least=1)
        self.name = name
        self.instructions = instructions
        self.model = model
        self.output = output
        self.description = description or instructions.strip().partition("\n")[0][:200]
        self.temperature = temperature
        self.max_output_tokens = max_output_tokens
        self.fallback_models = tuple(fallback_models)
        self.tools = make_tools(tools)
        self.not_responsible_for = not_responsible_for
        self.may_decline = may_decline or not_responsible_for is not None
        self.max_turns = require_int("max_turns", max_turns, least=1)
        self._shape = Shape.of(output) if output else None

    def __repr__(self) -> str:
        return f"Agent({self.name!r})"

    def models(self, settings: Settings) -> list[ModelSpec]:
        """The model that it asks in a run with these settings, and then its fallbacks."""
        model = self.model or settings.model
        if model is None:
            raise ValueError(
                f"Agent {self.name!r} has no model. Give it one, pass context={{'model': ...}} "
                "or --model, or set ROLEGRAPH_MODEL."
            )
        return [model, *self.fallback_models]

    def check(self, settings: Settings, vars: Mapping[str, Any] | None) -> None:
        if vars is not None:
            fill_template(self.instructions, vars, self.name)
        for tool in self.tools:
            tool.check(settings, vars)
        for model in self.models(settings):
            if settings.max_cost is not None and model_prices(model, settings) is None:
                name = model_name(model)
                raise ValueError(
                    f"max_cost needs the price of {name!r}, which is not known. Give it in dollars "
                    f"for a million tokens: prices={{{name!r}: {{'input': 0.5, 'output': 2}}}}, "
                    f"or --price {name}=0.5,2."
                )

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        system = fill_template(self.instructions, brief.vars, self.name)
        if self.not_responsible_for:
            system += f"\n\nYou are not responsible for: {self.not_responsible_for}"
        shape = self._shape or brief.shape
        actions = Actions(brief.handoffs or {}, brief.colleagues, self.may_decline)
        prompt = replace(brief.prompt, system=system)
        if actions:
            prompt = replace(prompt, sections=(*prompt.sections, actions.rule))
        call = ModelCall(
            self.name,
            self.models(scope.settings),
            prompt,
            actions.around(shape) if actions else shape,
            self.temperature,
            self.max_output_tokens,
            gives_answer=brief.gives_answer and shape is None,
        )
        await ToolLoop(call, self.tools, actions, brief, work).take(self.max_turns, scope)

    @cached_property
    def graph(self) -> TeamGraph:
        """The agent as a graph of one member."""
        team = Team("single", name=self.name)
        team.path = ()
        team.enrol(self)
        team.expect([self], 1, 1)

        async def answer(state: Any, scope: Scope) -> dict[str, Any]:
            outcome = await scope.ask(self, scope.for_result(scope.brief))
            return {"result": outcome["result"], "issues": outcome["issues"]}

        node = team.add_role(self.name, answer, self)
        team.add_edge(BEGIN, node)
        team.add_edge(node, FINISH)
        return team.build(lambda state: {"result": state["result"], "issues": state["issues"]})

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return self.graph.invoke(input, config, **kwargs)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await self.graph.ainvoke(input, config, **kwargs)

    def stream(
        self, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Iterator[Any]:
        return self.graph.stream(input, config, **kwargs)

    def astream(
        self, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[Any]:
        return self.graph.astream(input, config, **kwargs)
