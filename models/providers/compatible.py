"""Clients for a model given by name, at OpenAI or at any endpoint that speaks its API."""

import asyncio
import ssl
from collections.abc import AsyncGenerator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

import httpx2
import openai
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from .. import bridge
from ..calls.streaming import note_response
from ..errors import Fault


class EndpointChat(ChatOpenAI):
    """`ChatOpenAI`, keeping the reasoning that some providers send and want sent back."""

    def _get_request_payload(self, input_: Any, **kwargs: Any) -> dict[str, Any]:  # pyright: ignore
        payload = super()._get_request_payload(input_, **kwargs)
        # Left in place, it selects a parser that raises on a cut reply and loses its usage.
        if response_format := payload.pop("response_format", None):
            body = payload.get("extra_body") or {}
            payload["extra_body"] = {**body, "response_format": response_format}
        for message, sent in zip(input_, payload.get("messages", ()), strict=False):
            if reasoning := message.additional_kwargs.get("reasoning_content"):
                sent["reasoning_content"] = reasoning
        return payload

    # The SDK's typed requests and replies take a third of the time of a call to a local server.
    def _generate(self, messages: Any, stop: Any = None, *_: Any, **kwargs: Any) -> ChatResult:  # pyright: ignore
        if self._use_responses_api(kwargs):
            return super()._generate(messages, stop, **kwargs)
        client: Any = self.http_client
        return self._result_of(client.post(**self._post(messages, kwargs)))

    async def _agenerate(
        self, messages: Any, stop: Any = None, *_: Any, **kwargs: Any
    ) -> ChatResult:  # pyright: ignore
        if self._use_responses_api(kwargs):
            return await super()._agenerate(messages, stop, **kwargs)
        client: Any = self.http_async_client
        return self._result_of(await client.post(**self._post(messages, kwargs)))

    @cached_property
    def _address(self) -> dict[str, Any]:
        sdk = self.root_client
        headers = {**sdk.default_headers, **sdk.auth_headers}
        return {
            "url": sdk.base_url.join("chat/completions"),
            "headers": {name: value for name, value in headers.items() if isinstance(value, str)},
        }

    def _post(self, messages: Any, keywords: dict[str, Any]) -> dict[str, Any]:
        body = self._get_request_payload(messages, **keywords)
        timeout, extra = body.pop("timeout"), body.pop("extra_body", {})
        return self._address | {"json": body | extra, "timeout": timeout}

    def _result_of(self, reply: httpx2.Response) -> ChatResult:
        is_json = reply.content.lstrip().startswith(b"{")
        if not reply.is_success:
            body: Any = {}
            with suppress(ValueError):
                body = reply.json() if is_json else {}
            raise openai.APIStatusError(reply.text, response=reply, body=body.get("error", body))
        response: Any = reply.json() if is_json else reply.text or {"choices": []}
        if is_json and isinstance(response.get("error"), str):
            raise Fault("fatal", f"It answered: {response['error'][:200]} Check OPENAI_BASE_URL.")
        if is_json and not all(choice.get("message") for choice in response.get("choices") or ()):
            raise Fault("empty_reply", "The reply had no message.", lost=True)
        result = self._create_chat_result(response)
        for choice, generation in zip(response["choices"], result.generations, strict=True):
            _keep_reasoning(choice["message"], generation.message)
        return result

    def _convert_chunk_to_generation_chunk(  # pyright: ignore[reportIncompatibleMethodOverride]
        self, chunk: dict[str, Any], *args: Any
    ) -> ChatGenerationChunk | None:
        generation = super()._convert_chunk_to_generation_chunk(chunk, *args)
        if generation and chunk.get("choices"):
            _keep_reasoning(chunk["choices"][0]["delta"], generation.message)
        return generation


def _keep_reasoning(fields: dict[str, Any], message: Any) -> None:
    reasoning = fields.get("reasoning_content") or fields.get("reasoning")
    if isinstance(reasoning, str) and isinstance(message, AIMessage):
        message.additional_kwargs["reasoning_content"] = reasoning


class Endpoint:
    """One model's clients: one for threads, and one for each event loop, which owns its sockets."""

    def __init__(self, name: str, base_url: str, key: str, is_openai: bool) -> None:
        self._options: dict[str, Any] = {
            "model": name,
            "base_url": base_url,
            "api_key": SecretStr(key),
            "max_retries": 0,
            "stream_usage": True,
            "require_finish_signal": True,
            # Some names select the Responses API, which few other servers have.
            "use_responses_api": None if is_openai else False,
            "http_client": _http_client(),
            "http_socket_options": (),
        }
        self.chat = self._connect()
        self._by_loop: dict[asyncio.AbstractEventLoop, tuple[EndpointChat, object]] = {}

    async def client(self) -> EndpointChat:
        if bridge.blocking():
            return self.chat
        loop = asyncio.get_running_loop()
        if loop not in self._by_loop:
            closer = self._until_loop_ends(loop, self._connect())
            self._by_loop[loop] = (await anext(closer), closer)
        return self._by_loop[loop][0]

    def _connect(self) -> EndpointChat:
        pool = openai.DefaultAsyncHttpxClient(verify=_certificates())
        return EndpointChat(**self._options, http_async_client=pool)

    async def _until_loop_ends(
        self, loop: asyncio.AbstractEventLoop, chat: EndpointChat
    ) -> AsyncGenerator[EndpointChat]:
        """A loop closes its open generators as it shuts down, which is the time to disconnect."""
        try:
            yield chat
        finally:
            del self._by_loop[loop]
            await chat.root_async_client.close()


@lru_cache(maxsize=1)
def _http_client() -> Any:
    hooks = {"response": [note_response]}
    return openai.DefaultHttpxClient(verify=_certificates(), event_hooks=hooks)


@lru_cache(maxsize=1)
def _certificates() -> ssl.SSLContext:
    """Read from disk once, and not again on an event loop."""
    return httpx2.create_ssl_context()
