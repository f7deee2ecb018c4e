"""The run's budget. A request reserves the most that it could spend, is sent, and settles."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple, Self

from ...state import Settings, Usage
from .. import bridge
from ..errors import Fault

SMALLEST_REPLY = 16

PriceOf = Callable[[int, int], float | None]
"""Returns the dollars for input and output tokens, or `None` if the price is unknown."""


class Spend(NamedTuple):
    """Spending that can be added up even when some of it has no price."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0.0
    unpriced: int = 0
    # Stored runs hold these fields as a list, so a new one goes last and has a default.
    cached_tokens: int = 0

    @classmethod
    def of_request(cls, read: int, written: int, cost: float | None, cached: int = 0) -> Self:
        return cls(1, read, written, cost or 0.0, int(cost is None), cached)

    @classmethod
    def of_usage(cls, usage: Usage) -> Self:
        request = cls.of_request(usage["input_tokens"], usage["output_tokens"], usage["cost"])
        return request._replace(calls=usage["calls"], cached_tokens=usage.get("cached_tokens", 0))

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def plus(self, other: "Spend") -> "Spend":
        return Spend._make(mine + theirs for mine, theirs in zip(self, other, strict=True))

    def usage(self) -> Usage:
        return {
            "calls": self.calls,
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "cached_tokens": self.cached_tokens,
            "cost": None if self.unpriced else self.dollars,
        }


class Budget:
    def __init__(self, settings: Settings, spent: Spend) -> None:
        self.spent = spent
        self._settings = settings
        self._shares: list[Spend] = []
        self._waiting: list[Future[None]] = []
        self._lock = threading.Lock()
        self._deadline = time.monotonic() + (settings.run_timeout or math.inf)

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def out_of_time(self) -> Fault:
        """Time is a budget too, so patterns stop for it in the same way."""
        limit = self._settings.run_timeout
        return Fault("budget", f"The run did not finish within run_timeout={limit or 0:g} seconds.")

    @property
    def caps_tokens(self) -> bool:
        return self._settings.max_total_tokens is not None or self._settings.max_cost is not None

    async def reserve(self, input_tokens: int, reply_limit: int, price: PriceOf) -> Spend:
        """Reserve a request's worst case. Its `output_tokens` is lower if little budget is left."""
        while True:
            with self._lock:
                room, cap = self._room(input_tokens, reply_limit, price)
                # Other requests usually spend less than they reserved, so waiting beats a lower
                # limit.
                if room >= reply_limit or not self._shares or not self._has_call_left():
                    return self._take(input_tokens, reply_limit, room, cap, price)
                settled: Future[None] = Future()
                self._waiting.append(settled)
            await bridge.wait(settled)

    def fair_share(self, input_tokens: int, reply_limit: int, price: PriceOf) -> int:
        """Return how much of a reply limit every slot of the run could reserve at once."""
        slots = self._settings.max_concurrency
        with self._lock:
            rooms = [reply_limit]
            if (most := self._settings.max_total_tokens) is not None:
                rooms.append((most - self.spent.tokens) // slots - input_tokens)
            if (most := self._settings.max_cost) is not None:
                left = (most - self.spent.dollars) / slots
                rooms.append(_affordable(left, input_tokens, reply_limit, price) or 0)
        return min(rooms)

    def reserve_now(self, input_tokens: int, price: PriceOf) -> Spend:
        """Reserve for a request made by a user's code, which can neither wait nor be limited."""
        with self._lock:
            room, cap = self._room(input_tokens, SMALLEST_REPLY, price)
            return self._take(input_tokens, SMALLEST_REPLY, room, cap, price)

    def settle(self, share: Spend, spent: Spend) -> None:
        with self._lock:
            self._shares.remove(share)
            self.spent = self.spent.plus(spent)
            waiting, self._waiting = self._waiting, []
        for settled in waiting:
            if settled.set_running_or_notify_cancel():
                settled.set_result(None)

    def overspend(self) -> str | None:
        """Describe the cap that was passed in spite of the reservations, if any was."""
        tokens, dollars = self._settings.max_total_tokens, self._settings.max_cost
        if tokens is not None and self.spent.tokens > tokens:
            return f"{self.spent.tokens:,} tokens were used, past max_total_tokens={tokens}"
        paid = self.spent.dollars
        if dollars is not None and paid > dollars and not math.isclose(paid, dollars):
            return f"${paid:.6f} was spent, past max_cost={dollars}"
        return None

    def _has_call_left(self) -> bool:
        most = self._settings.max_calls
        return most is None or self.spent.calls + len(self._shares) < most

    def _room(self, input_tokens: int, wanted: int, price: PriceOf) -> tuple[int, str]:
        """Return how many of the wanted reply tokens fit, and the setting that decides that."""
        rooms = [(wanted, "")]
        if (most := self._settings.max_total_tokens) is not None:
            taken = self.spent.tokens + sum(share.tokens for share in self._shares)
            rooms.append((most - taken - input_tokens, f"max_total_tokens={most}"))
        if (most := self._settings.max_cost) is not None:
            left = most - self.spent.dollars - sum(share.dollars for share in self._shares)
            if (room := _affordable(left, input_tokens, wanted, price)) is None:
                rooms.append((0, f"max_cost={most}, with a model of unknown price,"))
            elif room < wanted:
                rooms.append((room, f"max_cost={most}"))
        return min(rooms)

    def _take(self, input_tokens: int, wanted: int, room: int, cap: str, price: PriceOf) -> Spend:
        if self.seconds_left <= 0:
            raise self.out_of_time()
        if not self._has_call_left():
            raise Fault("budget", f"The budget of max_calls={self._settings.max_calls} is spent.")
        if room < min(wanted, SMALLEST_REPLY):
            prompt = f"a prompt of up to {input_tokens:,} tokens"
            raise Fault("budget", f"The budget of {cap} has no room for {prompt}.")
        cost = None if self._settings.max_cost is None else price(input_tokens, room)
        share = Spend.of_request(input_tokens, room, cost)
        self._shares.append(share)
        return share


def _affordable(dollars: float, input_tokens: int, wanted: int, price: PriceOf) -> int | None:
    """Return how many of the wanted reply tokens the dollars buy, or `None` with no price."""
    least, full = price(input_tokens, 0), price(input_tokens, wanted)
    if least is None or full is None:
        return None
    if full <= dollars:
        return wanted
    return math.floor(wanted * (dollars - least) / (full - least)) if dollars > least else 0
