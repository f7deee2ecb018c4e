"""Lets logic that is written once, as coroutines, serve both sync and async callers.

Under `drive` the waits below block the thread, so the coroutine never suspends and needs no
event loop. Under `suspending` they yield to the loop as usual.
"""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent import futures
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

# In a sync run, this holds the future whose completion cancels every wait.
_stop: ContextVar[Future[None] | None] = ContextVar("rolegraph_stop", default=None)


NO_EVENT_LOOP = (
    "A node awaited the event loop, which a sync run does not have. Run members side by side as "
    "nodes of their own and wait in a function member, or call the graph with ainvoke."
)
_MOST_IDLE_THREADS = 64
_idle: list[SimpleQueue[Callable[[], None]]] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


class Cancelled(Exception):
    """The sync caller has gone. An async caller cancels through asyncio instead."""


def blocking() -> bool:
    return _stop.get() is not None


def drive(work: Coroutine[Any, Any, T], stop: Future[None] | None = None) -> T:
    token = _stop.set(stop or Future())
    try:
        work.send(None)
    except StopIteration as finished:
        return finished.value
    finally:
        _stop.reset(token)
        work.close()
    raise RuntimeError(NO_EVENT_LOOP)


async def suspending(work: Awaitable[T]) -> T:
    token = _stop.set(None)
    try:
        return await work
    finally:
        _stop.reset(token)


def raise_if_cancelled() -> None:
    if (stop := _stop.get()) and stop.done():
        raise Cancelled


async def wait(future: Future[T] | asyncio.Future[T], timeout: float | None = None) -> T:
    stop = _stop.get()
    if stop is None:
        async with asyncio.timeout(timeout):
            return await asyncio.wrap_future(future)
    assert isinstance(future, Future)
    futures.wait([future, stop], timeout, futures.FIRST_COMPLETED)  # pyright: ignore
    if future.done():
        return future.result()
    raise Cancelled if stop.done() else TimeoutError


async def sleep(seconds: float) -> None:
    with suppress(TimeoutError):
        await wait(Future(), seconds)


async def either(
    sync: Callable[..., T], asynchronous: Callable[..., Awaitable[T]], *args: Any, **kwargs: Any
) -> T:
    """Call whichever of a pair such as `invoke` and `ainvoke` suits the caller."""
    return sync(*args, **kwargs) if blocking() else await asynchronous(*args, **kwargs)


async def off_loop(work: Callable[[], T]) -> T:
    """Run blocking work without holding up an event loop."""
    return work() if blocking() else await wait(in_thread(work))


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Run work in a daemon thread. A `ThreadPoolExecutor` waits at exit for work that hangs."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except StopIteration as error:
            # An asyncio future refuses this one exception, and its waiter would hang.
            future.set_exception(RuntimeError(f"raised {error!r}"))
        except BaseException as error:
            future.set_exception(error)

    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), daemon=True).start()
    inbox.put(partial(copy_context().run, run))
    return future


def _serve(inbox: SimpleQueue[Callable[[], None]]) -> None:
    while True:
        inbox.get()()
        if len(_idle) >= _MOST_IDLE_THREADS:
            return
        _idle.append(inbox)
