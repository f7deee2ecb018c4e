"""A chat model for servers that copy OpenAI's Chat Completions API, such as vLLM and DeepSeek.

`ChatOpenAI` is meant for OpenAI alone: it drops the `reasoning_content` that these servers send,
and some of them refuse a tool loop that does not send that reasoning back.
"""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, cast

import httpx2
import openai
from langchain_core.exceptions import OutputParserException
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, convert_to_openai_messages
from langchain_core.messages.tool import ToolCall, tool_call_chunk
from langchain_core.output_parsers.openai_tools import make_invalid_tool_call, parse_tool_call
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult

from ..errors import Fault, redact
from .diagnosis import NOT_AN_API

_PATH = "chat/completions"
_BODY_OPTIONS = ("temperature", "tools", "response_format")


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
        request = self._stream_request(messages, options)
        with self.root_client.post(_PATH, stream_cls=openai.Stream[object], **request) as events:
            yield from map(_chunk, events)

    async def _astream(
        self, messages: Any, *_: Any, **options: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        request = self._stream_request(messages, options)
        post = self.root_async_client.post(_PATH, stream_cls=openai.AsyncStream[object], **request)
        async with await post as events:
            async for event in events:
                yield _chunk(event)

    @cached_property
    def _address(self) -> dict[str, Any]:
        sdk = self.root_client
        headers = {**sdk.default_headers, **sdk.auth_headers}
        headers = {name: value for name, value in headers.items() if isinstance(value, str)}
        return {"url": sdk.base_url.join(_PATH), "headers": headers}

    def _plain_request(self, messages: Any, options: dict[str, Any]) -> dict[str, Any]:
        """This bypasses the SDK, whose own work takes a third of the time of a local call."""
        body = self._body(messages, options) | {"stream": False}
        return self._address | {"json": body, "timeout": options["timeout"]}

    def _stream_request(self, messages: Any, options: dict[str, Any]) -> dict[str, Any]:
        body = self._body(messages, options) | {"stream": True}
        if self.stream_usage:
            body["stream_options"] = {"include_usage": True}
        timeout = {"timeout": options["timeout"]}
        return {"body": body, "cast_to": object, "stream": True, "options": timeout}

    def _body(self, messages: Any, options: dict[str, Any]) -> dict[str, Any]:
        sent = convert_to_openai_messages(messages)
        for message, fields in zip(messages, sent, strict=True):
            if reasoning := message.additional_kwargs.get("reasoning_content"):
                fields["reasoning_content"] = reasoning
        body = {key: options[key] for key in _BODY_OPTIONS if key in options}
        limit = options.get("extra_body") or {"max_completion_tokens": options["max_tokens"]}
        return {"model": self.model_name, "messages": sent, **body, **limit}


def _result(response: httpx2.Response) -> ChatResult:
    body = response.text
    if not response.is_success:
        details: Any = None
        with suppress(ValueError, AttributeError):
            whole = json.loads(body)
            details = whole.get("error") or whole
        raise openai.APIStatusError(body, response=response, body=details)
    if body and not body.lstrip().startswith("{"):
        raise Fault("fatal", NOT_AN_API)
    reply = json.loads(body or "{}")
    if isinstance(error := reply.get("error"), str):
        key = response.request.headers.get("authorization", "").removeprefix("Bearer ")
        raise Fault("fatal", f"It answered: {redact(error, key)[:200]} Check OPENAI_BASE_URL.")
    if error:
        raise ValueError(error)
    choice = (reply.get("choices") or [{}])[0]
    if not (fields := choice.get("message")):
        raise Fault("empty_reply", "The reply had no message.", lost=True)
    message = AIMessage(**_message_fields(reply, choice, fields))
    for call in fields.get("tool_calls") or ():
        try:
            message.tool_calls.append(cast(ToolCall, parse_tool_call(call, return_id=True)))
        except OutputParserException as invalid:
            message.invalid_tool_calls.append(make_invalid_tool_call(call, str(invalid)))
    return ChatResult(generations=[ChatGeneration(message=message)])


def _chunk(event: Any) -> ChatGenerationChunk:
    choice = (event.get("choices") or [{}])[0]
    delta = choice.get("delta") or {}
    calls = [
        tool_call_chunk(
            name=call["function"].get("name"),
            args=call["function"].get("arguments"),
            id=call.get("id"),
            index=call.get("index"),
        )
        for call in delta.get("tool_calls") or ()
        if call.get("function")
    ]
    message = AIMessageChunk(**_message_fields(event, choice, delta), tool_call_chunks=calls)
    return ChatGenerationChunk(message=message)


def _message_fields(reply: Any, choice: Any, fields: Any) -> dict[str, Any]:
    """Return what a whole message and a streamed chunk have in common."""
    reasoning = fields.get("reasoning_content") or fields.get("reasoning")
    extras = {"reasoning_content": reasoning, "refusal": fields.get("refusal")}
    reason = choice.get("finish_reason")
    about = {"finish_reason": reason, "model_name": reply.get("model")}
    return {
        "content": fields.get("content") or "",
        "additional_kwargs": {k: v for k, v in extras.items() if v and isinstance(v, str)},
        "response_metadata": about if reason else {},
        "usage_metadata": _usage(reply["usage"]) if reply.get("usage") else None,
    }


def _usage(usage: dict[str, Any]) -> dict[str, Any]:
    read, written = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    return {
        "input_tokens": read,
        "output_tokens": written,
        "total_tokens": read + written,
        "input_token_details": {"cache_read": cached},
    }
