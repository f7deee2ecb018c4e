"""What all the model calls of one run share."""

from collections import Counter
from collections.abc import Awaitable, Callable, Hashable

from ...state import Settings
from ..errors import Fault
from ..limiter import Limiter
from ..usage.budget import Budget, Spend
from .cache import ReplyCache

Record = Callable[[str, bool, Spend], Awaitable[None]]
"""Stores a request's id, whether it has settled, and what it counts for."""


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
        """Models that cannot work, so that a thousand branches do not each find that out."""
        self.answered: Counter[Hashable] = Counter()
        self.prompt_ceilings: dict[Hashable, int] = {}
        """In characters: a little under a prompt that was too long for the model."""
        self.budget_refusal: str | None = None
        """Why the budget stopped a member, which a pattern or a user's code may have hidden."""
        self.fatal_error: str | None = None
