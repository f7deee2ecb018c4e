"""Lets a change to the store finish, though its async caller is cancelled.

anyio, and so Starlette, cancels a task again at each of its awaits, those in a `finally` too.
"""

import asyncio
from collections.abc import Callable
from typing import TypeVar

import anyio

from ..models import bridge

T = TypeVar("T")


async def to_the_end(work: Callable[[], T]) -> T:
    """Run blocking work off the event loop. A cancellation takes effect once it is done."""
    if bridge.blocking():
        return work()
    future, cancellation = asyncio.wrap_future(bridge.in_thread(work)), None
    with anyio.CancelScope(shield=True):
        while not future.done():
            try:
                await asyncio.wait([future])
            except asyncio.CancelledError as error:
                cancellation = error
    if cancellation:
        raise cancellation from future.exception()
    return future.result()
