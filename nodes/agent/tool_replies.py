"""The messages that tell a model what its tool calls gave."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage

from ...state import abridged, as_text
from ...state.content import printable
from ..tools.output import LONGEST_RESULT
from ..tools.request import ToolOutcome

_ALREADY_DONE = "An earlier attempt at this task made this call, so it was not made again."
_CANNOT_SEE = "The tools' images cannot be shown to you."


def replies_to(
    calls: Sequence[Any], outcomes: Sequence[ToolOutcome], *, with_images: bool
) -> list[BaseMessage]:
    """Images follow in a user's turn, since Chat Completions takes only text from a tool."""
    replies: list[BaseMessage] = []
    shown: list[Any] = []
    for call, outcome in zip(calls, outcomes, strict=True):
        status = "error" if outcome["result"] is None else "success"
        text = printable(_text_of(outcome))
        replies.append(ToolMessage(text, tool_call_id=call["id"], status=status))
        for number, url in enumerate(outcome.get("images", ()), 1):
            label = f"[image {number}] from the call {call['id']} of {call['name']}:"
            shown.append({"type": "text", "text": label})
            shown.append({"type": "image_url", "image_url": {"url": url}})
    if shown:
        replies.append(HumanMessage(content=shown if with_images else _CANNOT_SEE))
    return replies


def without_images(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    return [HumanMessage(_CANNOT_SEE, id=m.id) if m.type == "human" else m for m in messages]


def _text_of(outcome: ToolOutcome) -> str:
    said = " ".join(found["message"] for found in outcome["issues"])
    if outcome["result"] is None:
        return f"Error: {abridged(said, LONGEST_RESULT)}"
    text = abridged(as_text(outcome["result"]), LONGEST_RESULT)
    if "told" in outcome:
        return f"{_ALREADY_DONE} Its result was: {text}"
    return f"{text}\n\nStill open: {said}" if said else text
