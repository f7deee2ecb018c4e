"""A chat model for servers that copy OpenAI's Chat Completions API, such as vLLM and DeepSeek.

`ChatOpenAI` is meant for OpenAI alone: it drops the reasoning and the signatures that these
servers send, and some of them refuse a tool loop that does not send those back.
"""

import json
from collections.abc import AsyncIterator, Iterator
from functools import cached_property
from typing import Any

import httpx2
import openai
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult

from ..errors import Fault, redact
from .compatible_replies import CALL_EXTRAS, ECHOED_FIELDS, StreamReader, read_message
from .diagnosis import OPENAI_CURES
from .refusals import error_object

_PATH = "chat/completions"
_REPLY_TYPES = ("ai", "AIMessageChunk")
_BODY_OPTIONS = ("temperature", "tools", "response_format", "max_completion_tokens")


class CompatibleChat(BaseChatModel):
    """Takes the same keywords in a call as `ChatOpenAI`, and sends them as the request's body."""

    model_name: str
    pool: httpx2.Client
    async_pool: httpx2.AsyncClient
    root_client: openai.OpenAI
    root_async_client: openai.AsyncOpenAI
    stream_usage: bool = True
    require_finish_signal: bool | None = True

    @property
    def _llm_type(self) -> str:
        return "openai-compatible"

    def _generate(self, messages: Any, *_: Any, **options: Any) -> ChatResult:
        return _result(self.pool.post(**self._plain_request(messages, options)))

    async def _agenerate(self, messages: Any, *_: Any, **options: Any) -> ChatResult:
        return _result(await self.async_pool.post(**self._plain_request(messages, options)))

    def _stream(self, messages: Any, *_: Any, **options: Any) -> Iterator[ChatGenerationChunk]:
        request, reader = self._stream_request(messages, options), StreamReader()
        with self.root_client.post(_PATH, stream_cls=openai.Stream[object], **request) as events:
            yield from map(reader.read, events)
        yield from reader.finish()

    async def _astream(
        self, messages: Any, *_: Any, **options: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        request, reader = self._stream_request(messages, options), StreamReader()
        post = self.root_async_client.post(_PATH, stream_cls=openai.AsyncStream[object], **request)
        async with await post as events:
            async for event in events:
                yield reader.read(event)
        for last in reader.finish():
            yield last

    @cached_property
    def _address(self) -> dict[str, Any]:
        sdk = self.root_client
        headers = {
            name: value
            for name, value in {**sdk.default_headers, **sdk.auth_headers}.items()
            # Those describe the SDK, which does not send this request, and each takes time.
            if isinstance(value, str) and not name.startswith("X-Stainless-")
        }
        return {"url": sdk.base_url.join(_PATH), "headers": headers}

    def _plain_request(self, messages: Any, options: dict[str, Any]) -> dict[str, Any]:
        """This bypasses the SDK, whose own work takes a third of the time of a local call."""
        body = self._body(messages, options) | {"stream": False}
        return self._address | {"json": body, "timeout": options["timeout"]}

    def _stream_request(self, messages: Any, options: dict[str, Any]) -> dict[str, Any]:
        body = self._body(messages, options) | {"stream": True}
        # Qwen is told not to think only because it cannot do so without a stream.
        body.pop("enable_thinking", None)
        if self.stream_usage:
            body["stream_options"] = {"include_usage": True}
        timeout = {"timeout": options["timeout"]}
        return {"body": body, "cast_to": object, "stream": True, "options": timeout}

    def _body(self, messages: Any, options: dict[str, Any]) -> dict[str, Any]:
        sent = convert_to_openai_messages(messages)
        if options["echo_reasoning"]:
            # One message can become several, but an assistant's never does.
            replies = (message for message in messages if message.type in _REPLY_TYPES)
            said = (fields for fields in sent if fields["role"] == "assistant")
            for reply, fields in zip(replies, said, strict=False):
                _echo(reply, fields)
        body = {key: options[key] for key in _BODY_OPTIONS if key in options}
        return {"model": self.model_name, "messages": sent, **body, **options.get("extra_body", {})}


def _echo(reply: BaseMessage, fields: dict[str, Any]) -> None:
    kept = reply.additional_kwargs
    fields |= {name: kept[name] for name in ECHOED_FIELDS if name in kept}
    for call, extra in zip(fields.get("tool_calls", ()), kept.get(CALL_EXTRAS, ()), strict=False):
        if extra:
            call["extra_content"] = extra


def _result(response: httpx2.Response) -> ChatResult:
    if not response.is_success:
        said = response.text
        raise openai.APIStatusError(said, response=response, body=error_object(said) or None)
    body = response.content.decode(errors="replace")
    if body and not body.lstrip().startswith("{"):
        raise Fault("fatal", OPENAI_CURES.not_an_api)
    reply = json.loads(body or "{}")
    if isinstance(error := reply.get("error"), str):
        key = response.request.headers.get("authorization", "").removeprefix("Bearer ")
        raise Fault("fatal", f"It answered: {redact(error, key)[:200]} Check OPENAI_BASE_URL.")
    if error:
        raise ValueError(error)
    return ChatResult(generations=[ChatGeneration(message=read_message(reply))])
