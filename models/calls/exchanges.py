"""A request and its reply as plain data, for the trace, the log and recordings."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from pydantic_core import to_jsonable_python

from ...state.content import storable
from ..errors import without_keys
from ..providers.keys import keys_of, scrubbed
from ..providers.options import RequestOptions
from ..providers.specs import ModelSpec

_ROLES = {"human": "user", "ai": "assistant", "AIMessageChunk": "assistant"}


def message_data(message: BaseMessage) -> dict[str, Any]:
    data: dict[str, Any] = {"role": _ROLES.get(message.type, message.type)}
    data["content"] = message.content
    if isinstance(message, ToolMessage):
        data["tool_call_id"] = message.tool_call_id
    if isinstance(message, AIMessage):
        calls = [*message.tool_calls, *message.invalid_tool_calls]
        named = [{key: call.get(key) for key in ("id", "name", "args")} for call in calls]
        data |= {"tool_calls": named} if named else {}
    return data


def request_data(messages: Sequence[BaseMessage], options: RequestOptions) -> dict[str, Any]:
    schema = options.shape if "json_schema" in options.used else None
    sent = {
        "messages": [*map(message_data, messages)],
        "tools": [*options.tools] or None,
        "response_format": schema and schema.response_format,
        "temperature": options.temperature if "temperature" in options.used else None,
        "max_tokens": options.reply_limit,
    }
    return {name: value for name, value in sent.items() if value is not None}


def reply_data(reply: AIMessage) -> dict[str, Any]:
    """The provider's own fields are kept too, such as its reasoning and why the reply ended."""
    metadata = {key: value for key, value in reply.response_metadata.items() if key != "headers"}
    about = {"metadata": metadata, "usage": reply.usage_metadata}
    return reply.additional_kwargs | message_data(reply) | about


def plain_and_keyless(value: Any, models: Sequence[ModelSpec]) -> Any:
    """Return JSON data without the keys of the environment or of these models."""
    keys = [key for model in models if not isinstance(model, str) for key in keys_of(model)]
    plain = to_jsonable_python(storable(value), fallback=str, bytes_mode="base64")
    return scrubbed(plain, lambda text: without_keys(text, *keys))
