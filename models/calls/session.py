"""What all the model calls of one run share."""

from collections import Counter
from collections.abc import Awaitable, Callable, Hashable

from ...state import Settings
from ..errors import Fault
from ..limiter import Limiter
from ..usage.budget import Budget, Spend
from .cache import ReplyCache

Record = Callable[[str, bool, Spend], Awaitable[None]]
"""A function that stores a request's id, whether it has finished, and what it spent."""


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
        """The models that cannot be used, noted so that other branches need not try them."""
        self.answered: Counter[Hashable] = Counter()
        self.prompt_ceilings: dict[Hashable, int] = {}
        """For each model, a length in characters just under a prompt that was too long for it."""
        self.budget_refusal: str | None = None
        """Why the budget stopped a member. It is kept here because a user's code may hide it."""
        self.fatal_error: str | None = None
