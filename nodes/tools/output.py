"""Turns whatever a tool returns into data that can be stored and shown to a model."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage
from langgraph.types import Command
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from ...state import abridged, as_text
from ...state.content import printable, storable
from ..builder import Refusal
from .images import image_url, unsupported_format

LONGEST_RESULT = 50_000
NOTHING = "Done, with nothing to report."
MOST_IMAGES = 20


class ToolOutput:
    """Unlike a member, a tool may succeed with nothing to say."""

    def __init__(self, returned: Any) -> None:
        self.images: list[str] = []
        self.artifact: Any = None
        self.problem: str | None = None
        """What the tool asked for that was not done."""
        result = self._read(returned)
        is_empty = result is None or (isinstance(result, str) and not result.strip())
        self.result: Any = NOTHING if is_empty else result

    def _read(self, returned: Any) -> Any:
        if isinstance(returned, Refusal):
            return returned
        if isinstance(returned, Command):
            return self._read_command(returned)
        if isinstance(returned, BaseMessage):
            return self._read_message(returned)
        is_list = isinstance(returned, list) and returned
        if is_list and all(isinstance(one, Command | ToolMessage) for one in returned):
            parts = [self._read(one) for one in returned]
            refusal = next((part for part in parts if isinstance(part, Refusal)), None)
            return refusal or "\n".join(as_text(part) for part in parts if part)
        return printable(self._plain(returned))

    def _read_message(self, message: BaseMessage) -> Any:
        blocks = [message.content] if isinstance(message.content, str) else message.content
        text = printable("\n".join(map(self._text_of, blocks)))
        if isinstance(message, ToolMessage) and message.artifact is not None:
            self.artifact = storable(abridged(ToolOutput(message.artifact).result, LONGEST_RESULT))
        return Refusal("error", text) if getattr(message, "status", None) == "error" else text

    def _read_command(self, command: Command[Any]) -> Any:
        """An agent has no state for a tool to update, so only the reply to the call is used."""
        update = command.update if isinstance(command.update, Mapping) else {}
        messages = update.get("messages") or []
        messages = messages if isinstance(messages, list) else [messages]
        replies = [message for message in messages if isinstance(message, ToolMessage)]
        ignored = [f"the update of {key!r}" for key in update if key != "messages"]
        ignored += ["its other messages"] * (len(replies) < len(messages))
        ignored += ["its update"] * bool(command.update and not update)
        ignored += ["its goto"] * bool(command.goto)
        if ignored:
            self.problem = (
                f"The tool returned a Command, and {' and '.join(ignored)} had no effect. Only a "
                "Command's ToolMessage is used: return a value, and keep state in deps or a store."
            )
        return self._read(replies) if replies else None

    def _text_of(self, block: Any) -> str:
        if isinstance(block, dict) and block.get("type") == "text":
            return str(block.get("text", ""))
        return as_text(self._plain(_bytes_written_in(block) or block))

    def _plain(self, value: Any) -> Any:
        if url := image_url(value):
            return self._set_aside(url)
        match value:
            case str() | int() | float() | None if type(value).__module__ == "builtins":
                return value
            case bytes():
                return _text_in(value)
            case bytearray() | memoryview():
                return self._plain(bytes(value))
            case {"type": "file" | "audio" | "video" as kind, "base64": str()}:
                return f"[{kind} of type {value.get('mime_type')}, which cannot be shown]"
            case Mapping():
                return {as_text(self._plain(key)): self._plain(part) for key, part in value.items()}
            case list() | tuple() | set() | frozenset():
                return [self._plain(part) for part in value]
        try:
            return to_jsonable_python(value, fallback=str)
        except ValueError:
            # It holds bytes or text that are not UTF-8.
            if is_dataclass(value):
                return self._plain({f.name: getattr(value, f.name) for f in fields(value)})
            return self._plain(value.model_dump() if isinstance(value, BaseModel) else str(value))

    def _set_aside(self, url: str) -> str:
        if kind := unsupported_format(url):
            return f"[image of type {kind}, which cannot be shown]"
        if len(self.images) == MOST_IMAGES:
            return f"[image, not shown since a result can have only {MOST_IMAGES}]"
        self.images.append(printable(url))
        return f"[image {len(self.images)}]"


def _text_in(data: bytes) -> str:
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return data.decode()
    return f"[{len(data):,} bytes of binary data]"


def _bytes_written_in(content: Any) -> bytes | None:
    """LangChain turns the bytes that a tool returns into their `repr`."""
    if isinstance(content, str) and content.startswith(("b'", 'b"')) and "\\x" in content:
        with suppress(SyntaxError, ValueError):
            return found if isinstance(found := ast.literal_eval(content), bytes) else None
    return None
