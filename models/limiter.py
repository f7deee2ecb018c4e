"""A concurrency limit that threads and event loops can share."""

import threading
from collections import deque
from concurrent.futures import Future

from . import bridge


class Limiter:
    """`async with` takes one of `slots`, first come first served."""

    def __init__(self, slots: int) -> None:
        self._free = slots
        self._waiting: deque[Future[None]] = deque()
        self._lock = threading.Lock()

    async def __aenter__(self) -> None:
        bridge.raise_if_cancelled()
        with self._lock:
            if self._free:
                self._free -= 1
                return
            turn: Future[None] = Future()
            self._waiting.append(turn)
        try:
            await bridge.wait(turn)
            bridge.raise_if_cancelled()
        except BaseException:
            if not turn.cancel():
                self._release()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._release()

    def _release(self) -> None:
        with self._lock:
            while self._waiting:
                turn = self._waiting.popleft()
                if turn.set_running_or_notify_cancel():
                    turn.set_result(None)
                    return
            self._free += 1
