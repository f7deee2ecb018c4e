"""Runs a graph in a task of its own, so that a cancelled caller stops all of it.

Under anyio, as in Starlette, every `await` of a cancelled task is cancelled again. That cuts short
LangGraph's clean-up, which is what would stop the nodes. A task apart is cancelled only once.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Coroutine
from contextlib import aclosing, asynccontextmanager
from typing import Any, TypeVar, cast

import anyio

T = TypeVar("T")


async def run_apart(work: Coroutine[Any, Any, T]) -> T:
    async with _task_for(work) as task:
        await asyncio.wait([task])
        return task.result()


async def stream_apart(chunks: AsyncIterator[T]) -> AsyncGenerator[T]:
    """Yield a graph's `astream`, so that all of the graph stops when a web server cancels it.

    Teams do this themselves. Each chunk is still made only once the reader asks for it.
    """
    wanted: asyncio.Queue[asyncio.Future[T]] = asyncio.Queue()

    async def pump() -> None:
        async with aclosing(cast(Any, chunks)):
            slot = await wanted.get()
            async for chunk in chunks:
                slot.set_result(chunk)
                slot = await wanted.get()

    async with _task_for(pump()) as task:

        def stop_with(reader: asyncio.Task[Any]) -> None:
            # A reader that dies between two chunks closes nothing, until it is collected.
            if reader.cancelled() or reader.exception():
                _cancel_once(task)

        while True:
            wanted.put_nowait(slot := asyncio.get_running_loop().create_future())
            await asyncio.wait([slot, task], return_when=asyncio.FIRST_COMPLETED)
            if not slot.done():
                task.result()
                return
            reader = asyncio.current_task()
            assert reader is not None
            reader.add_done_callback(stop_with)
            try:
                yield slot.result()
            finally:
                reader.remove_done_callback(stop_with)


@asynccontextmanager
async def _task_for(work: Coroutine[Any, Any, T]) -> AsyncIterator[asyncio.Task[T]]:
    task = asyncio.create_task(work)
    try:
        yield task
    finally:
        if not task.done():
            _cancel_once(task)
            # The caller may close the checkpointer next, so the last writes are waited for.
            with anyio.CancelScope(shield=True):
                await asyncio.wait([task])


def _cancel_once(task: asyncio.Task[Any]) -> None:
    if not task.cancelling():
        task.cancel()
