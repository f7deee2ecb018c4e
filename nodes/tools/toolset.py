"""An agent's `tools` argument: a list that may nest, or a function of the step that returns one."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping
from copy import copy
from typing import Any

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool, BaseToolkit

from ..builder import MemberLike, StepContext
from ..members.function import require_function_of_step
from .names import hashed_name
from .tool import Tool

_OneTool = Tool | Callable[..., Any] | BaseTool | MemberLike
ToolLike = _OneTool | BaseToolkit | Iterable[_OneTool]
"""What an agent's `tools` can hold. A `Workspace` and an `MCPServer` are collections of tools."""
Tools = (
    Iterable[ToolLike]
    | BaseToolkit
    | Callable[[StepContext], Iterable[ToolLike] | Awaitable[Iterable[ToolLike]]]
)


def declared_tools(given: Any) -> tuple[Tool, ...] | Callable[..., Any]:
    """Return the tools, or the function that will choose them when a step begins."""
    if callable(given) and not (_is_collection(given) or isinstance(given, Runnable)):
        return require_function_of_step("tools", "a list", given)
    return make_tools(given)


def make_tools(given: Any) -> tuple[Tool, ...]:
    """Flatten a list of tools, wrap each in a `Tool`, and keep their names apart."""
    if not _is_collection(given):
        raise TypeError(f"tools must be a list, not {type(given).__name__}.")
    tools = _flatten(given)
    if doubled := sorted(name for name, n in Counter(t.name for t in tools).items() if n > 1):
        raise ValueError(f"Two tools are named {doubled[0]!r}. Use Tool(..., name=...) for one.")
    taken = Counter(tool.wire_name for tool in tools)
    for at, tool in enumerate(tools):
        if taken[tool.wire_name] > 1 and tool.wire_name != tool.name:
            tools[at] = copy(tool)
            tools[at].wire_name = hashed_name(tool.name)
    return tuple(tools)


def _flatten(given: Any) -> list[Tool]:
    if not _is_collection(given):
        return [given if isinstance(given, Tool) else Tool(given)]
    listed = given.get_tools() if _is_toolkit(given) else given
    return [tool for one in listed for tool in _flatten(one)]


def _is_collection(given: Any) -> bool:
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping | Runnable)
    return is_list or _is_toolkit(given)


def _is_toolkit(given: Any) -> bool:
    return callable(getattr(type(given), "get_tools", None))
