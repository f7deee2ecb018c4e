"""Shows hooks an agent's model call as LangChain's `ModelRequest`, and reads their changes back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from ....models import Fault, ScriptedModel
from ....models.cache_marks import text_block
from ....models.calls.records import ModelCall
from ....models.prompt import Prompt, message_of
from ....models.providers.selection import connect
from ....state import Turn
from ...tools.hooks import Unwind

_TASK = "task"
_LIMITS = ("max_tokens", "max_completion_tokens")


class Requests:
    """Hooks see the instructions as the system message. The role's rules are added later."""

    def __init__(self, call: ModelCall, tools: Mapping[str, BaseTool]) -> None:
        self._call = call
        self._tools = tools
        self._prompt = call.prompt.unshared()
        self._task = self._prompt.messages()[-1].content
        self._model: Any = None

    def first_messages(self) -> list[BaseMessage]:
        """The ids are the same after a resume, since saved changes refer to them."""
        standing = [message_of(t) for t in self._prompt.earlier if t["speaker"] == "system"]
        earlier = enumerate([*standing, *self._prompt.history])
        numbered = [message.model_copy(update={"id": f"earlier-{at}"}) for at, message in earlier]
        return [*numbered, HumanMessage(self._task, id=_TASK)]

    async def request_for(
        self, state: Any, runtime: Any, *, needs_model: bool
    ) -> ModelRequest[Any]:
        if needs_model and self._model is None:
            try:
                self._model = await (await connect(self._call.models[0])).chat_model()
            except Fault:
                # A fallback or a recording may yet answer, so only a hook's own use of it fails.
                self._model = ScriptedModel([])
        return ModelRequest(
            model=self._model,
            messages=[*state["messages"]],
            system_message=SystemMessage(self._prompt.system),
            tools=[*self._tools.values()],
            state=state,
            runtime=runtime,
        )

    def call_for(self, request: ModelRequest[Any]) -> ModelCall:
        if request.tool_choice not in (None, "auto") or request.response_format is not None:
            raise _refused("set tool_choice or response_format. Use the agent's output= for data")
        call, settings = self._call, dict(request.model_settings)
        limits = [settings.pop(name) for name in _LIMITS if name in settings]
        temperature = settings.pop("temperature", call.temperature)
        model = request.model.bind(**settings) if settings else request.model
        return replace(
            call,
            models=call.models if model is self._model else [model, *call.models[1:]],
            prompt=self._prompt_of(request.system_message, request.messages),
            tools=self._schemas_for(request),
            temperature=temperature,
            reply_limit=limits[0] if limits else call.reply_limit,
        )

    def withheld_by(self, request: ModelRequest[Any]) -> list[str]:
        kept = {getattr(tool, "name", None) for tool in request.tools}
        if not kept <= self._tools.keys():
            raise _refused(
                "add a tool to a request. Give it to the agent, and hide it until needed"
            )
        return [name for name in self._tools if name not in kept]

    def _schemas_for(self, request: ModelRequest[Any]) -> list[dict[str, Any]]:
        schemas = {schema["function"]["name"]: schema for schema in self._call.tools}
        for name in self.withheld_by(request):
            del schemas[name]
        for tool in request.tools:
            if isinstance(tool, BaseTool) and tool is not self._tools[tool.name]:
                schemas[tool.name] = convert_to_openai_tool(tool)
        return [*schemas.values()]

    def _prompt_of(self, system: SystemMessage | None, messages: Sequence[BaseMessage]) -> Prompt:
        standing: list[Turn] = [
            {"speaker": "system", "content": str(m.text)} for m in messages if m.type == "system"
        ]
        said = [message for message in messages if message.type != "system"]
        asked = [at for at, message in enumerate(said) if isinstance(message, HumanMessage)]
        if not asked:
            raise _refused("remove every message of the user's")
        at = next((at for at in asked if said[at].id == _TASK), asked[-1])
        prompt = replace(
            self._prompt,
            system=str(system.text) if system else "",
            earlier=tuple(standing),
            past=tuple(said[:at]),
            since=tuple(said[at + 1 :]),
        )
        # While the task is as it was, its parts stay apart, so that evidence can be shortened.
        if (task := said[at].content) == self._task:
            return prompt
        rules = tuple(s for s in prompt.sections if s.is_rule or s.is_background)
        if not isinstance(task, str):
            task = [text_block(block) if isinstance(block, str) else block for block in task]
        return replace(prompt, task=task, sections=rules)


def _refused(what: str) -> Unwind:
    return Unwind(Fault("error", f"A hook cannot {what}."))
