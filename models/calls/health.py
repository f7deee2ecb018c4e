"""A circuit breaker and a rate-limit gate for each model, shared by every run in the process."""

import random
import threading
import time
import weakref

from ..providers.client import ModelClient

FIRST_REST = 30.0
LONGEST_REST = 300.0
_WIDEST_SPREAD = 2.0

_by_model: dict[int, "Health"] = {}


class Health:
    """Whether a model is down, and whether it has asked its callers to wait."""

    def __init__(self) -> None:
        self.outage: str | None = None
        """Why the model is taken to be down. Only an answer from it clears this."""
        self.answered = 0
        self._rest = 0.0
        self._down_until = 0.0
        self._held_until = 0.0
        self._hold = 0.0
        self._lock = threading.Lock()

    def is_passed_over(self) -> bool:
        """When a rest ends, one caller is let through to try the model, and a longer one starts."""
        with self._lock:
            if self.outage is None:
                return False
            now = time.monotonic()
            if now < self._down_until:
                return True
            self._rest = min(2 * self._rest, LONGEST_REST)
            self._down_until = now + self._rest
            return False

    def note_outage(self, reason: str) -> None:
        with self._lock:
            if self.outage is None:
                self._rest = FIRST_REST
            self.outage, self._down_until = reason, time.monotonic() + self._rest

    def note_answer(self) -> None:
        with self._lock:
            self.outage = None
            self.answered += 1

    def hold(self, seconds: float) -> None:
        """Make every request to the model wait, as a 429 asks."""
        with self._lock:
            if (until := time.monotonic() + seconds) > self._held_until:
                self._held_until, self._hold = until, seconds

    def wait_before_sending(self) -> float:
        """The waits are spread, since requests that all left together would be refused again."""
        left = self._held_until - time.monotonic()
        return left + random.uniform(0, min(self._hold / 4, _WIDEST_SPREAD)) if left > 0 else 0


def health_of(model: ModelClient) -> Health:
    # A model's quirks live as long as the model does, whether it is a name or an object.
    key = id(model.quirks)
    if key not in _by_model:
        _by_model.setdefault(key, Health())
        weakref.finalize(model.quirks, _by_model.pop, key, None)
    return _by_model[key]
