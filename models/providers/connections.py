"""The HTTP connections of a model that is given by name and reached through OpenAI's SDK."""

import asyncio
from collections.abc import AsyncGenerator
from functools import lru_cache
from typing import Any

import httpx2
import openai
from langchain_core.language_models import BaseChatModel

from .. import bridge
from .compatible import CompatibleChat
from .hangup import note_socket


class Endpoint:
    """Keeps one chat model for threads and one for each event loop, since a loop owns its sockets.

    With `official`, these are LangChain's `ChatOpenAI`, and otherwise `CompatibleChat`.
    """

    def __init__(self, name: str, url: str, key: str, *, official: bool) -> None:
        self._name = name
        # A local server needs no key, but the SDK does not start without one.
        self._options: dict[str, Any] = {
            "base_url": url,
            "api_key": key or "none",
            "max_retries": 0,
        }
        self._official = official
        self.chat = self._make_chat(_async_pool())
        self._by_loop: dict[asyncio.AbstractEventLoop, tuple[BaseChatModel, object]] = {}

    async def current_chat(self) -> BaseChatModel:
        if bridge.blocking():
            return self.chat
        loop = asyncio.get_running_loop()
        if loop not in self._by_loop:
            lifetime = self._until_loop_ends(loop)
            self._by_loop[loop] = (await anext(lifetime), lifetime)
        return self._by_loop[loop][0]

    def _make_chat(self, pool: Any) -> BaseChatModel:
        if self._official:
            from langchain_openai import ChatOpenAI

            return ChatOpenAI(
                model=self._name,
                stream_usage=True,
                require_finish_signal=True,
                http_client=_sync_pool(),
                http_async_client=pool,
                http_socket_options=(),
                **self._options,
            )
        return CompatibleChat(
            model_name=self._name,
            pool=_sync_pool(),
            async_pool=pool,
            root_client=openai.OpenAI(http_client=_sync_pool(), **self._options),
            root_async_client=openai.AsyncOpenAI(http_client=pool, **self._options),
        )

    async def _until_loop_ends(self, loop: Any) -> AsyncGenerator[BaseChatModel]:
        """A loop closes its open generators as it shuts down, which is the time to disconnect."""
        async with _async_pool() as pool:
            try:
                yield self._make_chat(pool)
            finally:
                del self._by_loop[loop]


@lru_cache(maxsize=1)
def _sync_pool() -> Any:
    return openai.DefaultHttpxClient(
        verify=_certificates(), event_hooks={"response": [note_socket]}
    )


def _async_pool() -> Any:
    return openai.DefaultAsyncHttpxClient(verify=_certificates())


# Reading these from disk takes a tenth of a second, which must not happen on an event loop.
_certificates = lru_cache(maxsize=1)(httpx2.create_ssl_context)
