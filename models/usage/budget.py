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
    def __init__(self, settings: Settings, spent: Spend, outer: "Budget | None" = None) -> None:
        """A request must also fit in `outer`, the budget of the run around this one."""
        self.spent = spent
        self.own_refusals: set[str] = set()
        """The messages with which this budget, and not one around it, has refused."""
        self._settings = settings
        self._levels: list[Budget] = [*(outer._levels if outer else ()), self]
        self._shares: list[Spend] = []
        self._waiting: list[Future[None]] = outer._waiting if outer else []
        self._lock = outer._lock if outer else threading.Lock()
        deadline = time.monotonic() + (settings.run_timeout or math.inf)
        self._deadline: float = min(deadline, outer._deadline if outer else math.inf)

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def out_of_time(self) -> Fault:
        """Time is a budget too, so patterns stop for it in the same way."""
        level = next(level for level in self._levels if level._deadline == self._deadline)
        limit = level._settings.run_timeout
        return level._refuse(f"The run did not finish within run_timeout={limit or 0:g} seconds.")

    @property
    def caps_tokens(self) -> bool:
        return any(
            level._settings.max_total_tokens is not None or level._settings.max_cost is not None
            for level in self._levels
        )

    async def reserve(self, input_tokens: int, reply_limit: int, price: PriceOf) -> Spend:
        """Reserve a request's worst case. Its `output_tokens` is lower if little budget is left."""
        while True:
            with self._lock:
                room = self._tightest(input_tokens, reply_limit, price)
                # Other requests usually spend less than they reserved, so waiting beats a lower
                # limit.
                if room.tokens >= reply_limit or not room.level._shares or self._out_of_calls():
                    return self._take(input_tokens, reply_limit, room, price)
                settled: Future[None] = Future()
                self._waiting.append(settled)
            await bridge.wait(settled)

    def fair_share(self, input_tokens: int, reply_limit: int, price: PriceOf) -> int:
        """Return how much of a reply limit every slot of the run could reserve at once."""
        slots = self._levels[0]._settings.max_concurrency
        rooms = [reply_limit]
        with self._lock:
            for level in self._levels:
                if (most := level._settings.max_total_tokens) is not None:
                    rooms.append((most - level.spent.tokens) // slots - input_tokens)
                if (most := level._settings.max_cost) is not None:
                    left = (most - level.spent.dollars) / slots
                    rooms.append(_affordable(left, input_tokens, reply_limit, price) or 0)
        return min(rooms)

    def reserve_now(self, input_tokens: int, price: PriceOf) -> Spend:
        """Reserve for a request made by a user's code, which can neither wait nor be limited."""
        with self._lock:
            room = self._tightest(input_tokens, SMALLEST_REPLY, price)
            return self._take(input_tokens, SMALLEST_REPLY, room, price)

    def settle(self, share: Spend, spent: Spend) -> None:
        with self._lock:
            for level in self._levels:
                level._shares.remove(share)
                level.spent = level.spent.plus(spent)
            waiting = self._waiting.copy()
            self._waiting.clear()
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

    def _out_of_calls(self) -> "Budget | None":
        for level in self._levels:
            most = level._settings.max_calls
            if most is not None and level.spent.calls + len(level._shares) >= most:
                return level
        return None

    def _tightest(self, input_tokens: int, wanted: int, price: PriceOf) -> "_Room":
        rooms = (_Room(*level._room(input_tokens, wanted, price), level) for level in self._levels)
        return min(rooms, key=lambda room: room.tokens)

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

    def _take(self, input_tokens: int, wanted: int, room: "_Room", price: PriceOf) -> Spend:
        if self.seconds_left <= 0:
            raise self.out_of_time()
        if level := self._out_of_calls():
            raise level._refuse(f"The budget of max_calls={level._settings.max_calls} is spent.")
        if room.tokens < min(wanted, SMALLEST_REPLY):
            prompt = f"a prompt of up to {input_tokens:,} tokens"
            raise room.level._refuse(f"The budget of {room.setting} has no room for {prompt}.")
        caps_cost = any(level._settings.max_cost is not None for level in self._levels)
        cost = price(input_tokens, room.tokens) if caps_cost else None
        share = Spend.of_request(input_tokens, room.tokens, cost)
        for level in self._levels:
            level._shares.append(share)
        return share

    def _refuse(self, message: str) -> Fault:
        self.own_refusals.add(message)
        return Fault("budget", message)


class _Room(NamedTuple):
    """How many reply tokens fit, and the setting and the budget that decide that."""

    tokens: int
    setting: str
    level: Budget


def _affordable(dollars: float, input_tokens: int, wanted: int, price: PriceOf) -> int | None:
    """Return how many of the wanted reply tokens the dollars buy, or `None` with no price."""
    least, full = price(input_tokens, 0), price(input_tokens, wanted)
    if least is None or full is None:
        return None
    if full <= dollars:
        return wanted
    return math.floor(wanted * (dollars - least) / (full - least)) if dollars > least else 0
