"""A run's settings and spending, kept beside its checkpoints so that they survive a kill."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, empty_checkpoint

from ..models import bridge
from ..models.meter import Tally
from ..state import Settings

FORMAT = 1
_NAMESPACE = "rolegraph.journal"
_KEY = "run"


class Journal:
    """One checkpoint in a namespace of its own for each run, and two writes for each request."""

    def __init__(self, saver: BaseCheckpointSaver, thread_id: Any) -> None:
        self._saver = saver
        self._at: RunnableConfig = {
            "configurable": {"thread_id": str(thread_id), "checkpoint_ns": _NAMESPACE}
        }

    async def read(self, given: dict[str, Any]) -> tuple[dict[str, Any], Tally]:
        """The latest run's settings and spending. A request that never settled counts in full."""
        saved = await bridge.either(self._saver.get_tuple, self._saver.aget_tuple, self._at)
        if saved is None:
            return {}, Tally()
        run = saved.checkpoint["channel_values"][_KEY]
        if run["format"] > FORMAT:
            raise ValueError("This run was stored by a later release. Upgrade rolegraph.")
        if run["model_was_object"] and not given.get("model"):
            raise ValueError(
                "This run was given a model object, which is never stored. "
                "Pass it again in context={'model': ...}."
            )
        writes = sorted(saved.pending_writes or (), key=lambda write: write[1] == "settled")
        spent = Tally(*run["spent"])
        for tally in {entry["request"]: entry["tally"] for _, _, entry in writes}.values():
            spent = spent.plus(Tally(*tally))
        return run["settings"], spent

    async def open(self, settings: Settings, spent: Tally) -> None:
        checkpoint = empty_checkpoint()
        # Savers that store values by version would keep the first run's under a repeated one.
        versions: dict[str, Any] = {_KEY: checkpoint["id"]}
        checkpoint["channel_versions"] = versions
        checkpoint["channel_values"][_KEY] = {
            "format": FORMAT,
            "settings": settings.storable(),
            "model_was_object": not isinstance(settings.model, str | None),
            "spent": list(spent),
        }
        metadata = {"source": "update", "step": -1, "parents": {}}
        self._at = await bridge.either(
            self._saver.put, self._saver.aput, self._at, checkpoint, metadata, versions
        )

    async def record(self, request: str, settled: bool, tally: Tally) -> None:
        stage = "settled" if settled else "sent"
        writes = [(stage, {"request": request, "tally": list(tally)})]
        await bridge.either(
            self._saver.put_writes, self._saver.aput_writes, self._at, writes, f"{request}.{stage}"
        )
