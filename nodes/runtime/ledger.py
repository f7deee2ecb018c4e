"""A record and a list of entries, kept by a checkpointer in a namespace of their own."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, empty_checkpoint

from ...models import bridge

_KEY = "run"


class JournalError(bridge.Cancelled, OSError):
    """The journal cannot be written. This ends the run, since spending could not be counted."""


class Ledger:
    """The record is one checkpoint, and each entry is one of its pending writes."""

    def __init__(self, saver: BaseCheckpointSaver, thread_id: Any, namespace: str) -> None:
        self._saver = saver
        self._at: RunnableConfig = {
            "configurable": {"thread_id": str(thread_id), "checkpoint_ns": namespace}
        }

    async def read(self) -> tuple[dict[str, Any] | None, list[tuple[str, Any]]]:
        """Return the latest record, and each of its entries with its kind. New entries join it."""
        saved = await bridge.either(self._saver.get_tuple, self._saver.aget_tuple, self._at)
        if saved is None:
            return None, []
        self._at = saved.config
        entries = [(kind, entry) for _, kind, entry in saved.pending_writes or ()]
        return saved.checkpoint["channel_values"][_KEY], entries

    async def open(self, record: dict[str, Any]) -> None:
        """Start a new record, with no entries."""
        checkpoint = empty_checkpoint()
        # The version must be new, or a saver that stores by version keeps the first run's value.
        versions: dict[str, Any] = {_KEY: checkpoint["id"]}
        checkpoint["channel_versions"] = versions
        checkpoint["channel_values"][_KEY] = record
        metadata = {"source": "update", "step": -1, "parents": {}}
        self._at = await bridge.either(
            self._saver.put, self._saver.aput, self._at, checkpoint, metadata, versions
        )

    async def append(self, kind: str, entry: dict[str, Any], id: str) -> None:
        saver = self._saver
        try:
            await bridge.either(saver.put_writes, saver.aput_writes, self._at, [(kind, entry)], id)
        except Exception as error:
            raise JournalError(f"The run cannot be stored, so it has stopped: {error}") from error
