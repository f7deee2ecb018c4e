"""A connection to an MCP server that serves every run, and is opened again when it is lost."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import TypeVar

from .mcp_client import Client, Endpoint, is_unknown_session, open_client

T = TypeVar("T")
_CLOSING_SECONDS = 10
_CLOSED = "The connection to the MCP server is closed."


class Connection:
    """Has an event loop of its own, since a session belongs to the loop that opened it."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._sessions: list[_Session] = []
        self._stop: Future[None] = Future()
        self._closing = threading.RLock()
        started: Future[asyncio.AbstractEventLoop] = Future()
        self._thread = threading.Thread(
            target=asyncio.run, args=(self._serve(started),), daemon=True
        )
        self._thread.start()
        self._loop = started.result()

    def submit(self, work: Callable[[Client], Awaitable[T]]) -> Future[T]:
        """Any failure of the work is raised as a `ConnectionError` that names the server."""
        with self._closing:
            if self._stop.done():
                raise ConnectionError(_CLOSED)
            return asyncio.run_coroutine_threadsafe(self._run(work), self._loop)

    def close(self) -> None:
        with self._closing:
            if not self._stop.done():
                self._stop.set_result(None)
        if self._thread is not threading.current_thread():
            self._thread.join(_CLOSING_SECONDS)

    async def _serve(self, started: Future[asyncio.AbstractEventLoop]) -> None:
        started.set_result(asyncio.get_running_loop())
        await asyncio.wrap_future(self._stop)
        for session in self._sessions:
            session.end.set()
        # Calls in flight fail as their sessions end. Cancelling them would cancel their runs.
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(others, timeout=_CLOSING_SECONDS)

    async def _run(self, work: Callable[[Client], Awaitable[T]]) -> T:
        try:
            try:
                return await self._session().run(work)
            except Exception as error:
                if not is_unknown_session(error):
                    raise
            return await self._session().run(work)
        except Exception as error:
            raise ConnectionError(self._endpoint.describe(error)) from None

    def _session(self) -> "_Session":
        if self._stop.done():
            raise ConnectionError(_CLOSED)
        if not (self._sessions and self._sessions[-1].is_usable):
            self._sessions = [session for session in self._sessions if not session.task.done()]
            self._sessions.append(_Session(self._endpoint))
        return self._sessions[-1]


class _Session:
    """One session, held by one task from start to end, as the package's task groups require."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.is_usable = True
        self.end = asyncio.Event()
        self._client: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._error: Exception = ConnectionError("The connection was closed.")
        self._calls = 0
        self.task = asyncio.create_task(self._hold(endpoint))

    async def run(self, work: Callable[[Client], Awaitable[T]]) -> T:
        async def when_open() -> T:
            return await work(await asyncio.shield(self._client))

        self._calls += 1
        call = asyncio.create_task(when_open())
        try:
            # A session that breaks may leave its calls unanswered.
            await asyncio.wait([call, self.task], return_when=asyncio.FIRST_COMPLETED)
            if not call.done():
                raise self._error
            return call.result()
        except Exception as error:
            self.is_usable = self.is_usable and not is_unknown_session(error)
            raise
        finally:
            call.cancel()
            self._calls -= 1
            if not self.is_usable:
                self._retire()

    async def _hold(self, endpoint: Endpoint) -> None:
        try:
            async with open_client(endpoint, self._retire) as client:
                self._client.set_result(client)
                await self.end.wait()
        except Exception as error:
            self._error = error
        finally:
            self.is_usable = False

    def _retire(self) -> None:
        """Take no more calls, and end when those in flight have had their own answers."""
        self.is_usable = False
        if not self._calls:
            self.end.set()
