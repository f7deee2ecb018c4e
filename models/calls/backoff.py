"""How long to wait before asking a busy model again, and when to stop."""

import random

from ..errors import Fault

MOST_TRIES = 5
LONGEST_WAIT = 120
_FIRST_BACKOFF = 0.5
_LONGEST_BACKOFF = 32
_RATE_WINDOW = 65
"""Most rate limits are counted by the minute, so one is waited out for a little longer."""


class Backoff:
    """The waits of one call to one model."""

    def __init__(self, *, has_fallback: bool) -> None:
        self._has_fallback = has_fallback
        self._tries = 0
        self._waited = 0.0

    def wait_after(self, fault: Fault, *, only_once: bool) -> float | None:
        """Return the seconds to wait, or `None` to give up.

        `only_once` is for a model whose client has retried already, or that is known to be down.
        """
        self._tries += 1
        asked = fault.retry_after
        is_extra = only_once or self._tries >= MOST_TRIES
        if is_extra and not self._may_lift(fault):
            return None
        backoff = min(_FIRST_BACKOFF * 2 ** (self._tries - 1), _LONGEST_BACKOFF)
        wait = backoff / 2 if asked is None else asked
        # A wait that was too short several times must not turn the minute into a flood of requests.
        wait = max(wait, backoff / 2) if self._tries >= MOST_TRIES else wait
        wait += random.uniform(0, backoff / 2)
        self._waited += wait
        return wait

    def _may_lift(self, fault: Fault) -> bool:
        """Check for a rate limit that waiting can outlast, when no other model could answer."""
        is_limit = fault.status == 429 and fault.retry_after != 0
        return is_limit and not self._has_fallback and self._waited < _RATE_WINDOW
