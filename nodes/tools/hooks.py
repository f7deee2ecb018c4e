"""Calls the hooks of LangChain middleware, sync or async, from a sync or an async run."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import dataclass
from functools import partial
from inspect import iscoroutinefunction
from itertools import count
from typing import Any, Self

from langchain.agents.middleware import AgentMiddleware, PIIDetectionError
from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphBubbleUp

from ...models import Fault, bridge
from ...state.content import storable
from ..builder import Scope, Work
from ..members.attempts import place_of
from ..members.function import call_either_kind
from ..members.user_code import user_code
from ..runtime.results import Blocked

Handler = Callable[[Any], Coroutine[Any, Any, Any]]

MOST_HANDLER_CALLS = 20


class Unwind(BaseException):
    """Carries an error past a hook's `except Exception`, which must not retry it or hide it."""

    def __init__(self, error: Exception) -> None:
        self.error = error


@dataclass(frozen=True)
class Hook:
    """One method of one middleware, in whichever of its two forms the middleware has."""

    name: str
    sync: Callable[..., Any] | None
    asynchronous: Callable[..., Any] | None

    @classmethod
    def of(cls, middleware: AgentMiddleware[Any, Any, Any], method: str) -> Self | None:
        forms = [_own_method(middleware, name) for name in (method, f"a{method}")]
        return cls(f"{middleware.name}.{method}", *forms) if any(forms) else None

    @property
    def function(self) -> Callable[..., Any]:
        first, second = (self.sync, self.asynchronous)[:: 1 if bridge.blocking() else -1]
        function = first or second
        assert function is not None
        return function

    async def call(self, *arguments: Any) -> Any:
        return await call_either_kind(partial(self.function, *arguments))

    async def around(self, request: Any, inner: Handler, stop: Future[None]) -> Any:
        function = self.function
        if iscoroutinefunction(function) == bridge.blocking():
            return await _Relay().run(function, request, inner)
        if bridge.blocking():
            return function(request, lambda changed: bridge.drive(inner(changed), stop))
        return await function(request, inner)


def _own_method(middleware: Any, name: str) -> Callable[..., Any] | None:
    method = getattr(middleware, name)
    return None if getattr(method, "__func__", None) is getattr(AgentMiddleware, name) else method


async def call_through(
    hooks: Sequence[Hook],
    request: Any,
    inner: Handler,
    read: Callable[[Any, Hook], Any],
    scope: Scope,
) -> Any:
    """Nest the hooks around `inner`, the first outermost. `read` checks what each returns."""
    calls = count(1)

    async def layer(at: int, request: Any) -> Any:
        try:
            bridge.raise_if_cancelled()
            if at < len(hooks):
                inside = partial(layer, at + 1)
                return read(await hooks[at].around(request, inside, stop), hooks[at])
            if next(calls) > MOST_HANDLER_CALLS:
                said = f"Its hooks called their handler over {MOST_HANDLER_CALLS} times."
                raise Unwind(Fault("error", said))
            return await inner(request)
        except (GraphBubbleUp, bridge.Cancelled, Blocked, PIIDetectionError, Fault) as error:
            if isinstance(error, Fault) and error.kind != "budget":
                raise
            raise Unwind(error) from None

    stop = scope.frame.run.stop
    try:
        return await layer(0, request)
    except Unwind as unwinding:
        raise unwinding.error from None


@asynccontextmanager
async def hook_code(name: str, scope: Scope, work: Work) -> AsyncIterator[RunnableConfig]:
    """As `user_code`, but it takes no slot, for which a tool inside the hook would then wait."""
    inner, own = copy(scope), Work()
    inner.frame = copy(scope.frame)
    inner.frame.in_function = True
    try:
        async with user_code(name, inner, own) as config:
            yield config
    except PIIDetectionError as error:
        raise Blocked(str(error)) from None
    finally:
        work.steps += own.steps
        work.spent = work.spent.plus(own.spent)


class HandlerResults:
    """Keeps what a handler gave while its hooks are paused, as they start over on a resume."""

    def __init__(self, scope: Scope) -> None:
        self._run = scope.frame.run
        self._key = f"handled {place_of(scope)}"
        self._results: list[Any] = [*self._run.kept.get(self._key, ())]
        self._earlier = deque(self._results)

    def earlier(self) -> Any:
        """Return the next result from before the pause, or `None` once all are used."""
        return self._earlier.popleft() if self._earlier else None

    def add(self, result: Any) -> None:
        self._results.append(result)

    async def keep(self) -> None:
        if self._run.journal and self._results:
            await self._run.journal.keep(self._key, storable(self._results))


class _Relay:
    """Runs a hook of the other kind in a thread, and its handler's work where the run is."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._slot = _pending()
        self._replies: list[Future[Any]] = []
        self._is_closed = False

    async def run(self, hook: Callable[..., Any], request: Any, inner: Handler) -> Any:
        slot = self._slot
        running = bridge.in_thread(partial(self._call, hook, request))
        running.add_done_callback(lambda _: self._post(None, None))
        try:
            while True:
                changed, reply, slot = await bridge.wait(slot)
                if reply is None:
                    return running.result()
                try:
                    reply.set_result(await inner(changed))
                except (Exception, Unwind) as error:
                    reply.set_exception(error)
        finally:
            self._close()

    def _call(self, hook: Callable[..., Any], request: Any) -> Any:
        def awaiting(changed: Any) -> Awaitable[Any]:
            return asyncio.wrap_future(self._ask(changed))

        if iscoroutinefunction(hook):
            return asyncio.run(hook(request, awaiting))
        return hook(request, lambda changed: self._ask(changed).result())

    def _ask(self, request: Any) -> Future[Any]:
        reply = _pending()
        if not self._post(request, reply):
            raise Unwind(bridge.Cancelled())
        return reply

    def _post(self, request: Any, reply: Future[Any] | None) -> bool:
        with self._lock:
            if not self._is_closed:
                self._replies += [reply] if reply else []
                slot, self._slot = self._slot, _pending()
                slot.set_result((request, reply, self._slot))
            return not self._is_closed

    def _close(self) -> None:
        with self._lock:
            self._is_closed = True
        for reply in self._replies:
            if not reply.done():
                reply.set_exception(Unwind(bridge.Cancelled()))


def _pending() -> Future[Any]:
    """Return a future that a waiter's cancellation leaves as it is."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future
