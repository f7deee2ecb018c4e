"""An agent's instructions and tools for one step. Either can be a function of the step."""

import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from ...state.content import printable
from ..builder import Brief, Scope, StepContext, Work
from ..members.function import call_with_step
from ..runtime.templates import fill_template
from ..tools.tool import Tool
from ..tools.toolset import make_tools

Instructions = str | Callable[[StepContext], str | Awaitable[str]]


async def write_instructions(
    agent: str, instructions: Instructions, brief: Brief, scope: Scope, work: Work
) -> str:
    if isinstance(instructions, str):
        return fill_template(instructions, brief.vars, agent)
    # This is no template, since the function may have put a user's own text in it.
    written = await call_with_step(agent, instructions, brief, scope, work)
    if not isinstance(written, str):
        raise TypeError(f"instructions must return text, not {type(written).__name__}.")
    return printable(written)


async def equip(
    agent: str,
    instructions: Instructions,
    tools: tuple[Tool, ...] | Callable[..., Any],
    added: Sequence[Any],
    brief: Brief,
    scope: Scope,
    work: Work,
) -> tuple[str, list[dict[str, Any]], tuple[Tool, ...]]:
    """Return the instructions and the schemas that a tool loop sends, and the tools that it runs.

    What functions gave is stored, so that the loop sends the same text after a resume. The tools
    themselves cannot be stored, and are chosen again. `added` joins what a function gives.
    """
    is_fixed = isinstance(instructions, str) and not callable(tools)
    if callable(tools):
        chosen = make_tools(await call_with_step(agent, tools, brief, scope, work))
        tools = make_tools([*chosen, *added])
        for tool in tools:
            tool.check(scope.settings, brief.vars)
    schemas = [tool.schema for tool in tools]
    if is_fixed:
        return await write_instructions(agent, instructions, brief, scope, work), schemas, tools

    async def write(scope: Scope) -> str:
        written = await write_instructions(agent, instructions, brief, scope, work)
        return json.dumps([written, schemas], default=str)

    written, offered = json.loads(await scope.inside(agent).once("instructions", write))
    return written, offered, tools
