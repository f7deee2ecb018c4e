"""Lets a run clean up after an async caller that was cancelled.

anyio, and so Starlette, cancels a task again at each of its awaits, those in a `finally` too. A
run therefore has a task of its own, which is cancelled once, and which its caller waits for.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine
from contextlib import aclosing
from typing import Any, TypeVar

import anyio

from ..models import bridge

T = TypeVar("T")


async def in_own_task(work: Coroutine[Any, Any, T]) -> T:
    if bridge.blocking():
        return await work
    task = asyncio.create_task(work)
    try:
        await asyncio.wait([task])
    finally:
        await _stop(task)
    return task.result()


async def read_ahead(items: AsyncGenerator[T]) -> AsyncGenerator[T]:
    """Yield what a task of its own reads from `items`. Closing this stream stops that task."""
    ready: asyncio.Queue[T | None] = asyncio.Queue()

    async def read() -> None:
        async with aclosing(items):
            async for item in items:
                ready.put_nowait(item)

    def stop_if_cancelled(consumer: asyncio.Task[Any]) -> None:
        if consumer.cancelled():
            task.cancel()

    task = asyncio.create_task(bridge.suspending(read()))
    task.add_done_callback(lambda _: ready.put_nowait(None))
    try:
        while (item := await ready.get()) is not None:
            # A consumer that is cancelled between two items may never close this stream.
            consumer = asyncio.current_task()
            assert consumer is not None
            consumer.add_done_callback(stop_if_cancelled)
            try:
                yield item
            finally:
                consumer.remove_done_callback(stop_if_cancelled)
        task.result()
    finally:
        await _stop(task)


async def to_the_end(work: Callable[[], T]) -> T:
    """Run blocking work off the event loop. A caller that is cancelled still waits for it."""
    if bridge.blocking():
        return work()
    future = asyncio.wrap_future(bridge.in_thread(work))
    await _outlast(future)
    return future.result()


async def _stop(task: asyncio.Task[Any]) -> None:
    task.cancel()
    await _outlast(task)


async def _outlast(future: asyncio.Future[Any]) -> None:
    cancellation = None
    with anyio.CancelScope(shield=True):
        while not future.done():
            try:
                await asyncio.wait([future])
            except asyncio.CancelledError as error:
                cancellation = error
    if not future.cancelled():
        future.exception()  # asyncio logs an exception that nobody has looked at.
    if cancellation:
        raise cancellation
