"""Runs a function or a LangChain tool as a member, so that its calls are limited and traced."""

import logging
from abc import abstractmethod
from copy import copy
from typing import Any, Self

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.errors import GraphBubbleUp
from pydantic import BaseModel

from ...models import Fault, ModelError, bridge
from ...models.errors import redact
from ...state import issue
from ..builder import Brief, Member, Refusal, Scope, Work
from ..members.attempts import place_of
from ..runtime.recorder import Attached
from ..runtime.results import Blocked
from .output import ToolOutput
from .request import ToolRequest

log = logging.getLogger("rolegraph.tools")
log.addHandler(logging.NullHandler())

_FIRST_PAUSE = 0.1
_CUT_SHORT = (
    "The run was stopped during this call, which may have been carried out. Do not repeat it."
)


class ToolCall(Member):
    """A tool as a member. The input of its brief holds the call's arguments."""

    parameters: dict[str, Any]
    request: ToolRequest

    def __init__(self, name: str, description: str, tries: int) -> None:
        self.name = name
        self.description = description
        self.tries = tries

    def answering(self, request: ToolRequest) -> Self:
        """Return a copy for one call, which holds that call's `request`."""
        call = copy(self)
        call.request = request
        return call

    @abstractmethod
    def parse(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Return the arguments as the tool will get them, with defaults. Raise `ValueError`."""

    @abstractmethod
    async def _call(self, brief: Brief, scope: Scope, work: Work) -> ToolOutput: ...

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        journal = scope.frame.run.journal
        if self.tries > 1 or journal is None:
            await self._try(brief, scope, work)
            return
        place = place_of(scope)
        if journal.was_interrupted(place):
            work.result = Refusal("error", _CUT_SHORT)
            return
        await journal.mark(place, under_way=True)
        try:
            await self._try(brief, scope, work)
        except GraphBubbleUp:
            await journal.mark(place, under_way=False)
            raise

    async def _try(self, brief: Brief, scope: Scope, work: Work) -> None:
        output = await self.output_of(brief, scope, work)
        work.result = Attached(output.result, output.images, output.artifact)
        if output.problem:
            work.issues.append(issue("error", self.name, output.problem))

    async def output_of(self, brief: Brief, scope: Scope, work: Work) -> ToolOutput:
        """Call the tool, and again after an error while it has tries left."""
        for attempt in range(1, self.tries):
            try:
                return await self._call(brief, scope, work)
            except (GraphBubbleUp, ModelError, bridge.Cancelled, Fault, Blocked):
                raise
            except Exception as error:
                log.warning("%s raised %s, and is tried again", self.name, type(error).__name__)
                work.notes.append(redact(f"{type(error).__name__}: {error}. Tried again."))
                await bridge.sleep(_FIRST_PAUSE * attempt)
        return await self._call(brief, scope, work)


def parameters_of(tool: BaseTool | type[BaseModel]) -> dict[str, Any]:
    return convert_to_openai_tool(tool)["function"]["parameters"]
