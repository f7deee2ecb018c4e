"""Finds the tool calls in a reply, also where a server left them in the text or misencoded them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage

from ..errors import Fault
from ..providers.streamed_calls import StreamedCall
from .thinking import is_quoted

Tools = Sequence[Mapping[str, Any]]

CALL_IT_AGAIN = "Call the tool again, as a tool call with valid JSON arguments."
_OPENING = re.compile(r"<tool_call>(?=\s*(?:[{<\[]|\Z|[\w-]+\s*[<({]))|\[TOOL_CALLS\]|<function=")
_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"(?:\s|</?tool_call>|\[TOOL_CALLS\])*")
_XML_CALL = re.compile(r"<function=([^>\s]+)>(.*?)</function>", re.DOTALL)
_XML_ARGUMENT = re.compile(r"<parameter=([^>\s]+)>\n?(.*?)\n?</parameter>", re.DOTALL)
_UNREADABLE = "A tool call was written in the reply's text, and cannot be read."


def read_tool_calls(
    reply: AIMessage, text: str, streamed: Sequence[StreamedCall], tools: Tools
) -> AIMessage | None:
    """Return the reply with calls that can be run, or `None` if it calls nothing.

    Raise a `Fault` if any call is cut off or malformed.
    """
    schemas = {tool["function"]["name"]: tool["function"].get("parameters", {}) for tool in tools}
    # Blocks can hold signed reasoning, which their provider wants back untouched.
    content = text if isinstance(reply.content, str) else reply.content
    if reply.tool_calls or reply.invalid_tool_calls:
        calls = _declared(reply, streamed)
    elif opening := next((m for m in _OPENING.finditer(text) if not is_quoted(text, m)), None):
        content = text[: opening.start()].strip()
        calls = [*_written_in(text, opening.start(), schemas)]
    else:
        return None
    ids = [call.get("id") for call in calls]
    if not all(ids) or len(set(ids)) < len(ids):
        ids = [f"call_{uuid4().hex[:24]}" for _ in ids]
    whole = [
        {**call, "type": "tool_call", "id": id, "args": _arguments(call, schemas.get(call["name"]))}
        for call, id in zip(calls, ids, strict=True)
    ]
    # LangChain's copy of the calls as they came would be sent back in place of these.
    extras = {key: value for key, value in reply.additional_kwargs.items() if key != "tool_calls"}
    changes = {"tool_calls": whole, "invalid_tool_calls": [], "additional_kwargs": extras}
    return reply.model_copy(update={"content": content, **changes})


def _declared(reply: AIMessage, streamed: Sequence[StreamedCall]) -> list[dict[str, Any]]:
    """LangChain completes a stream's cut JSON and can join its calls, so the pieces are read."""
    if streamed and all(call.name for call in streamed):
        return [{"name": c.name, "id": c.id, "args": _parsed(c.arguments)} for c in streamed]
    for call in streamed:
        _parsed(call.arguments)
    invalid = [
        {"name": call["name"] or "", "id": call["id"], "args": _parsed(call["args"])}
        for call in reply.invalid_tool_calls
    ]
    return [*map(dict, reply.tool_calls), *invalid]


def _parsed(arguments: str | None) -> Any:
    try:
        return _DECODER.decode(arguments or "{}")
    except (ValueError, RecursionError):
        raise Fault("cut_off", "A tool call's arguments are cut off, or are not JSON.") from None


def _written_in(text: str, at: int, schemas: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Read calls up to the end of the text. Words after a call may be a result that it made up."""
    start = at = _after_gap(text, at)
    while at < len(text) or at == start:
        if xml := _XML_CALL.match(text, at):
            yield {"name": xml[1], "args": _xml_arguments(xml[2], schemas.get(xml[1], {}))}
            at = _after_gap(text, xml.end())
            continue
        try:
            found, end = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError):
            raise Fault("bad_output", _UNREADABLE) from None
        for call in found if isinstance(found, list) and found else [found]:
            if not (isinstance(call, dict) and isinstance(call.get("name"), str)):
                raise Fault("bad_output", _UNREADABLE)
            yield {"name": call["name"], "args": call.get("arguments", call.get("parameters"))}
        at = _after_gap(text, end)


def _after_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _xml_arguments(body: str, schema: Mapping[str, Any]) -> Any:
    """Qwen writes each argument as bare text, and Llama writes one JSON object."""
    if body.lstrip().startswith("{"):
        return _parsed(body)
    if _XML_ARGUMENT.sub("", body).strip():
        raise Fault("bad_output", _UNREADABLE)
    fields = schema.get("properties", {})
    return {
        name: text if "string" in _types(fields.get(name, {}), schema) else _json_or_text(text)
        for name, text in _XML_ARGUMENT.findall(body)
    }


def _arguments(call: Mapping[str, Any], schema: Mapping[str, Any] | None) -> dict[str, Any]:
    given = _json_or_text(call["args"]) if isinstance(call["args"], str) else call["args"]
    if not isinstance(given, dict | None):
        raise Fault("bad_output", "A tool call's arguments are not a JSON object.")
    return _decoded(given or {}, schema or {}, schema or {})


def _decoded(value: Any, schema: Mapping[str, Any], root: Mapping[str, Any]) -> Any:
    """Parse each string that stands where the schema takes an object or a list, and no string."""
    choices = [*_choices(schema, root)]
    types = _types(schema, root)
    if isinstance(value, str) and "string" not in types and types & {"object", "array"}:
        parsed = _json_or_text(value)
        value = parsed if isinstance(parsed, dict | list) else value
    if isinstance(value, dict):
        fields = {name: s for one in choices for name, s in one.get("properties", {}).items()}
        return {name: _decoded(item, fields.get(name, {}), root) for name, item in value.items()}
    items = next((one["items"] for one in choices if isinstance(one.get("items"), dict)), None)
    if isinstance(value, list) and items:
        return [_decoded(item, items, root) for item in value]
    return value


def _choices(schema: Any, root: Mapping[str, Any], depth: int = 8) -> Iterator[Mapping[str, Any]]:
    """Yield the schemas that a value may fit, with references and unions opened."""
    if not (isinstance(schema, Mapping) and depth):
        return
    yield schema
    inner = [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]
    if reference := schema.get("$ref"):
        inner.append(root.get("$defs", {}).get(reference.rpartition("/")[2]))
    for one in inner:
        yield from _choices(one, root, depth - 1)


def _types(schema: Any, root: Mapping[str, Any]) -> set[str]:
    named = (one.get("type", ()) for one in _choices(schema, root))
    return {name for given in named for name in ([given] if isinstance(given, str) else given)}


def _json_or_text(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return text
