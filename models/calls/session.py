"""What all the model calls of one run share."""

from collections import Counter
from collections.abc import Awaitable, Callable, Hashable

from ...state import Settings
from ..errors import Fault
from ..usage.budget import Meter, Tally
from .cache import ReplyCache
from .limiter import Limiter

Record = Callable[[str, bool, Tally], Awaitable[None]]
"""Stores a request's id, whether it has settled, and what it counts for."""


class Account:
    def __init__(
        self, settings: Settings, spent: Tally, record: Record | None, cache: ReplyCache | None
    ) -> None:
        self.cache = cache
        self.settings = settings
        self.meter = Meter(settings, spent)
        self.limiter = Limiter(settings.max_concurrency)
        self.record = record
        self.out_of_service: dict[Hashable, Fault] = {}
        """Models that cannot work, so that a thousand branches do not each find that out."""
        self.answered: Counter[Hashable] = Counter()
        self.prompt_ceilings: dict[Hashable, int] = {}
        """In characters: a little under a prompt that was too long for the model."""
        self.refusal: str | None = None
        """Why the budget stopped a member, which a pattern or a user's code may have hidden."""
        self.ended_by: str | None = None
