"""Lets a run that ended on a limit go on, by starting it again with its finished work at hand.

LangGraph cannot resume such a run, since it did end: its failed steps are in its checkpoints.
"""

import time
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Self
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver

from ...state import Issue, Settings
from ...state.content import digest_of
from ...state.settings import LIMITS
from .ledger import Ledger

_NAMESPACE = "rolegraph.replay"


def ended_on_limit(output: Mapping[str, Any]) -> bool:
    return output.get("status") != "waiting" and any(map(_is_limit, output.get("issues") or ()))


def goes_on(output: Mapping[str, Any], context: Any) -> bool:
    """Check whether a run that has ended is to go on, because its limits are given anew."""
    return ended_on_limit(output) and not Settings.given_in(context).keys().isdisjoint(LIMITS)


def _is_limit(found: Issue) -> bool:
    is_late = found["code"] == "timeout" and "run_timeout=" in found["message"]
    return is_late or found["code"] == "budget"


class Asked(NamedTuple):
    """A piece of work. `key` is the same in every attempt, and `place` after a pause or a crash."""

    key: str
    path: list[str]
    place: str

    @classmethod
    def of(cls, path: Sequence[str], question: Any, config: RunnableConfig) -> Self:
        place = config.get("configurable", {})["checkpoint_ns"]
        return cls(digest_of([path, question]), list(path), place)


class ReplayLog:
    """The results of a run's finished work, each under a digest of what was asked."""

    def __init__(self, saver: BaseCheckpointSaver, thread_id: Any) -> None:
        self._ledger = Ledger(saver, thread_id, _NAMESPACE)
        self._attempt = 0
        self._earlier: dict[str, deque[dict[str, Any]]] = defaultdict(deque)
        self._by_place: dict[tuple[str, str], dict[str, Any]] = {}

    async def open(self, attempt: int, *, is_new: bool) -> None:
        """`attempt` counts the times that the run has been started again."""
        self._attempt = attempt
        if is_new:
            await self._ledger.open({})
            return
        _, writes = await self._ledger.read()
        entries = sorted((entry for _, entry in writes), key=lambda e: (e["attempt"], e["at"]))
        for entry in _still_needed(entries) if attempt else ():
            if entry["attempt"] < attempt:
                self._earlier[entry["key"]].append(entry)
            else:
                self._by_place[entry["place"], entry["key"]] = entry

    async def take(self, asked: Asked) -> dict[str, Any] | None:
        """Return what an earlier attempt recorded. Each record is given out once."""
        if entry := self._by_place.get((asked.place, asked.key)):
            return entry["value"]
        try:
            entry = self._earlier.get(asked.key, deque()).popleft()
        except IndexError:
            return None
        await self.record(asked, entry["value"], replaces=entry["id"])
        return entry["value"]

    async def record(self, asked: Asked, value: dict[str, Any], replaces: str = "") -> None:
        entry = {"id": uuid4().hex, "value": value, "replaces": replaces, **asked._asdict()}
        entry |= {"attempt": self._attempt, "at": time.time_ns()}
        await self._ledger.append("work", entry, entry["id"])


def _still_needed(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Leave out what was reused or redone since, and the parts of work that finished whole."""
    replaced = {entry["replaces"] for entry in entries}
    latest = {(entry["place"], entry["key"]): entry for entry in entries}
    finished = {(entry["place"], *entry["path"]) for entry in entries}
    return [
        entry
        for entry in latest.values()
        if entry["id"] not in replaced and finished.isdisjoint(_enclosing(entry))
    ]


def _enclosing(entry: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    """Yield the place and path of any work that this could be a part of."""
    for place in accumulate(entry["place"].split("|"), lambda outer, inner: f"{outer}|{inner}"):
        for depth in range(1, len(entry["path"])):
            yield place, *entry["path"][:depth]
