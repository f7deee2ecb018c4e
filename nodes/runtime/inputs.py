"""Checks a graph's input, and turns it into the brief that its members' briefs start from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from langchain_core.messages import convert_to_messages
from pydantic_core import to_jsonable_python

from ...models.prompt import Prompt
from ...state import Content, Turn, text_of
from ...state.content import printable, storable
from .brief import Brief

_ROLES = {"human": "user", "ai": "assistant", "system": "system"}
_HOW = 'Pass {"task": "..."} or {"messages": [...]}.'


def validate_input(given: Any) -> dict[str, Any]:
    """Return the input with every key set, so that none is left from the thread's earlier run."""
    if not isinstance(given, Mapping):
        raise TypeError(f"The input must be a dict, not {type(given).__name__}. {_HOW}")
    turns = _turns(given.get("messages") or [])
    task = _content(given.get("task") or "")
    if not task and turns:
        task = turns[-1]["content"]
    if not task:
        raise ValueError(f"The task is empty. {_HOW}")
    if turns and turns[-1]["content"] == task:
        turns.pop()
    variables = given.get("vars") or {}
    if not isinstance(variables, Mapping):
        raise TypeError(f"vars must be a dict, not {type(variables).__name__}.")
    return {
        **given,
        "task": printable(task),
        "messages": printable(turns),
        "vars": storable(to_json_data(variables, "vars")),
    }


def validate_items(given: Mapping[str, Any], *, needed: bool) -> list[Any] | None:
    items = given.get("items")
    if items is None and needed:
        raise ValueError('map_reduce needs items. Pass {"task": "...", "items": [...]}.')
    if items is not None and (isinstance(items, str | Mapping) or not isinstance(items, Iterable)):
        raise TypeError(f"items must be a list, not {type(items).__name__}.")
    return None if items is None else to_json_data(list(items), "items")


def to_json_data(value: Any, what: str) -> Any:
    try:
        return to_jsonable_python(value)
    except ValueError as error:
        raise TypeError(f"{what} must be text or JSON-like data: {error}") from None


def initial_brief(state: Mapping[str, Any]) -> Brief:
    """Make the first brief. Earlier turns come from the input, or else from the thread."""
    task = state["task"]
    earlier = state.get("messages") or state.get("history") or ()
    items = state["given"][0]["items"] if state.get("given") else state.get("items")
    prompt = Prompt(task, earlier=tuple(earlier))
    variables, sources = state.get("vars") or {}, state.get("sources")
    return Brief(text_of(task), task, prompt, variables, items=items, sources=sources)


def stored_input(state: Mapping[str, Any], schema: type) -> dict[str, Any]:
    """Return the input of the run that left this state."""
    given = {key: state.get(key) for key in schema.__annotations__}
    return given | (state["given"][0] if state.get("given") else {})


def _turns(messages: Any) -> list[Turn]:
    if isinstance(messages, str) or not isinstance(messages, Sequence):
        messages = [messages]
    try:
        parsed = convert_to_messages(messages)
    except NotImplementedError as error:
        raise TypeError(f"messages holds something that is not a message: {error}") from None
    if parsed and not _content(parsed[-1].content):
        raise ValueError("The last message, which is the task, is empty.")
    turns: list[Any] = []
    for message in parsed:
        role = _ROLES.get(message.type.removesuffix("MessageChunk").lower())
        # Tool traffic and reasoning belong to the agent that produced them.
        content = _content(message.content) if role == "user" else str(message.text).strip()
        if role and content:
            by = message.response_metadata.get("answered_by")
            turns.append({"speaker": role, "content": content} | ({"by": by} if by else {}))
    return turns


def _content(value: Any) -> Content:
    """Return plain text if there are only text blocks, since some endpoints refuse a list."""
    if isinstance(value, str):
        return value if value.strip() else ""
    if isinstance(value, list):
        blocks = [{"type": "text", "text": b} if isinstance(b, str) else b for b in value]
        if all(map(_is_block, blocks)):
            only_text = all(block["type"] == "text" for block in blocks)
            return _content(text_of(blocks)) if only_text else blocks
    raise TypeError(f"The task must be text or content blocks, not {type(value).__name__}.")


def _is_block(block: Any) -> bool:
    if not isinstance(block, dict) or "type" not in block:
        return False
    return block["type"] != "text" or isinstance(block.get("text"), str)
