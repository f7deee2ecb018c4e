"""A run's settings and spending, kept beside its checkpoints so that they survive a kill."""

from itertools import count
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, empty_checkpoint

from ...models import bridge
from ...models.usage.budget import Spend
from ...state import Settings
from ...state.content import digest_of

FORMAT = 1
_NAMESPACE = "rolegraph.journal"
_KEY = "run"


class JournalError(bridge.Cancelled, OSError):
    """The journal cannot be written. This ends the run, since spending could not be counted."""


class Journal:
    """Stores one checkpoint for each run, in its own namespace, and two writes for each request."""

    def __init__(self, saver: BaseCheckpointSaver, thread_id: Any, call: Any = None) -> None:
        """`call` tells apart the runs that a user's graph makes on its own thread."""
        self._saver = saver
        self._is_call = call is not None
        namespace = f"{_NAMESPACE}.{digest_of(call)[:32]}" if self._is_call else _NAMESPACE
        self._at: RunnableConfig = {
            "configurable": {"thread_id": str(thread_id), "checkpoint_ns": namespace}
        }
        self._under_way: dict[str, bool] = {}
        self._marks = count()
        self.model_was_object = False
        self.unsettled = 0
        """The number of requests that `read` found were sent and never answered."""

    async def read(self) -> tuple[dict[str, Any], Spend]:
        """Return the latest run's settings and spending. An unanswered request counts in full."""
        saved = await bridge.either(self._saver.get_tuple, self._saver.aget_tuple, self._at)
        if saved is None:
            return {}, Spend()
        run = saved.checkpoint["channel_values"][_KEY]
        if run["format"] > FORMAT:
            raise ValueError("This run was stored by a later release. Upgrade rolegraph.")
        self.model_was_object = run["model_was_object"]
        writes = saved.pending_writes or []
        marks = sorted(
            (entry for _, kind, entry in writes if kind == "mark"), key=lambda m: m["at"]
        )
        self._under_way = run["under_way"] | {mark["work"]: mark["under_way"] for mark in marks}
        writes = sorted((w for w in writes if "tally" in w[2]), key=lambda w: w[1] == "settled")
        spent = Spend(*run["spent"])
        latest = {entry["request"]: (stage, entry["tally"]) for _, stage, entry in writes}
        for _, tally in latest.values():
            spent = spent.plus(Spend(*tally))
        self.unsettled = sum(stage == "sent" for stage, _ in latest.values())
        return run["settings"], spent

    async def has_unfinished_call(self) -> bool:
        if not self._is_call:
            return False
        saved = await bridge.either(self._saver.get_tuple, self._saver.aget_tuple, self._at)
        return saved is not None and all(w[1] != "ended" for w in saved.pending_writes or ())

    async def close(self) -> None:
        if self._is_call:
            await self._write("ended", {}, "ended")

    async def open(self, settings: Settings, spent: Spend) -> None:
        checkpoint = empty_checkpoint()
        # The version must be new, or a saver that stores by version keeps the first run's value.
        versions: dict[str, Any] = {_KEY: checkpoint["id"]}
        checkpoint["channel_versions"] = versions
        checkpoint["channel_values"][_KEY] = {
            "format": FORMAT,
            "settings": settings.storable(),
            "model_was_object": not isinstance(settings.model, str | None),
            "spent": list(spent),
            "under_way": self._under_way,
        }
        metadata = {"source": "update", "step": -1, "parents": {}}
        self._at = await bridge.either(
            self._saver.put, self._saver.aput, self._at, checkpoint, metadata, versions
        )

    async def record(self, request: str, settled: bool, tally: Spend) -> None:
        stage = "settled" if settled else "sent"
        await self._write(stage, {"request": request, "tally": list(tally)}, f"{request}.{stage}")

    def was_interrupted(self, work: str) -> bool:
        """Check whether an earlier try at this run began the work, and was killed during it."""
        return self._under_way.get(work, False)

    async def mark(self, work: str, *, under_way: bool) -> None:
        entry = {"work": work, "under_way": under_way, "at": next(self._marks)}
        await self._write("mark", entry, f"mark.{entry['at']}")

    async def _write(self, kind: str, entry: dict[str, Any], id: str) -> None:
        saver = self._saver
        try:
            await bridge.either(saver.put_writes, saver.aput_writes, self._at, [(kind, entry)], id)
        except Exception as error:
            raise JournalError(f"The run cannot be stored, so it has stopped: {error}") from error
