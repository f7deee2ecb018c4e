"""Holds members to the run's `run_timeout`."""

import asyncio
import math
from collections.abc import Callable, Coroutine
from typing import Any

from ...models import bridge
from .run import Frame

# Model calls and tools stop at the deadline, and their agent needs a moment to count them.
_GRACE = 0.5


async def before_deadline(work: Callable[[], Coroutine[Any, Any, None]], frame: Frame) -> None:
    """Do the work, or raise a `Fault` when the time is up. A sync function is left running."""
    budget = frame.run.session.budget
    if (left := budget.seconds_left) == math.inf:
        return await work()
    if left <= 0:
        raise budget.out_of_time()
    # An inner member gives up first, so that the one around it can record that.
    left += _GRACE / (1 + len(frame.path))
    try:
        if bridge.blocking():
            await bridge.wait(bridge.in_thread(lambda: bridge.drive(work(), frame.run.stop)), left)
        else:
            async with asyncio.timeout(left):
                await work()
    except TimeoutError:
        if budget.seconds_left > 0:
            raise
        raise budget.out_of_time() from None
