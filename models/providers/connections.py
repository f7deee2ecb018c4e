"""Makes the chat models of a model that is given by name, none of which retries by itself."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

import httpx2
import openai
from langchain_core.language_models import BaseChatModel

from .. import bridge
from .adapters import adapter_for_prefix
from .compatible import CompatibleChat
from .pools import async_pool, sync_pool

MakeChat = Callable[[httpx2.AsyncClient], BaseChatModel]


class Endpoint:
    """Keeps a chat model for threads and one for each event loop, since a loop owns its sockets."""

    def __init__(self, make_chat: MakeChat, *, per_loop: bool = True) -> None:
        self._make_chat = make_chat
        self._per_loop = per_loop
        self.chat = make_chat(async_pool())
        self._by_loop: dict[asyncio.AbstractEventLoop, tuple[Future[BaseChatModel], object]] = {}

    async def current_chat(self) -> BaseChatModel:
        if bridge.blocking() or not self._per_loop:
            return self.chat
        loop = asyncio.get_running_loop()
        if loop not in self._by_loop:
            lifetime = self._until_loop_ends(loop)
            self._by_loop[loop] = (await anext(lifetime), lifetime)
        made = self._by_loop[loop][0]
        return made.result() if made.done() else await bridge.wait(made)

    async def _until_loop_ends(self, loop: Any) -> AsyncGenerator[Future[BaseChatModel]]:
        """A loop closes its open generators as it shuts down, which is the time to disconnect."""
        async with async_pool() as pool:
            try:
                # Some clients read files as they start.
                yield bridge.in_thread(partial(self._make_chat, pool))
            finally:
                del self._by_loop[loop]


def compatible_endpoint(model: str, url: str, key: str) -> Endpoint:
    options = _openai_options(url, key)
    return Endpoint(
        lambda pool: CompatibleChat(
            model_name=model,
            pool=sync_pool(),
            async_pool=pool,
            root_client=openai.OpenAI(http_client=sync_pool(), **options),
            root_async_client=openai.AsyncOpenAI(http_client=pool, **options),
        )
    )


def openai_endpoint(model: str, url: str, key: str) -> Endpoint:
    from langchain_openai import ChatOpenAI

    adapter = adapter_for_prefix("openai")
    options = _openai_options(url, key) | {"model": model, "http_socket_options": ()}
    return Endpoint(lambda pool: ChatOpenAI(**adapter.connection(pool) | options))


def provider_endpoint(prefix: str, model: str) -> Endpoint:
    """Raises what `init_chat_model` does for an unknown prefix or a missing package."""
    from langchain.chat_models import init_chat_model

    adapter = adapter_for_prefix(prefix)

    def make_chat(pool: httpx2.AsyncClient) -> BaseChatModel:
        make = partial(init_chat_model, model, model_provider=prefix, **adapter.connection(pool))
        chat = make()
        # Not every class takes this keyword, which only a first model can show.
        return make(max_retries=0) if getattr(chat, "max_retries", 0) != 0 else chat

    return Endpoint(make_chat, per_loop=adapter.owned_by_loop)


def _openai_options(url: str, key: str) -> dict[str, Any]:
    # A local server needs no key, but the SDK does not start without one.
    return {"base_url": url, "api_key": key or "none", "max_retries": 0}
