"""Usable replies kept on disk, so that a rerun while developing costs nothing."""

import json
import os
import re
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from langchain_core.messages import AIMessage
from pydantic_core import to_jsonable_python

from ...state.content import digest_of
from .. import bridge
from ..providers.specs import ModelSpec, model_name, model_url
from ..providers.wrappers import Bound, chats_in
from .records import ModelCall, ModelReply

_FORMAT = 1
_NO_EFFECT_ON_REPLY = re.compile(r"retries|timeout|stream|proxy|header|client|^(profile|verbose)$")


class ReplyCache:
    """The cache as one run sees it. Each repeat of a request in a run has its own entry."""

    def __init__(self, folder: Path, *, readable: bool) -> None:
        self._folder = folder
        # A resumed run has lost count, and would be given its own earlier samples again.
        self._readable = readable
        self._asked: Counter[str] = Counter()
        self._lock = threading.Lock()

    def entry_for(self, call: ModelCall) -> "CacheEntry":
        models = [_identity(model) for model in call.models]
        said = [(m.type, m.content, getattr(m, "tool_calls", None)) for m in call.prompt.messages()]
        schema = call.shape and call.shape.schema
        request = [
            call.member,
            models,
            said,
            schema,
            call.temperature,
            call.reply_limit,
            call.tools,
        ]
        key = digest_of([_FORMAT, request])
        with self._lock:
            self._asked[key] += 1
            return CacheEntry(self._folder / f"{key}-{self._asked[key]}.json", self._readable)


def _identity(model: ModelSpec) -> tuple[Any, ...]:
    settings = None if isinstance(model, str) else [_settings(one) for one in chats_in(model)]
    return model_name(model), model_url(model), None, settings


def _settings(model: Bound) -> Any:
    """Every setting counts unless it is known not to, since each package has ones of its own."""
    fields = getattr(type(model.chat), "model_fields", {})
    given = {name: getattr(model.chat, name) for name, field in fields.items() if not field.exclude}
    kept = {
        name: value
        for name, value in sorted({**given, **model.keywords}.items())
        if value is not None and not _NO_EFFECT_ON_REPLY.search(name)
    }
    # A key comes out masked, and any other object as its class.
    return to_jsonable_python(kept, fallback=_class_of, bytes_mode="hex")


def _class_of(value: Any) -> str:
    return getattr(value, "__qualname__", type(value).__qualname__)


class CacheEntry(NamedTuple):
    path: Path
    readable: bool

    async def read(self) -> ModelReply | None:
        try:
            stored = self.readable and json.loads(await bridge.off_loop(self._use))
        except (OSError, ValueError):
            return None
        if not stored:
            return None
        notes = ["Answered from the reply cache."]
        return ModelReply(value_in(stored), model=stored["model"], notes=notes)

    def _use(self) -> bytes:
        """The file's time is renewed, so that pruning by age keeps the replies still in use."""
        with suppress(OSError):
            os.utime(self.path)
        return self.path.read_bytes()

    async def write(self, reply: ModelReply) -> None:
        def write() -> None:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self.path, json.dumps(stored_reply(reply), default=str))

        # A full disk must not cost the run a reply that it has paid for.
        with suppress(OSError):
            await bridge.off_loop(write)


def stored_reply(reply: ModelReply) -> dict[str, Any]:
    calls_tools = isinstance(reply.value, AIMessage)
    value = reply.value.model_dump() if calls_tools else reply.value
    return {"value": value, "calls_tools": calls_tools, "model": reply.model}


def value_in(stored: dict[str, Any]) -> Any:
    return AIMessage(**stored["value"]) if stored["calls_tools"] else stored["value"]


def write_atomically(path: Path, text: str) -> None:
    temporary = path.with_name(uuid4().hex)
    temporary.write_text(text, "utf-8")
    temporary.replace(path)
