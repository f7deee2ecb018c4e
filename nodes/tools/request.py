"""One call that a model made, and what comes of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired

from langchain_core.messages import BaseMessage
from langchain_core.tools import BaseTool

from ...state import Outcome, issue
from ..builder import Brief

RECALLED = "rolegraph_recalled"
"""The key in a message's metadata that marks a call from an earlier turn of the conversation."""


@dataclass(frozen=True)
class ToolRequest:
    id: str
    name: str
    """The name that the model called the tool by."""
    arguments: Any
    caller: Brief
    messages: Sequence[BaseMessage]
    """The agent's conversation, which ends in the reply that made this call."""
    langchain_tools: Sequence[BaseTool]
    told: Collection[str]
    """The calls of earlier attempts that the model has been told of."""
    fields: Mapping[str, Any]
    """What the agent's middleware keeps in its state."""

    @property
    def position(self) -> str:
        """Tells this call from the loop's others. Some servers use the same ids in every reply."""
        return f"{len(self.messages)} {self.id}"


class ToolOutcome(Outcome):
    told: NotRequired[list[str]]
    """The calls of earlier attempts that this reports, in place of running the tool."""
    is_blocked: NotRequired[bool]
    """This is true if the tool or a hook raised `Blocked`, which ends the agent's step."""


def refused(tool: str, message: str) -> ToolOutcome:
    issues = [issue("error", tool, message)]
    return {"member": tool, "status": "failed", "result": None, "issues": issues}
