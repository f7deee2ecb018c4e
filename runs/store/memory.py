"""A LangGraph store in the database of runs, for what a team remembers across threads."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from langgraph.store.base import BaseStore, Op, Result

from ...models import bridge
from .database import Database


class Memory(BaseStore):
    """Connects for each batch, so that it needs no closing and serves sync and async callers."""

    def __init__(self, connect: Callable[[], AbstractContextManager[Database]]) -> None:
        self._connect = connect

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        with self._connect() as database:
            return database.memory().batch(ops)

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await bridge.suspending(bridge.off_loop(lambda: self.batch(ops)))
