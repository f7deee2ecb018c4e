"""What a store of runs must offer, whichever database it is in."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore

from ...models import bridge


class StoreError(OSError):
    """The store of runs cannot be reached or written to."""


class Database(ABC):
    """One connection to the store. A run writes its checkpoints over the one that claimed it."""

    saver: BaseCheckpointSaver[Any]

    @abstractmethod
    def rows(self, sql: str, *values: Any) -> list[dict[str, Any]]:
        """Run one statement, with `?` for each value."""

    @abstractmethod
    def claim(self, id: str, *, evict: bool = False) -> bool:
        """Hold a run until `close` or this process's death. With `evict`, cut its holder off."""

    @abstractmethod
    def is_claimed(self, id: str) -> bool: ...

    @abstractmethod
    def discard_claim(self, id: str) -> None:
        """Leave nothing behind of a claim that is held on something that has been deleted."""

    @abstractmethod
    def memory(self) -> BaseStore:
        """Return LangGraph's store over this connection, with its tables made."""

    @abstractmethod
    def reclaim_space(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


class AlsoAsync:
    """Gives a sync saver the async methods too, so that one store serves both kinds of call."""

    async def _in_thread(self, method: str, *args: Any, **kwargs: Any) -> Any:
        work = partial(getattr(self, method), *args, **kwargs)
        return await bridge.suspending(bridge.wait(bridge.in_thread(work)))

    async def aget_tuple(self, *args: Any, **kwargs: Any) -> Any:
        return await self._in_thread("get_tuple", *args, **kwargs)

    async def aput(self, *args: Any, **kwargs: Any) -> Any:
        return await self._in_thread("put", *args, **kwargs)

    async def aput_writes(
        self, config: Any, writes: Any, task_id: str, task_path: str = ""
    ) -> None:
        await self._in_thread("put_writes", config, writes, task_id, task_path)

    async def aget_delta_channel_history(self, **kwargs: Any) -> Any:
        return await self._in_thread("get_delta_channel_history", **kwargs)

    async def alist(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        for saved in await self._in_thread("_listed", *args, **kwargs):
            yield saved

    def _listed(self: Any, *args: Any, **kwargs: Any) -> list[Any]:
        return [*self.list(*args, **kwargs)]
