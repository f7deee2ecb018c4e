"""`Agent`, the member that is a model with instructions."""

import inspect
import json
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer, ensure_valid_checkpointer
from pydantic import BaseModel
from typing_extensions import TypeVar

from ...models import Shape
from ...models.calls.override import models_in_force
from ...models.calls.records import ModelCall
from ...models.providers.specs import ModelSpec, model_name, model_prices
from ...state import Context, GraphInput, Settings, TeamOutput
from ..builder import BEGIN, FINISH, Brief, Member, Scope, Team, TeamGraph, Work, require_int
from ..members.attempts import attempt
from ..members.function import require_function_of_step
from ..runtime.templates import fill_template
from ..tools.tool import Tool
from ..tools.toolset import Tools, declared_tools, make_tools
from .actions import Actions
from .dialogue import Dialogue
from .memory import with_own_calls
from .per_step import Instructions, equip, write_instructions
from .tool_loop import ToolLoop
from .turn import add_to_work, ask_model

if TYPE_CHECKING:
    from langchain.agents.middleware import AgentMiddleware

    from .middleware import MiddlewareStack

ResultT = TypeVar("ResultT", bound=BaseModel, default=Any, covariant=True)


class Agent(Member, Runnable[Any, Any], Generic[ResultT]):  # pyright: ignore[reportIncompatibleVariableOverride]
    """A model with instructions. Use it as a member of any pattern, or invoke it alone.

    Args:
        name: Its name in traces, drawings and issues.
        instructions: Its system prompt, in which the input's `vars` fill each `{{name}}`. Or a
            function of the step, sync or async, that returns it.
        model: A model's name or a LangChain chat model. By default it is the run's model.
        tools: Functions, LangChain tools and toolkits, members, `Tool`s, a `Workspace` or an
            `MCPServer`. Or a function of the step, sync or async, that returns a list of them.
        output: A pydantic class for structured output. The result is then a validated dict, which
            `parse` turns into an instance.
        description: What planners and routers are told. By default the first line of the
            instructions, or of their function's docstring.
        temperature: The model's sampling temperature.
        max_output_tokens: The first request's limit. A reply that is cut off gets more room.
        fallback_models: The models to try in turn if `model` fails.
        not_responsible_for: The work that it should decline as another member's.
        may_decline: Lets it say that it lacks information, or that it could only guess.
        max_turns: How many replies it can spend on calling tools.
        middleware: LangChain middleware, whose hooks run around its model and tool calls.
        checkpointer: Lets it remember a thread's turns, and pause, when it is invoked alone. As a
            member it uses its team's.
        store: A LangGraph store for its tools and hooks, when it is invoked alone. As a member it
            uses its team's.
    """

    reads_prompt = True

    def __init__(
        self,
        name: str,
        instructions: Instructions,
        *,
        model: ModelSpec | None = None,
        tools: Tools = (),
        output: type[ResultT] | None = None,
        description: str | None = None,
        temperature: float | None = None,
        max_output_tokens: int | None = None,
        fallback_models: Sequence[ModelSpec] | ModelSpec = (),
        not_responsible_for: str | None = None,
        may_decline: bool = False,
        max_turns: int = 25,
        middleware: Sequence["AgentMiddleware[Any, Any, Any]"] = (),
        checkpointer: Checkpointer = None,
        store: BaseStore | None = None,
    ) -> None:
        if callable(instructions):
            require_function_of_step("instructions", "text", instructions)
        if not isinstance(name, str) or not (
            isinstance(instructions, str) or callable(instructions)
        ):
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
        if store is not None and not isinstance(store, BaseStore):
            raise TypeError(f"store must be a LangGraph store, not {type(store).__name__}.")
        self.name = name
        self.instructions = instructions
        self.model = model
        self.output = output
        self.description = description or _first_line(instructions)
        self.temperature = temperature
        self.max_output_tokens = max_output_tokens
        self.fallback_models = tuple(fallback_models)
        self._stack = _stack_of(middleware)
        self.middleware = self._stack.middleware if self._stack else ()
        self.tools = declared_tools(tools)
        if self._stack and not callable(self.tools):
            self.tools = make_tools([*self.tools, *self._stack.tools])
        self.checkpointer: Checkpointer = ensure_valid_checkpointer(checkpointer)
        self.store = store
        self.not_responsible_for = not_responsible_for
        self.may_decline = may_decline or not_responsible_for is not None
        self.max_turns = require_int("max_turns", max_turns, least=1)
        self._shape = Shape.of(output) if output else None

    def __repr__(self) -> str:
        return f"Agent({self.name!r})"

    def parse(self, result: Any) -> ResultT:
        """Return one of this agent's results as an instance of its `output` class.

        Give it `run["result"]`, or in a later stage that stage's argument or an entry of
        `step.results`. Raises `ValueError` if there is no result, or if it is of another form.
        """
        if self.output is None:
            raise TypeError(f"Agent {self.name!r} has no output class. Its result is text.")
        if result is None:
            raise ValueError(
                f"There is no {self.output.__name__}. See the run's status and issues."
            )
        # A result is JSON data under the fields' own names, whatever their aliases and strictness.
        return self.output.model_validate_json(json.dumps(result), by_name=True)

    def models(self, settings: Settings) -> list[ModelSpec]:
        """Return the model that it uses under these settings, followed by its fallbacks."""
        model = self.model or settings.model
        if model is None:
            raise ValueError(
                f"Agent {self.name!r} has no model. Give it one, pass context={{'model': ...}} "
                "or --model, or set ROLEGRAPH_MODEL."
            )
        return [*models_in_force([model, *(self.fallback_models or settings.fallback_models)])]

    def check(self, settings: Settings, vars: Mapping[str, Any] | None) -> None:
        if vars is not None and isinstance(self.instructions, str):
            fill_template(self.instructions, vars, self.name)
        for tool in () if callable(self.tools) else self.tools:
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
        actions = Actions(brief.handoffs or {}, brief.colleagues, self.may_decline)
        if self.tools or self._stack:
            async with attempt(self.name, brief, scope, work) as scope:
                work.result = brief.strip_label(await self._use_tools(actions, brief, scope, work))
            return
        system = await write_instructions(self.name, self.instructions, brief, scope, work)
        turn = await ask_model(self._model_call(system, actions, brief, scope), scope)
        work.result = brief.strip_label(actions.resolve(add_to_work(work, turn)["value"]))

    async def _use_tools(self, actions: Actions, brief: Brief, scope: Scope, work: Work) -> Any:
        added = self._stack.tools if self._stack else ()
        system, offered, tools = await equip(
            self.name, self.instructions, self.tools, added, brief, scope, work
        )
        inside = scope.inside(self.name)
        inside.steps = work.steps
        call = self._model_call(system, actions, brief, scope)
        # Some providers refuse the calls of earlier turns in a request that offers no tools.
        if offered:
            names = {tool.name: tool.wire_name for tool in tools}
            prompt = with_own_calls(call.prompt, inside.frame.path, names)
            call = replace(call, prompt=prompt, tools=[*offered, *actions.as_tools()])
        dialogue = self._dialogue(call, tools, actions, brief, scope, work)
        loop = ToolLoop(dialogue, offered, tools, actions, self._shape or brief.shape, brief, work)
        return await loop.run(self.max_turns, inside)

    def _dialogue(
        self,
        call: ModelCall,
        tools: Sequence[Tool],
        actions: Actions,
        brief: Brief,
        scope: Scope,
        work: Work,
    ) -> Dialogue:
        if not self._stack:
            return Dialogue(call, work)
        from .middleware import HookedDialogue, Replies

        replies = Replies(actions, self._shape or brief.shape, self.parse if self.output else None)
        return HookedDialogue(self._stack, call, tools, replies, brief, scope, work)

    def _model_call(self, system: str, actions: Actions, brief: Brief, scope: Scope) -> ModelCall:
        if self.not_responsible_for:
            system += f"\n\nYou are not responsible for: {self.not_responsible_for}"
        shape = self._shape or brief.shape
        prompt = replace(brief.prompt, system=system)
        if actions:
            prompt = replace(prompt, sections=(*prompt.sections, actions.rule))
        return ModelCall(
            self.name,
            self.models(scope.settings),
            prompt,
            actions.around(shape) if actions else shape,
            self.temperature,
            self.max_output_tokens,
            gives_answer=brief.gives_answer and shape is None,
        )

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
        return team.build(
            lambda state: {"result": state["result"], "issues": state["issues"]},
            checkpointer=self.checkpointer,
            store=self.store,
        )

    def invoke(
        self,
        input: GraphInput,
        config: RunnableConfig | None = None,
        *,
        context: Context = None,
        **kwargs: Any,
    ) -> TeamOutput:
        """Run the agent alone, with the same input and output as a graph."""
        return self.graph.invoke(input, config, context=context, **kwargs)

    async def ainvoke(
        self,
        input: GraphInput,
        config: RunnableConfig | None = None,
        *,
        context: Context = None,
        **kwargs: Any,
    ) -> TeamOutput:
        return await self.graph.ainvoke(input, config, context=context, **kwargs)

    def stream(
        self, input: GraphInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Iterator[Any]:
        return self.graph.stream(input, config, **kwargs)

    def astream(
        self, input: GraphInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[Any]:
        return self.graph.astream(input, config, **kwargs)


def _stack_of(middleware: Any) -> "MiddlewareStack | None":
    if middleware in (None, (), []):
        return None
    from .middleware import MiddlewareStack

    return MiddlewareStack(middleware)


def _first_line(instructions: Instructions) -> str:
    if not isinstance(instructions, str):
        instructions = (instructions.__doc__ or "") if inspect.isroutine(instructions) else ""
    return instructions.strip().partition("\n")[0][:200]
