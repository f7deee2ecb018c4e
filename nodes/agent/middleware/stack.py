"""An agent's `middleware` argument: what is refused, and the order in which hooks run."""

from collections.abc import Iterable, Mapping
from typing import Any

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ModelRetryMiddleware,
    PIIMiddleware,
    ProviderToolSearchMiddleware,
)
from langgraph.channels import BaseChannel
from langgraph.graph import StateGraph

from ...tools.hooks import Hook

_BEFORE = ("before_agent", "before_model", "wrap_model_call", "wrap_tool_call")
_AFTER = ("after_model", "after_agent")
_SEE_THE_REPLY = ("wrap_model_call", *_AFTER)


class MiddlewareStack:
    def __init__(self, given: Any) -> None:
        if not isinstance(given, Iterable) or isinstance(given, str | Mapping):
            raise TypeError(f"middleware must be a list, not {type(given).__name__}.")
        self.middleware = tuple(map(_accepted, given))
        self.hooks = {method: self._hooks_for(method) for method in (*_BEFORE, *_AFTER)}
        """For each method, its hooks in the order in which they run."""
        self.tools = [tool for one in self.middleware for tool in _tools_of(one)]
        self.fields = {k: c for one in self.middleware for k, c in _fields_of(one).items()}
        """The channels of the keys that the middleware adds to the state."""
        self.may_change_reply = any(map(_may_change_reply, self.middleware))

    def _hooks_for(self, method: str) -> list[Hook]:
        ordered = reversed(self.middleware) if method in _AFTER else self.middleware
        return [hook for one in ordered if (hook := Hook.of(one, method))]


def _accepted(given: Any) -> AgentMiddleware[Any, Any, Any]:
    if not isinstance(given, AgentMiddleware):
        name = getattr(given, "__name__", type(given).__name__)
        raise TypeError(
            f"{name} is not middleware. Give an instance of LangChain's AgentMiddleware, or a "
            "function under one of its decorators, such as @before_model."
        )
    if problem := _problem_with(given):
        raise ValueError(f"An Agent cannot use {given.name}. {problem}")
    return given


def _problem_with(given: Any) -> str | None:
    as_member = "Give it to LangChain's create_agent, which can be a member."
    if isinstance(given, ModelRetryMiddleware):
        return "Its requests are retried already, and a second layer would multiply them."
    if isinstance(given, ProviderToolSearchMiddleware):
        return f"An Agent offers no tools that run at the provider. {as_member}"
    if getattr(given, "thread_limit", None) is not None:
        return "Its state lasts for one step, so thread_limit would not hold. Use run_limit."
    if _tools_of(given) and _fields_of(given):
        return f"It has tools and a state of its own, which tools cannot update. {as_member}"
    # PIIMiddleware has one only to keep raw text out of streams, which is done here by other means.
    if given.transformers and not isinstance(given, PIIMiddleware):
        return f"An Agent runs no stream transformers. {as_member}"
    if not (_tools_of(given) or any(Hook.of(given, method) for method in (*_BEFORE, *_AFTER))):
        return f"It has no tools, and none of the methods {', '.join((*_BEFORE, *_AFTER))}."
    return None


def _tools_of(given: Any) -> list[Any]:
    return [*getattr(given, "tools", ())]


def _fields_of(given: Any) -> dict[str, BaseChannel[Any, Any, Any]]:
    channels = StateGraph(given.state_schema).channels
    return {key: one for key, one in channels.items() if key not in AgentState.__annotations__}


def _may_change_reply(given: Any) -> bool:
    """`apply_to_output` is how `PIIMiddleware` says that it leaves replies alone."""
    is_prompt = given.awrap_model_call.__qualname__.startswith("dynamic_prompt.")
    if is_prompt or getattr(given, "apply_to_output", True) is False:
        return False
    return any(Hook.of(given, method) for method in _SEE_THE_REPLY)
