"""Usable replies kept on disk, so that a rerun while developing costs nothing."""

import json
import threading
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage

from ...state.content import digest_of
from .. import bridge
from ..providers.client import name_of, url_of
from .exchange import Call, Reply

_FORMAT = 1


class ReplyCache:
    """One run's view of it. The nth time that a run makes a request has an entry of its own."""

    def __init__(self, folder: Path, *, readable: bool) -> None:
        self._folder = folder
        # A resumed run has lost count, and would be given its own earlier samples again.
        self._readable = readable
        self._asked: Counter[str] = Counter()
        self._lock = threading.Lock()

    async def reply_to(self, call: Call, ask: Callable[[], Awaitable[Reply]]) -> Reply:
        """The reply that is kept, or else the one that `ask` gives."""
        entry = self._entry_for(call)
        if kept := await bridge.off_loop(lambda: self._read(entry)):
            value = AIMessage(**kept["value"]) if kept["calls_tools"] else kept["value"]
            return Reply(value, model=kept["model"], notes=["Answered from the reply cache."])
        reply = await ask()
        if reply.fault is None:
            calls_tools = isinstance(reply.value, AIMessage)
            value = reply.value.model_dump() if calls_tools else reply.value
            fresh = {"value": value, "calls_tools": calls_tools, "model": reply.model}
            await bridge.off_loop(lambda: self._write(entry, fresh))
        return reply

    def _entry_for(self, call: Call) -> Path:
        models = [
            (name_of(m), url_of(m), getattr(m, "temperature", None), getattr(m, "kwargs", None))
            for m in call.models
        ]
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
            return self._folder / f"{key}-{self._asked[key]}.json"

    def _read(self, entry: Path) -> Any:
        with suppress(OSError, ValueError):
            return json.loads(entry.read_bytes()) if self._readable else None

    def _write(self, entry: Path, reply: Any) -> None:
        # A full disk must not cost the run a reply that it has paid for.
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = entry.with_name(uuid4().hex)
            draft.write_text(json.dumps(reply, default=str), "utf-8")
            draft.replace(entry)
