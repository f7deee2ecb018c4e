"""A run's settings and spending, kept beside its checkpoints so that they survive a kill."""

from itertools import count
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver

from ...knowledge.search.limits import DocumentLimit, Limits
from ...models.usage.budget import Spend
from ...state import Settings
from ...state.content import digest_of
from .ledger import Ledger
from .replay import ReplayLog

FORMAT = 1
_NAMESPACE = "rolegraph.journal"


class Journal:
    """Stores one checkpoint for each run, in its own namespace, and two writes for each request."""

    def __init__(self, saver: BaseCheckpointSaver, thread_id: Any, call: Any = None) -> None:
        """`call` tells apart the runs that a user's graph makes on its own thread."""
        self._is_call = call is not None
        namespace = f"{_NAMESPACE}.{digest_of(call)[:32]}" if self._is_call else _NAMESPACE
        self._ledger = Ledger(saver, thread_id, namespace)
        self.replay = None if self._is_call else ReplayLog(saver, thread_id)
        """This is `None` if the run cannot be started again after it has ended on a limit."""
        self._attempt: int | None = None
        self._under_way: dict[str, bool] = {}
        self._marks = count()
        self.kept: dict[str, Any] = {}
        """What was given to `keep`, before any resume too."""
        self.model_was_object = False
        self.had_deps = False
        self.limits: Limits = ()
        """The limits on documents that the run began with, which no resume lifts."""
        self.unsettled = 0
        """The number of requests that `read` found were sent and never answered."""

    async def read(self) -> tuple[dict[str, Any], Spend]:
        """Return the latest run's settings and spending. An unanswered request counts in full."""
        run, writes = await self._ledger.read()
        if run is None:
            return {}, Spend()
        if run["format"] > FORMAT:
            raise ValueError("This run was stored by a later release. Upgrade rolegraph.")
        self.model_was_object = run["model_was_object"]
        self.had_deps = run.get("had_deps", False)
        self.limits = tuple(DocumentLimit(*limit) for limit in run.get("limits", ()))
        self._attempt = run.get("attempt")
        if self._attempt is None:
            self.replay = None
        marks = sorted((entry for kind, entry in writes if kind == "mark"), key=lambda m: m["at"])
        self._under_way = run["under_way"] | {mark["work"]: mark["under_way"] for mark in marks}
        kept = sorted((entry for kind, entry in writes if kind == "kept"), key=lambda k: k["at"])
        self.kept = run.get("kept", {}) | {entry["key"]: entry["value"] for entry in kept}
        writes = sorted((w for w in writes if "tally" in w[1]), key=lambda w: w[0] == "settled")
        spent = Spend(*run["spent"])
        latest = {entry["request"]: (stage, entry["tally"]) for stage, entry in writes}
        for _, tally in latest.values():
            spent = spent.plus(Spend(*tally))
        self.unsettled = sum(stage == "sent" for stage, _ in latest.values())
        return run["settings"], spent

    async def has_unfinished_call(self) -> bool:
        if not self._is_call:
            return False
        run, writes = await self._ledger.read()
        return run is not None and all(kind != "ended" for kind, _ in writes)

    async def close(self) -> None:
        if self._is_call:
            await self._ledger.append("ended", {}, "ended")

    async def open(self, settings: Settings, spent: Spend, *, again: bool) -> None:
        """With `again`, the run that was read starts over, and reuses its finished work."""
        if self.replay:
            is_new, self._attempt = self._attempt is None, (self._attempt or 0) + again
            await self.replay.open(self._attempt, is_new=is_new)
        run = {
            "attempt": self._attempt,
            "format": FORMAT,
            "settings": settings.storable(),
            "model_was_object": not isinstance(settings.model, str | None),
            "had_deps": settings.deps is not None,
            "limits": [list(limit) for limit in self.limits],
            "spent": list(spent),
            "under_way": self._under_way,
            "kept": dict(self.kept),
        }
        await self._ledger.open(run)

    async def record(self, request: str, settled: bool, tally: Spend) -> None:
        stage = "settled" if settled else "sent"
        await self._ledger.append(
            stage, {"request": request, "tally": list(tally)}, f"{request}.{stage}"
        )

    def was_interrupted(self, work: str) -> bool:
        """Check whether an earlier try at this run began the work, and was killed during it."""
        return self._under_way.get(work, False)

    async def mark(self, work: str, *, under_way: bool) -> None:
        entry = {"work": work, "under_way": under_way, "at": next(self._marks)}
        await self._ledger.append("mark", entry, f"mark.{entry['at']}")

    @property
    def restarts(self) -> int:
        """How many times the run has been started again after it ended on a limit."""
        return self._attempt or 0

    async def keep(self, key: str, value: Any) -> None:
        entry = {"key": key, "value": value, "at": next(self._marks)}
        await self._ledger.append("kept", entry, f"kept.{entry['at']}")
