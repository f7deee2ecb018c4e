"""Records the model calls of runs to a file, and answers the same calls from it later."""

import json
import os
import threading
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any
from uuid import uuid4

from ...state import as_text
from ...state.content import digest_of
from ...state.settings import stand_in_name
from ..errors import Fault, ModelError
from ..providers.specs import model_name
from ..usage.budget import Spend
from .cache import stored_reply, value_in, write_atomically
from .exchanges import message_data, plain_and_keyless
from .override import setting
from .records import ModelCall, ModelReply
from .session import ModelSession

_FORMAT = 1
_SHOWN = 60

recorder: ContextVar["Recorder | None"] = ContextVar("rolegraph_recorder", default=None)
replay: ContextVar["Replay | None"] = ContextVar("rolegraph_replay", default=None)


@contextmanager
def record_replies(path: str | os.PathLike[str]) -> Iterator[None]:
    """Keep the model calls that agents make in this `with` block, and write them to a JSON file."""
    file, kept = Path(path), Recorder()
    # A place that cannot be written to is better found before anything is paid for.
    file.parent.mkdir(parents=True, exist_ok=True)
    if file.is_dir() or not os.access(file.parent, os.W_OK):
        raise ValueError(f"A recording cannot be written to {file}.")
    try:
        with setting(recorder, kept):
            yield
    except BaseException:
        if kept.calls:
            kept.write(file)
        raise
    kept.write(file)


@contextmanager
def replay_replies(path: str | os.PathLike[str]) -> Iterator["Replay"]:
    """Within this `with` block, answer every model call from a file that `record_replies` wrote.

    Nothing is sent to a model. A call that is not in the file raises `ModelError`.
    """
    played = Replay(Path(path))
    with setting(replay, played), setting(stand_in_name, played.model):
        yield played


class Recorder:
    def __init__(self) -> None:
        self.calls: list[dict[str, Any]] = []
        self._model: str | None = None

    def add(self, call: ModelCall, reply: ModelReply, session: ModelSession) -> None:
        if default := session.settings.model:
            self._model = self._model or model_name(default)
        fault = reply.fault and [reply.fault.kind, reply.fault.message]
        told = stored_reply(reply) | {"fault": fault, "spent": [*reply.spent], "notes": reply.notes}
        told = plain_and_keyless(told, call.models)
        self.calls.append({"member": call.member, "request": _request(call), "reply": told})

    def write(self, file: Path) -> None:
        whole = {"format": _FORMAT, "model": self._model, "calls": self.calls}
        write_atomically(file, json.dumps(whole, ensure_ascii=False, indent=1) + "\n")


class Replay:
    """What `replay_replies` gives. Each recorded reply is used once."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._left: dict[str, deque[dict[str, Any]]] = defaultdict(deque)
        try:
            whole = json.loads(file.read_text("utf-8-sig"))
            is_later = whole["format"] > _FORMAT
            self.model: str | None = whole.get("model")
            for one in () if is_later else whole["calls"]:
                _reply_in(one["reply"])
                self._left[_key(one["member"], one["request"])].append(one)
        except (ValueError, LookupError, TypeError):
            raise ValueError(f"{file} is not a recording that record_replies wrote.") from None
        if is_later:
            raise ValueError(f"{file} was recorded by a later release. Upgrade rolegraph.")

    @property
    def unused(self) -> list[dict[str, Any]]:
        """The recorded calls that were not made again, each with `member`, `request`, `reply`."""
        with self._lock:
            return [one for same in self._left.values() for one in same]

    async def answer(self, call: ModelCall, session: ModelSession) -> ModelReply:
        request = _request(call)
        with self._lock:
            same = self._left.get(_key(call.member, request))
            found = same.popleft() if same else None
        if found is None:
            raise ModelError(
                f"{call.member!r} made a request that {self._file} has no reply for. "
                f"{self._why(call.member, request, was_used=same is not None)} Record it again."
            )
        reply = _reply_in(found["reply"])
        # The recorded spending counts, so that usage and budgets come out as they did.
        if reply.spent.calls:
            try:
                share = await session.budget.reserve(0, 1, lambda read, written: 0.0)
            except Fault as fault:
                reply = ModelReply(fault=fault, model=reply.model)
            else:
                session.budget.settle(share, reply.spent)
                if session.record:
                    await session.record(uuid4().hex, True, reply.spent)
        if reply.fault and reply.fault.kind == "budget":
            reply.fault.message = session.note_refusal(reply.fault.message)
        return reply

    def _why(self, member: str, request: dict[str, Any], *, was_used: bool) -> str:
        if was_used:
            return "It made this request more often than was recorded."
        now = _as_line(request)
        others = [_as_line(one["request"]) for one in self.unused if one["member"] == member]
        if not others:
            return "No request of this member is left."
        then = max(others, key=lambda other: SequenceMatcher(None, now, other).quick_ratio())
        at = len([*takewhile(bool, map(eq, now, then))])
        shown = slice(max(at - _SHOWN, 0), at + _SHOWN)
        return f"It has …{now[shown]}… where the nearest recorded one has …{then[shown]}…"


def _request(call: ModelCall) -> dict[str, Any]:
    """The model is left out, so that a replay needs neither its object nor its key."""
    asked = {
        "messages": [*map(message_data, call.prompt.messages())],
        "tools": [*call.tools],
        "schema": call.shape and call.shape.schema,
        "temperature": call.temperature,
        "max_tokens": call.reply_limit,
    }
    given = {name: value for name, value in asked.items() if value not in (None, [])}
    return plain_and_keyless(given, call.models)


def _as_line(request: Any) -> str:
    return json.dumps(request, ensure_ascii=False, sort_keys=True)


def _key(member: str, request: Any) -> str:
    return digest_of([member, _as_line(request)])


def _reply_in(told: dict[str, Any]) -> ModelReply:
    fault = told["fault"] and Fault(*told["fault"])
    notes = [*map(as_text, told["notes"])]
    return ModelReply(value_in(told), fault, told["model"], Spend(*told["spent"]), notes)
