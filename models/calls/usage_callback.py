"""Counts the model calls that a user's own code makes inside a run."""

from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.runnables import ensure_config

from ..errors import ModelError
from ..usage import prices, tokens
from ..usage.budget import Spend
from ..usage.measuring import measure_spend
from .recording import replay
from .session import ModelSession
from .streaming import METERED


class UsageCallback(BaseCallbackHandler):
    """Counts a user's own model calls in the run, and refuses them once the budget is spent."""

    raise_error = True

    def __init__(self, session: ModelSession) -> None:
        self.model: str | None = None
        self.requests: dict[UUID, Spend] = {}
        self._session = session
        self._open: dict[UUID, tuple[Spend, list[BaseMessage], prices.PriceList | None]] = {}

    def on_chat_model_start(
        self,
        serialized: Any,
        messages: list[list[BaseMessage]],
        *,
        run_id: UUID,
        metadata: dict[str, Any] | None = None,
        **_: Any,
    ) -> None:
        metadata = metadata or {}
        if not self._is_to_count(metadata, run_id):
            return
        if replay.get() and metadata.get("ls_provider") != "scriptedmodel":
            raise ModelError(
                "Its own code calls a chat model, and a replay has only the calls of agents. "
                "Give that code a ScriptedModel."
            )
        self.model = metadata.get("ls_model_name")
        name, provider = self.model or "", metadata.get("ls_provider") or ""
        given = self._session.settings.prices.get(name)
        listed = prices.at_rates(given) if given else prices.published(name, None, provider)
        share = self._session.budget.reserve_now(
            tokens.typical(messages[0]), lambda read, out: listed(read, out, 0) if listed else None
        )
        self._open[run_id] = (share, messages[0], listed)

    def _is_to_count(self, metadata: dict[str, Any], run_id: UUID) -> bool:
        """When members are nested, each has a callback, and the innermost counts the call."""
        # Code that passes metadata of its own loses the mark. Then the first to ask counts it.
        mark = metadata.get(METERED) or ensure_config().get("metadata", {}).get(METERED)
        return (mark or self._session.counted_by.setdefault(run_id, id(self))) == id(self)

    def on_llm_end(self, response: Any, *, run_id: UUID, **_: Any) -> None:
        if run_id in self._open:
            _, sent, listed = self._open[run_id]  # pyright: ignore[reportAssignmentType]
            self._settle(run_id, measure_spend(response.generations[0][0].message, sent, listed))

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._settle(run_id, Spend(calls=1))

    async def close(self) -> Spend:
        """Store the calls in the run's journal, and return their total."""
        for run_id in [*self._open]:
            self._settle(run_id, Spend(calls=1))
        total = Spend()
        for run_id, spent in self.requests.items():
            total = total.plus(spent)
            if self._session.record:
                await self._session.record(run_id.hex, True, spent)
        return total

    def _settle(self, run_id: UUID, spent: Spend) -> None:
        if opened := self._open.pop(run_id, None):
            self._session.budget.settle(opened[0], spent)
            self.requests[run_id] = spent
