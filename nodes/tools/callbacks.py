"""Shows a call in LangChain's callbacks, as a LangChain tool does by itself."""

from collections.abc import Awaitable, Callable
from copy import copy
from inspect import isawaitable
from typing import Any, TypeVar

from langchain_core.messages import ToolMessage
from langchain_core.runnables.config import (
    get_async_callback_manager_for_config,
    get_callback_manager_for_config,
    patch_config,
    var_child_runnable_config,
)

from ...models import bridge
from ...state import as_text
from ..builder import Refusal, Scope

T = TypeVar("T")


async def as_tool_run(
    about: dict[str, str],
    call_id: str,
    arguments: dict[str, Any],
    scope: Scope,
    run: Callable[[Scope], Awaitable[T]],
    result_in: Callable[[T], Any],
) -> T:
    """`about` has the tool's name and description. Whatever `run` calls is nested under it."""
    if bridge.blocking():
        manager = get_callback_manager_for_config(scope.config)
    else:
        manager = get_async_callback_manager_for_config(scope.config)
    name = about["name"]
    started = await _done(
        manager.on_tool_start(
            about, str(arguments), name=name, inputs=arguments, tool_call_id=call_id
        )
    )
    inner = copy(scope)
    inner.config = patch_config(scope.config, callbacks=started.get_child())
    token = var_child_runnable_config.set(inner.config)
    try:
        value = await run(inner)
    except BaseException as error:
        await _done(started.on_tool_error(error, tool_call_id=call_id))
        raise
    finally:
        var_child_runnable_config.reset(token)
    result = result_in(value)
    if isinstance(result, Refusal):
        reply = ToolMessage(result.message, name=name, tool_call_id=call_id, status="error")
    else:
        reply = ToolMessage(as_text(result), name=name, tool_call_id=call_id)
    await _done(started.on_tool_end(reply, name=name))
    return value


async def _done(result: Any) -> Any:
    return await result if isawaitable(result) else result
