"""Picks the final answer's text out of the tokens of all of a run's model calls."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from ...models.calls.streaming import ANSWER
from ...models.calls.thinking import strip_thinking
from ...state import as_text
from .actions import NO_ACTION

_OPENINGS = ("<think>", "<thinking>", "```json")


@dataclass(frozen=True)
class Withdrawn:
    """In `stream_answer`, this says that the text streamed so far is not the answer. Clear it."""

    text: str


class AnswerStream:
    def __init__(self) -> None:
        self._shown = ""
        self._reply_id: str | None = None
        self._reply = ""

    def take(self, mode: str, chunk: Any) -> list[Any]:
        """Return the pieces to pass on for one chunk of `TeamGraph.follow`."""
        if mode == "output":
            result = chunk["result"]
            return [*self._show("" if result is None else as_text(result)), chunk]
        message, about = chunk
        if not about.get(ANSWER):
            return []
        if discarded := message.response_metadata.get("discarded"):
            self._reply = ""
            # Reasoning was filtered out as it came, so the text that was shown is still right.
            return [] if discarded == "reasoning" else self._show("")
        if not message.text:
            return []
        if message.id != self._reply_id:
            self._reply_id, self._reply = message.id, ""
        self._reply += message.text
        return self._show(_answer_so_far(self._reply, about[ANSWER] == "json"))

    def _show(self, text: str) -> list[Any]:
        shown, self._shown = self._shown, text
        pieces = [text[len(shown) :]] if text.startswith(shown) else [Withdrawn(shown), text]
        return [piece for piece in pieces if piece]


def _answer_so_far(reply: str, has_actions: bool) -> str:
    text = strip_thinking(reply)
    if any(opening.startswith(text) for opening in _OPENINGS):
        return ""
    if not (has_actions and text.startswith(("{", "```"))):
        return text
    try:
        fields = from_json(text.strip("`").removeprefix("json"), allow_partial="trailing-strings")
        actions = {fields.get(field) or NO_ACTION for field in ("handoff_to", "declined")}
        return fields.get("message", "").strip() if actions == {NO_ACTION} else ""
    except (AttributeError, TypeError, ValueError):
        return ""
