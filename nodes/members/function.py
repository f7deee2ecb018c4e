"""A plain function, sync or async, as a member."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

from langgraph.runtime import get_runtime
from langgraph.store.base import BaseStore

from ...models import bridge
from ...state import Content, Turn
from ..runtime.brief import Brief
from ..runtime.member import Member, Scope
from ..runtime.results import Work
from .attempts import attempt
from .user_code import user_code


@dataclass(frozen=True)
class StepContext:
    """What a function member gets in a parameter named `step`: the task, and results so far."""

    task: Content
    vars: Mapping[str, Any]
    deps: Any
    results: Mapping[str, Any]
    draft: Any
    review: Mapping[str, Any] | None
    evidence: list[Any] | None
    item: int | None
    missing: list[str | int]
    conversation: list[Turn]
    """The turns before the task."""
    store: BaseStore | None = None
    """The graph's LangGraph store, for what is remembered across threads."""


class Function(Member):
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name = name
        written = inspect.isfunction(function) or inspect.ismethod(function)
        self.description = (inspect.getdoc(function) or "") if written else ""
        self._function = function
        self._takes_step = _takes_step(name, function)

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        # The input is copied, since the same data goes to other members and into the trace.
        call = partial(self._function, deepcopy(brief.input))
        if self._takes_step:
            call = partial(call, step=step_context(brief, scope))
        async with attempt(self.name, brief, scope, work) as scope:
            work.result = await call_function(self.name, call, scope, work)


def step_context(brief: Brief, scope: Scope) -> StepContext:
    return StepContext(
        brief.task,
        dict(brief.vars),
        scope.settings.deps,
        dict(brief.results),
        brief.draft,
        brief.review,
        brief.evidence,
        brief.item,
        list(brief.missing),
        list(brief.prompt.earlier),
        get_runtime().store,
    )


async def call_function(name: str, call: Callable[[], Any], scope: Scope, work: Work) -> Any:
    """Call a user's sync or async function, from a sync or an async run, within the run's limit."""
    async with user_code(name, scope, work):
        return await call_either_kind(call)


async def call_with_step(
    name: str, function: Callable[..., Any], brief: Brief, scope: Scope, work: Work
) -> Any:
    return await call_function(name, partial(function, step_context(brief, scope)), scope, work)


async def call_either_kind(call: Callable[[], Any]) -> Any:
    result = call() if inspect.iscoroutinefunction(call) else await bridge.off_loop(call)
    if not inspect.isawaitable(result):
        return result
    if not bridge.blocking():
        return await result
    # This needs another thread, since the current one may have a running loop, as in a notebook.
    given_up: Future[None] = Future()
    try:
        return await bridge.wait(bridge.in_thread(lambda: asyncio.run(_until(given_up, result))))
    finally:
        if given_up.set_running_or_notify_cancel():
            given_up.set_result(None)


async def _until(given_up: Future[None], result: Awaitable[Any]) -> Any:
    """When a sync run stops waiting, its async code is cancelled as in an async run."""
    work = asyncio.ensure_future(result)
    asyncio.wrap_future(given_up).add_done_callback(lambda _: work.cancel())
    return await work


def is_step(parameter: inspect.Parameter) -> bool:
    """Check whether a parameter's annotation allows it to be given a `StepContext`."""
    return parameter.annotation is parameter.empty or "StepContext" in str(parameter.annotation)


def require_function_of_step(
    option: str, otherwise: str, function: Callable[..., Any]
) -> Callable[..., Any]:
    """Refuse a function that was meant as something else, such as one tool outside a list."""
    signature = inspect.signature(function)
    try:
        first = signature.parameters[next(iter(signature.bind(None).arguments))]
    except TypeError:
        first = None
    if first is None or not (is_step(first) or first.name == "step"):
        given = f"{getattr(function, '__name__', 'a function')}{signature}"
        raise TypeError(f"{option} must be {otherwise}, or a function of the step, not {given}.")
    return function


def _takes_step(name: str, function: Callable[..., Any]) -> bool:
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some built-in functions have none.
        return False
    takes_step = "step" in list(signature.parameters)[1:]
    try:
        signature.bind(None, **({"step": None} if takes_step else {}))
    except TypeError:
        raise TypeError(
            f"{name}{signature} cannot be a member. "
            "It must take one argument, and may take a second named step."
        ) from None
    return takes_step
