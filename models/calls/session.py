"""What all the model calls of one run share."""

from collections.abc import Awaitable, Callable, Hashable
from typing import Any

from ...state import Settings, as_text
from .. import bridge
from ..errors import Fault
from ..limiter import Limiter
from ..usage.budget import Budget, Spend
from .cache import ReplyCache

Record = Callable[[str, bool, Spend], Awaitable[None]]
"""A function that stores a request's id, whether it has finished, and what it spent."""

_OUTAGE = " An outage took "


class ModelSession:
    def __init__(
        self, settings: Settings, spent: Spend, record: Record | None, cache: ReplyCache | None
    ) -> None:
        self.cache = cache
        self.settings = settings
        self.budget = Budget(settings, spent)
        self.limiter = Limiter(settings.max_concurrency)
        self.record = record
        self.outages: dict[Hashable, Fault] = {}
        """The models that no request can work on, as with a bad key. The run tries them once."""
        self.failed_requests: list[str] = []
        """Why each request that met an outage or a rate limit failed."""
        self.prompt_ceilings: dict[Hashable, int] = {}
        """For each model, a length in characters just under a prompt that was too long for it."""
        self.refusals: dict[str, str] = {}
        """Why the budget stopped members, in brief and in full. A user's code may hide it."""
        self.counted_by: dict[Hashable, int] = {}
        """For a call by a user's code that has no mark, the callback that counts it."""
        self.fatal_error: str | None = None

    async def sleep(self, seconds: float) -> None:
        """Wait, or raise a `Fault` once the run's time is up."""
        left = self.budget.seconds_left
        await bridge.sleep(min(seconds, max(left, 0)))
        if seconds >= left:
            raise self.budget.out_of_time()

    def note_refusal(self, message: str) -> str:
        """Return the message with any outage named, since the budget is then not the real cause."""
        brief = message.partition(_OUTAGE)[0]
        failed = self.failed_requests
        requests = "a request" if len(failed) == 1 else f"{len(failed)} requests"
        self.refusals[brief] = f"{brief}{_OUTAGE}{requests}: {failed[-1]}" if failed else brief
        return self.refusals[brief]

    def tells_of_refusal(self, value: Any) -> bool:
        """Check whether work was cut short by the budget, at any depth within it."""
        text = as_text(value) if self.refusals else ""
        return any(as_text([brief])[2:-2] in text for brief in [*self.refusals])
