"""Reads Chat Completions replies, and keeps the fields that their server wants to be sent back."""

import json
from collections.abc import Iterator
from typing import Any, cast

from langchain_core.exceptions import OutputParserException
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.messages.tool import ToolCall, tool_call_chunk
from langchain_core.output_parsers.openai_tools import make_invalid_tool_call, parse_tool_call
from langchain_core.outputs import ChatGenerationChunk

from ..errors import Fault
from .streamed_calls import StreamedCalls

ECHOED_FIELDS = ("reasoning_content", "reasoning_details", "extra_content")
"""DeepSeek's reasoning, OpenRouter's signed reasoning and Gemini's thought signature."""
CALL_EXTRAS = "tool_call_extras"
"""The key that holds each tool call's `extra_content`, in the calls' order."""
_JOINED = ("text", "summary")


def read_message(reply: dict[str, Any]) -> AIMessage:
    choice = (reply.get("choices") or [{}])[0]
    if not (fields := choice.get("message")):
        raise Fault("empty_reply", "The reply had no message.", lost=True)
    calls = fields.get("tool_calls") or ()
    extras = [call.get("extra_content") for call in calls]
    kept = _kept(fields.get("reasoning_details"), fields.get("extra_content"), extras)
    message = AIMessage(
        content=fields.get("content") or "",
        additional_kwargs=_side_texts(fields) | kept,
        response_metadata=_ending(reply, choice),
        usage_metadata=_usage(reply.get("usage")),
    )
    for call in calls:
        function = call.get("function") or {}
        named = {"name": function.get("name") or "", "arguments": _arguments(function) or "{}"}
        raw = {"id": call.get("id"), "function": named}
        try:
            message.tool_calls.append(cast(ToolCall, parse_tool_call(raw, return_id=True)))
        except OutputParserException as invalid:
            message.invalid_tool_calls.append(make_invalid_tool_call(raw, str(invalid)))
    return message


class StreamReader:
    """Holds back until the end whatever LangChain would spoil by adding chunks together."""

    def __init__(self) -> None:
        self._calls = StreamedCalls()
        self._call_extras: dict[int, Any] = {}
        self._details: list[dict[str, Any]] = []
        self._extra: Any = None
        self._ending: dict[str, Any] = {}
        self._usage: Any = None

    def read(self, event: Any) -> ChatGenerationChunk:
        choice = (event.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        self._ending = _ending(event, choice) or self._ending
        # Some servers send the running total with every chunk.
        self._usage = event.get("usage") or self._usage
        self._extra = delta.get("extra_content") or self._extra
        for detail in delta.get("reasoning_details") or ():
            self._add_detail(detail)
        message = AIMessageChunk(
            content=delta.get("content") or "",
            additional_kwargs=_side_texts(delta),
            tool_call_chunks=[self._piece(call) for call in delta.get("tool_calls") or ()],
        )
        return ChatGenerationChunk(message=message)

    def finish(self) -> Iterator[ChatGenerationChunk]:
        if not (self._ending or self._usage):
            return
        extras = [self._call_extras.get(place) for place in range(len(self._calls.calls))]
        message = AIMessageChunk(
            content="",
            additional_kwargs=_kept(self._details, self._extra, extras),
            response_metadata=self._ending,
            usage_metadata=_usage(self._usage),
        )
        yield ChatGenerationChunk(message=message)

    def _piece(self, call: dict[str, Any]) -> Any:
        function, known = call.get("function") or {}, len(self._calls.calls)
        name, arguments, id = function.get("name"), _arguments(function), call.get("id")
        place = self._calls.add(call.get("index"), id, name, arguments)
        if extra := call.get("extra_content"):
            self._call_extras[place] = extra
        if place < known:
            return tool_call_chunk(args=arguments, index=place)
        return tool_call_chunk(name=name, args=arguments, id=id or None, index=place)

    def _add_detail(self, detail: dict[str, Any]) -> None:
        """Text comes in pieces and its signature last, and both must go back as one block."""
        last = self._details[-1] if self._details else {}
        is_same = all(last.get(key) == detail.get(key) for key in ("type", "index"))
        if not (last and is_same) or "data" in detail:
            self._details.append(dict(detail))
            return
        for key, value in detail.items():
            if value:
                last[key] = (last.get(key) or "") + value if key in _JOINED else value


def _arguments(function: dict[str, Any]) -> str | None:
    given = function.get("arguments")
    return given if isinstance(given, str | None) else json.dumps(given)


def _side_texts(fields: dict[str, Any]) -> dict[str, Any]:
    reasoning = fields.get("reasoning_content") or fields.get("reasoning")
    texts = {"reasoning_content": reasoning, "refusal": fields.get("refusal")}
    return {name: text for name, text in texts.items() if text and isinstance(text, str)}


def _kept(details: Any, extra: Any, call_extras: list[Any]) -> dict[str, Any]:
    kept = {"reasoning_details": details, "extra_content": extra}
    kept[CALL_EXTRAS] = any(call_extras) and call_extras
    return {name: value for name, value in kept.items() if value}


def _ending(reply: Any, choice: Any) -> dict[str, Any]:
    reason = choice.get("finish_reason")
    return {"finish_reason": reason, "model_name": reply.get("model")} if reason else {}


def _usage(usage: dict[str, Any] | None) -> Any:
    if not usage:
        return None
    read, written = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
    reasoning = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0
    details = usage.get("prompt_tokens_details") or {}
    # DeepSeek and Moonshot each have a name of their own for this count.
    own = usage.get("prompt_cache_hit_tokens") or usage.get("cached_tokens")
    return {
        "input_tokens": read,
        "output_tokens": written,
        "total_tokens": usage.get("total_tokens") or read + written,
        "input_token_details": {
            "cache_read": details.get("cached_tokens") or own or 0,
            "cache_creation": details.get("cache_write_tokens") or 0,
        },
        "output_token_details": {"reasoning": reasoning},
    }
