"""What all the model calls of one run share."""

from collections.abc import Awaitable, Callable, Hashable

from ..state import Settings
from .errors import Fault
from .limiter import Limiter
from .meter import Meter, Tally

Record = Callable[[str, bool, Tally], Awaitable[None]]
"""Stores a request's id, whether it has settled, and what it counts for."""


class Account:
    def __init__(self, settings: Settings, spent: Tally, record: Record | None) -> None:
        self.settings = settings
        self.meter = Meter(settings, spent)
        self.limiter = Limiter(settings.max_concurrency)
        self.record = record
        self.out_of_service: dict[Hashable, Fault] = {}
        """Models that cannot work, so that a thousand branches do not each find that out."""
